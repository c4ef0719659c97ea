#include "verif/data/special_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "builder/values.h"
#include "core/diagnostic.h"
#include "numeric/precision.h"
#include "ops/registry.h"

namespace assay {
namespace {

using Pair = std::array<double, 2>;

// Whether the operator's result is defined for these operands. A unary one ignores `b`.
bool is_defined(const SpecialData& data, DType dtype, double a, double b) {
  const std::string& op = data.op;
  const auto fits = [&](double result) {
    return dtype != DType::Int32 || (result >= INT32_MIN && result <= INT32_MAX);
  };
  if (op == "ADD") return fits(a + b);
  if (op == "SUB") return fits(a - b);
  if (op == "MUL") return fits(a * b);
  if (op == "INTDIV") return b != 0 && fits(a / b);
  if (op == "ABS" || op == "NEGATE") return fits(-a);
  if (op == "POW") return std::isfinite(a) && std::isfinite(b) && (a > 0 || (a == 0 && b > 0));
  return data.set != "CAST_FP_TO_INT" || !std::isnan(a);
}

std::vector<Pair> combinations(const SpecialData& data, DType dtype) {
  const Declaration* op = find_operator(data.op);
  const bool is_binary = op != nullptr && op->inputs.size() > 1 && op->inputs[1].shape == "shape2";
  std::vector<double> seconds = is_binary ? special_values(dtype) : std::vector<double>{};
  if (data.op.ends_with("_SHIFT")) seconds = {0, 1, info(dtype).bits / 2.0, info(dtype).bits - 1.0};
  std::vector<Pair> pairs;
  for (const double a : special_values(dtype)) {
    if (seconds.empty() && is_defined(data, dtype, a, a)) pairs.push_back({a, a});
    for (const double b : seconds) {
      if (is_defined(data, dtype, a, b)) pairs.push_back({a, b});
    }
  }
  return pairs;
}

// The value, the multiplier and the shift must suit each other, element by element.
std::vector<double> rescale_operand(int position, Interval range, bool is_unsigned) {
  const double most = is_unsigned ? range.high - range.low : range.high;
  const double least = is_unsigned ? 0 : range.low;
  if (position == 0) return {most, least, 1, std::max(least, -2.0), 0, most, std::max(least, -1.0)};
  if (position == 1) return {range.high, range.high, range.high, range.high, range.high, 0, 1};
  return position == 2 ? std::vector<double>{62, 62, 2, 2, 2, 62, 2} : std::vector<double>{0};
}

bool sums_many(const std::string& op) {
  return op.ends_with("CONV2D") || op.ends_with("FFT2D") || op == "CONV3D" ||
         op.starts_with("MATMUL") || op == "CONV2D_BLOCK_SCALED" || op.starts_with("AVG_POOL2D") ||
         op == "REDUCE_SUM" || op == "REDUCE_PRODUCT";
}

}  // namespace

std::vector<double> special_values(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  if (is_block_scaled(dtype)) return special_values(DType::Fp32);
  if (dtype == DType::Fp8UE8M0) return {NAN, 0x1p-127, 0.5, 1, 2, 0x1p127};
  const auto [lowest, max] = Interval::of(dtype);
  if (!info(dtype).is_float) return {0, 1, -1, 2, -3, max, max - 1, lowest, lowest + 1};
  const Precision p = Precision::of(dtype);
  const double tiny = p.ulp(p.normal_min);
  std::vector<double> values(p.has_nan ? 1 : 0, NAN);
  for (const double magnitude :
       {0.0, tiny, p.normal_min - tiny, p.normal_min, 0.5, 1.0, 1.5, 2.5, max, HUGE_VAL}) {
    if (magnitude > max && !p.has_infinity) continue;
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

int64_t SpecialData::period(DType dtype) const { return std::ssize(combinations(*this, dtype)); }

Tensor SpecialData::operand(int position, const TensorType& type, DataSource& source) const {
  if (is_block_scaled(type.dtype)) {
    return operand(position, {DType::Fp32, type.shape}, source).converted(type.dtype);
  }
  const Interval range = Interval::of(type.dtype);
  if (set == "ALL_ZEROES") return tensor_of(type, {0});
  if (set == "ALL_MAX_VALUES") return tensor_of(type, {range.high});
  if (set == "ALL_LOWEST_VALUES") return tensor_of(type, {range.low});
  if (set == "ALL_SMALL_VALUES")
    return source.tensor(type, {std::max(range.low, -2.0), std::min(range.high, 2.0)});
  if (set.starts_with("FIRST_")) {
    Tensor tensor = tensor_of(
        type, {set.ends_with("PLUS_ONES") ? 1.0 : (set.ends_with("MINUS_ONES") ? -1.0 : 0.0)});
    tensor.set_number(0, set.starts_with("FIRST_MAX") ? range.high : range.low);
    return tensor;
  }
  if (set != "DEFAULT" && set != "CAST_FP_TO_INT")
    throw unusable("", "there is no special test set {}", set);

  std::vector<double> values;
  if (op == "RESCALE") {
    values = rescale_operand(position, range, is_unsigned);
  } else {
    for (const Pair& pair : combinations(*this, type.dtype))
      values.push_back(pair[op == "SELECT" ? position / 2 % 2 : std::min(position, 1)]);
  }
  std::rotate(values.begin(), values.begin() + std::abs(start % std::ssize(values)), values.end());
  if (!sums_many(op)) return tensor_of(type, values);

  // With special values everywhere, every sum would be NaN.
  Tensor tensor = source.tensor(type, {-2, 2});
  if (exact_sums) {
    std::erase_if(values, [](double value) { return std::isfinite(value) && value != 0; });
    for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_number(i, std::trunc(tensor.number(i)));
  }
  for (int64_t i = 0, size = type.size(), next = 0; i < size && info(type.dtype).is_float; ++i) {
    if (source.chance(12)) tensor.set_number(i, values[next++ % values.size()]);
  }
  return tensor;
}

}  // namespace assay
