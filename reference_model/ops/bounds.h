// What operators share in stating their accuracy and computing their bounds.
#pragma once

#include "core/function_ref.h"
#include "numeric/precision.h"
#include "ops/declaration.h"

namespace assay {

// bounds[i] = bound(input[i]), for the first input.
void map_bounds(const PreciseCall& call, FunctionRef<double(double)> bound);

// For sums of `terms` products of the row's first type. Integer sums are exact.
accuracy::Rule dot_product_accuracy(const PreciseCall& call, int64_t terms, DType accumulator,
                                    DType output);

// The bounds of accuracy::FromBlock.
void scales_as_bounds(const PreciseCall& call, const Tensor& scales);

// Absolute values, raised to the smallest normal of `type`. Without `local_bound`, each is replaced
// by the greatest. Block-scaled values count as the fp32 ones that they stand for.
Tensor magnitudes(const Tensor& values, DType type, bool local_bound = true);

// The operator itself, in fp64, with its first inputs replaced.
void evaluate_with(const PreciseCall& call, std::vector<Tensor> first_inputs, Tensor& output);

}  // namespace assay
