// 3x3 convolutions of int8 with a quarter of the multiplications, for processors that must
// multiply in 16 bits. Integers are exact, so the order of the sums does not matter.
#pragma once

#include "kernels/tuned/operands.h"

namespace assay {

// Null unless it is both exact and worth it. `weights` is [1][output channel][term].
std::unique_ptr<TunedKernel> tune_winograd(Context& context, const DotProducts& products,
                                           const Tensor& weights, const Window& window,
                                           const SumSetup& setup);

}  // namespace assay
