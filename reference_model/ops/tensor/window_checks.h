// The checks on sliding windows, which convolutions and pools share.
#pragma once

#include <span>
#include <vector>

#include "kernels/window.h"
#include "ops/shared_checks.h"

namespace assay {

namespace rule {

inline constexpr Rule stride{Rule::ErrorIf, "window.stride", "a stride must be at least 1"};
inline constexpr Rule pad{Rule::ErrorIf, "window.pad", "padding must not be negative"};
inline constexpr Rule whole_steps{Rule::ErrorIf, "window.whole_steps",
                                  "the kernel must cross the padded input in whole strides"};
inline constexpr Rule max_stride{Rule::LevelCheck, "level.stride",
                                 "a stride must not exceed MAX_STRIDE"};
inline constexpr Rule dilation{Rule::ErrorIf, "conv.dilation", "a dilation must be at least 1"};
inline constexpr Rule bias_size{Rule::ErrorIf, "conv.bias_size",
                                "there must be one bias, or one for each output channel"};

}  // namespace rule

// Each list has one entry for each spatial axis, and `pad` two. An empty `dilation` means none.
struct WindowAttributes {
  std::vector<int64_t> pad;
  std::vector<int64_t> stride;
  std::vector<int64_t> dilation;
};

// One of those lists, given as a shape operand. An entry beyond every level is cut short, so that
// the checks can multiply it.
std::vector<int64_t> window_operand(const Tensor& shape);

// `input` is NHWC or NDHWC.
Window make_window(const Shape& input, std::span<const int64_t> kernel,
                   const WindowAttributes& attributes, bool transposed = false);

// The window's spatial axes, with the letters that the specification gives them.
struct NamedAxis {
  char name;
  WindowAxis axis;
};
std::vector<NamedAxis> named_axes(const Site& site, const Window& window);

// Checks the strides, the padding, their levels and the output's shape.
void check_window(Site& site, const Window& window, int64_t output_channels);

// The same, with the dilations and the bias.
void check_convolution_window(Site& site, const Window& window, int64_t output_channels,
                              const Tensor& bias);

}  // namespace assay
