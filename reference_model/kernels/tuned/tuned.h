// Tuned kernels: faster ways to get exactly what the operators' definitions give.
//
// A tuned kernel never explains a failure. It declines: its factory returns null, or run() returns
// false. The definitions then run instead, and report whatever is wrong.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/context.h"
#include "core/tensor.h"
#include "kernels/arithmetic.h"
#include "kernels/window.h"

namespace assay {

class TunedKernel {
 public:
  virtual ~TunedKernel() = default;
  [[nodiscard]] virtual bool run(Context& context, std::span<Tensor* const> inputs,
                                 Tensor& output) const = 0;
};

// A RESCALE whose parameters pass its checks.
struct Rescaling {
  std::vector<int64_t> multiplier;  // one, or one for each channel
  std::vector<int64_t> shift;
  bool double_round;
  bool input_unsigned;
  int64_t input_zp;
  int64_t output_zp;
  DType output;
  int64_t low;  // the output's range
  int64_t high;
};

struct Clamping {
  double low;
  double high;
  NanMode nan_mode;
};

// The operators that follow a kernel and are applied while its results are still in cache.
struct Epilogue {
  bool may_rescale = false;
  std::optional<Rescaling> rescale;
  std::optional<Clamping> clamp;  // after the rescale
};

// output = sum((input - input_zp) * (weights - weight_zp)) + bias, then the epilogue.
struct DotProducts {
  Tensor weights;
  const Tensor* bias;  // may be null
  DType input;
  DType accumulator;
  DType output;
  int64_t input_zp;
  int64_t weight_zp;
  const Epilogue& epilogue;
  // If given, the second input holds scales too, and each block is summed before it is scaled.
  const Tensor* weight_scales = nullptr;
};

// Weights are [output channel][kernel positions][input channel].
std::unique_ptr<TunedKernel> tune_convolution(Context& context, const DotProducts& products,
                                              const Window& window);

// Weights are [batch][depth][column].
std::unique_ptr<TunedKernel> tune_matmul(Context& context, const DotProducts& products);

// Weights are [batch][column][depth], and one batch of them may serve all of the input's.
std::unique_ptr<TunedKernel> tune_transposed_matmul(Context& context, const DotProducts& products);

// Weights are [kernel y][kernel x][channel][multiplier].
std::unique_ptr<TunedKernel> tune_depthwise(Context& context, const DotProducts& products,
                                            const Window& window);

// The epilogue has a rescale, whose input has at most 32 bits.
std::unique_ptr<TunedKernel> tune_rescale(Context& context, DType input, const Epilogue& epilogue);

// Takes the bits of its one or two inputs as the index into `table`, with broadcasting. The first
// gives the low bits. It never declines.
std::unique_ptr<TunedKernel> tune_lookup(Tensor table);

}  // namespace assay
