#include "verif/data/dot_product_sets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/diagnostic.h"
#include "numeric/maths.h"
#include "numeric/precision.h"

namespace assay {
namespace {

// B: the largest value of both input types whose square the output type holds.
double largest_factor(const DotProductSet& set) {
  double root = std::sqrt(Precision::of(set.output).normal_max);
  for (const DType input : {set.input, set.other_input}) {
    const Precision in = Precision::of(is_block_scaled(input) ? DType::Fp32 : input);
    root = std::min(root, in.normal_max);
    root = std::floor(root / in.ulp(root)) * in.ulp(root);
  }
  return root;
}

// From an element's offset to k, its place in a sum.
std::function<int64_t(int64_t)> place_in_sum(const DotProductSet& set, int position,
                                             const Shape& shape) {
  const auto along = [&](int64_t axis) {
    if (axis < 0 || axis >= std::ssize(shape)) throw unusable("", "the data has no axis {}", axis);
    return [stride = strides_of(shape)[axis], size = shape[axis]](int64_t i) {
      return i / stride % size;
    };
  };
  if (set.op == "REDUCE_SUM") return along(set.axis);
  if (set.op == "MATMUL") return along(std::ssize(shape) - (position == 0 ? 1 : 2));
  if (set.op.starts_with("MATMUL_T")) return along(std::ssize(shape) - 1);
  const int64_t per_first = element_count(shape) / (shape.empty() ? 1 : shape[0]);
  const bool depthwise = set.op == "DEPTHWISE_CONV2D";
  if (position == 1 && depthwise) {
    return [per_tap = std::max<int64_t>(element_count(shape) / set.ks, 1)](int64_t i) {
      return i / per_tap;
    };
  }
  if (position > 0 || set.op.ends_with("FFT2D")) return [=](int64_t i) { return i % per_first; };

  if (shape.size() != set.kernel.size() + 2 || element_count(set.kernel) > INT32_MAX ||
      std::ranges::any_of(set.kernel, [](int64_t size) { return size < 1; })) {
    throw unusable("", "{} has no test data of shape {} for a kernel of {}", set.op,
                   to_string(shape), to_string(set.kernel));
  }
  return [=, kernel = set.kernel, strides = strides_of(shape)](int64_t i) {
    int64_t k = 0;
    for (size_t axis = 0; axis < kernel.size(); ++axis) {
      k = k * kernel[axis] + i / strides[axis + 1] % shape[axis + 1] % kernel[axis];
    }
    return depthwise ? k : k * shape.back() + i % shape.back();
  };
}

}  // namespace

std::vector<float> set_data(uint32_t set, int64_t count) {
  const uint32_t m = (8 * set + 1) * 0x705A5E75;
  uint32_t r = m + 1;
  std::vector<float> values(count);
  for (float& value : values) {
    value = (r >> 31 == 0 ? 1.0F : -1.0F) * static_cast<float>(r & 0x7FFFFFFF) / 0x1p31F;
    r = r * m + 1;
  }
  return values;
}

// tosa_pro_fp_data(S, KS, p, k, i)
Tensor DotProductSet::operand(int position, const TensorType& type) const {
  const auto is_float = [](DType dtype) { return info(dtype).is_float; };
  if (number < 0 || number >= count || ks < 1 || position < 0 || position > 2 ||
      !std::ranges::all_of(std::array{input, other_input, output, type.dtype}, is_float)) {
    throw unusable("", "there is no dot-product test set {} for {}", number, to_string(type));
  }
  if (is_block_scaled(type.dtype)) {
    return operand(position, {DType::Fp32, type.shape}).converted(type.dtype);
  }
  // The imaginary input of FFT2D carries on from the real one.
  const int p = op == "FFT2D" ? 0 : position;
  const int64_t start = op == "FFT2D" ? position * type.size() : 0;
  const int64_t length = 2 * (start + type.size());
  const bool in_pairs = number == 0 || number == 4;
  const std::vector<float> own = set_data(3 * number + (in_pairs ? 1 : p), length);
  const std::vector<float> chooser = in_pairs ? set_data(3 * number, length) : own;
  const double b = largest_factor(*this);
  const auto terms = static_cast<double>(ks);
  const auto k_of = place_in_sum(*this, p, type.shape);

  const auto value = [&](int64_t k, int64_t i) -> double {
    if (p == 2 && number != 1) return 0;
    const bool is_zero = (chooser[i] < 0) == (p == 0);
    switch (number) {
      case 0:
        return is_zero ? 0 : own[i];
      case 1:
        return (p == 2 ? b * b / (terms + 1) : b / std::sqrt(terms + 1)) *
               ((own[2 * i] < 0 ? -0.75 : 0.75) + 0.25 * own[2 * i + 1]);
      case 2:
        return k == 0 ? 1 : own[i] / std::sqrt(terms);
      case 3:
        return k == 0 ? (own[2 * i] < 0 ? -16 : 16) : maths::exp(2 * own[2 * i]) * own[2 * i + 1];
      case 4:
        if (k == ks / 2) return is_zero ? -0.5 : 0.5;
        return is_zero ? 0 : b / std::sqrt(terms) * own[i];
      default:
        return b / std::sqrt(terms) * own[i];
    }
  };
  Tensor tensor = Tensor::uninitialised(type);
  for (int64_t i = 0, size = type.size(); i < size; ++i)
    tensor.set_number(i, value(k_of(i), start + i));
  return tensor;
}

}  // namespace assay
