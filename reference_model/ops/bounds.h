// What operators share in stating their accuracy and computing their bounds.
#pragma once

#include "core/function_ref.h"
#include "numeric/precision.h"
#include "ops/declaration.h"

namespace assay {

// bounds[i] = bound(input[i]), for the first input.
void map_bounds(const PreciseCall& call, FunctionRef<double(double)> bound);

// For sums of `terms` products. Integer sums are exact.
accuracy::Rule dot_product_accuracy(int64_t terms, DType accumulator, DType output);

// Absolute values, raised to the smallest normal of `type`. Without `local_bound`, each is replaced
// by the greatest.
Tensor magnitudes(const Tensor& values, DType type, bool local_bound = true);

// The operator itself, in fp64, with its first inputs replaced.
void evaluate_with(const PreciseCall& call, std::vector<Tensor> first_inputs, Tensor& output);

}  // namespace assay
