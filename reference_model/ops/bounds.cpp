#include "ops/bounds.h"

#include <algorithm>
#include <cmath>

namespace assay {

void map_bounds(const PreciseCall& call, FunctionRef<double(double)> bound) {
  const auto* const input = call.input().data<double>();
  std::transform(input, input + call.input().size(), call.output().data<double>(), bound);
}

accuracy::Rule dot_product_accuracy(const PreciseCall& call, int64_t terms, DType accumulator,
                                    DType output) {
  if (!info(output).is_float) return accuracy::Exact{};
  const int spare_bits =
      Precision::of(accumulator).fraction_bits - Precision::of(output).fraction_bits;
  // One more for the bias, whose magnitude is never taken to be 0.
  const auto ksb = std::ceil(std::ldexp(static_cast<double>(terms), -spare_bits / 2)) + 1;
  accuracy::DotProduct rule = accuracy::DotProduct::of(static_cast<int64_t>(ksb));
  const DType input = call.row.front();
  if (call.draft && input == DType::Fp32) rule.abs_bound *= 3;
  if (call.draft && info(input).bits <= 8 && accumulator == DType::Fp32) {
    // Hardware may sum a few narrow products at lower precision.
    rule.abs_bound = 2 * std::max(ksb, std::min(ksb, 64.0) * 0x1p10);
    rule.variance_bound = 4 * 0.4 * std::max(ksb, std::min(ksb, 64.0) * 0x1p20);
  }
  return rule;
}

void scales_as_bounds(const PreciseCall& call, const Tensor& scales) {
  for (int64_t i = 0, size = call.output().size(); i < size; ++i) {
    call.output().data<double>()[i] = scales.data<double>()[i / scale_block_size];
  }
}

Tensor magnitudes(const Tensor& values, DType type, bool local_bound) {
  const double least = Precision::of(is_block_scaled(type) ? DType::Fp32 : type).normal_min;
  Tensor result = values.converted(DType::Fp64).clone();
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
