#include "ops/tensor/window_checks.h"

#include <array>

namespace assay {

std::vector<int64_t> window_operand(const Tensor& shape) {
  std::vector<int64_t> values = shape.integers();
  for (int64_t& value : values)
    value = std::clamp(value, -level_none.max_kernel, level_none.max_kernel + 1);
  return values;
}

Window make_window(const Shape& input, std::span<const int64_t> kernel,
                   const WindowAttributes& attributes, bool transposed) {
  Window window;
  const std::array all{&window.depth, &window.height, &window.width};
  const auto axes = std::span{all}.last(kernel.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    *axes[i] = {.input = input[i + 1],
                .kernel = kernel[i],
                .stride = attributes.stride[i],
                .dilation = attributes.dilation.empty() ? 1 : attributes.dilation[i],
                .pad_before = attributes.pad[2 * i],
                .pad_after = attributes.pad[2 * i + 1],
                .transposed = transposed};
  }
  return window;
}

std::vector<NamedAxis> named_axes(const Site& site, const Window& window) {
  std::vector<NamedAxis> axes{{'y', window.height}, {'x', window.width}};
  if (site.input().rank() == 5) axes.insert(axes.begin(), {'d', window.depth});
  return axes;
}

void check_window(Site& site, const Window& window, int64_t output_channels) {
  const std::vector<NamedAxis> axes = named_axes(site, window);
  for (const auto& [name, axis] : axes) {
    site.error_if(axis.stride < 1, rule::stride, "stride_{} is {}", name, axis.stride);
    site.error_if(!axis.transposed && (axis.pad_before < 0 || axis.pad_after < 0), rule::pad,
                  "the padding in {} is {} and {}", name, axis.pad_before, axis.pad_after);
    site.level_check(axis.stride, &Level::max_stride, rule::max_stride, "a stride");
    site.level_check(std::max(axis.pad_before, axis.pad_after), &Level::max_kernel,
                     rule::max_kernel, "a padding");
    site.level_check(axis.dilation * axis.kernel, &Level::max_kernel, rule::max_kernel,
                     axis.dilation == 1 ? "a kernel size" : "a kernel size times its dilation");
  }
  if (site.is_illegal()) return;

  Shape output{site.input().dim(0)};
  for (const auto& [name, axis] : axes) {
    site.error_if(!axis.transposed && axis.travel() % axis.stride != 0, rule::whole_steps,
                  "in {} it moves {} positions, with a stride of {}", name, axis.travel(),
                  axis.stride);
    output.push_back(axis.output());
  }
  output.push_back(output_channels);
  if (!site.is_illegal()) site.expect_output(output, rule::output_shape);
}

void check_convolution_window(Site& site, const Window& window, int64_t output_channels,
                              const Tensor& bias) {
  for (const auto& [name, axis] : named_axes(site, window)) {
    site.error_if(axis.dilation < 1, rule::dilation, "dilation_{} is {}", name, axis.dilation);
  }
  check_window(site, window, output_channels);
  site.error_if(bias.size() != output_channels && bias.size() != 1, rule::bias_size,
                "there are {}, for {} channels", bias.size(), output_channels);
}

}  // namespace assay
