#include "ops/bounds.h"

#include <algorithm>
#include <cmath>

namespace assay {

void map_bounds(const PreciseCall& call, FunctionRef<double(double)> bound) {
  const auto* const input = call.input().data<double>();
  std::transform(input, input + call.input().size(), call.output().data<double>(), bound);
}

accuracy::Rule dot_product_accuracy(int64_t terms, DType accumulator, DType output) {
  if (!info(output).is_float) return accuracy::Exact{};
  const int spare_bits =
      Precision::of(accumulator).fraction_bits - Precision::of(output).fraction_bits;
  // One more for the bias, whose magnitude is never taken to be 0.
  return accuracy::DotProduct::of(ceil_divide(terms, int64_t{1} << (spare_bits / 2)) + 1);
}

Tensor magnitudes(const Tensor& values, DType type, bool local_bound) {
  const double least = Precision::of(type).normal_min;
  Tensor result = values.clone();
  const std::span elements(result.data<double>(), result.size());
  double greatest = least;
  for (double& value : elements) {
    value = apply_max(std::abs(value), least);
    greatest = apply_max(greatest, value);
  }
  if (!local_bound) std::ranges::fill(elements, greatest);
  return result;
}

void evaluate_with(const PreciseCall& call, std::vector<Tensor> first_inputs, Tensor& output) {
  std::vector<Tensor*> inputs(call.inputs.begin(), call.inputs.end());
  for (size_t i = 0; i < first_inputs.size(); ++i) inputs[i] = &first_inputs[i];
  Tensor* const outputs = &output;
  call.node.run({call.context, inputs, {&outputs, 1}, {}});
}

}  // namespace assay
