// The loops of RESIZE. Each gathers the pixels that a row of the output needs, so that the
// arithmetic runs along whole rows however few the channels are.
#pragma once

#include <vector>

#include "kernels/tuned/tuned.h"

namespace assay {

// Where one output row or column falls between two of the input's: `remainder / unit` of the way.
struct Sample {
  int64_t before;
  int64_t after;
  int32_t remainder;
  int32_t unit;

  int64_t nearest() const { return 2 * remainder >= unit ? after : before; }
};

struct Samples {
  std::vector<Sample> rows;
  std::vector<Sample> columns;
};

void resample_nearest(Context& context, const Tensor& input, const Samples& samples,
                      Tensor& output);

// Each step is rounded to the type of `sums`.
void resample_bilinear(Context& context, const Tensor& input, const Samples& samples, DType sums,
                       Tensor& output);

// From int8, and then the epilogue, which has a rescale.
std::unique_ptr<TunedKernel> tune_bilinear(Context& context, Samples samples,
                                           const Epilogue& epilogue);

}  // namespace assay
