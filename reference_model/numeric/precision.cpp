#include "numeric/precision.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "numeric/maths.h"

namespace assay {

Precision Precision::of(DType dtype) {
  switch (is_block_scaled(dtype) ? info(dtype).values : dtype) {
    case DType::Fp32:
      return {23, 0x1p-126, 0x1.fffffep127, true, true, true};
    case DType::Bf16:
      return {7, 0x1p-126, 0x1.fep127, true, true, true};
    case DType::Fp16:
      return {10, 0x1p-14, 65504, true, true, true};
    case DType::Fp8E4M3:
      return {3, 0x1p-6, 448, false, false, true};
    case DType::Fp8E5M2:
      return {2, 0x1p-14, 57344, false, true, true};
    case DType::Fp6E2M3:
      return {3, 1, 7.5};
    case DType::Fp6E3M2:
      return {2, 0.25, 28};
    case DType::Fp4E2M1:
      return {1, 1, 6};
    case DType::Fp8UE8M0:
      return {0, 0x1p-127, 0x1p127, false, false, true};
    case DType::MxInt8:
      return {
          .fraction_bits = 0, .normal_min = 0x1p-6, .normal_max = 127.0 / 64, .normal_lowest = -2};
    default:
      throw std::logic_error("this type has no floating-point precision");
  }
}

double Precision::ulp(double reference) const {
  if (normal_lowest != -normal_max) return normal_min;  // mxint8, whose steps are all alike
  if (!std::isnormal(reference)) return 0;
  return std::ldexp(std::max(std::ldexp(1.0, std::ilogb(reference)), normal_min), -fraction_bits);
}

double Precision::error_bound(double magnitude, double bound, double lower_bound,
                              double normal_divisor) const {
  if (!std::isfinite(bound) && magnitude == 0) return 0;
  double value = std::max(std::abs(magnitude), normal_min);
  if (lower_bound > 0) value = std::max(lower_bound / bound, value);
  const double unit = normal_divisor == 1 ? std::ldexp(1.0, -fraction_bits)
                                          : maths::pow(2, -fraction_bits / normal_divisor);
  return unit * value * bound;
}

BlockScaler::BlockScaler(DType values)
    : limit_rounds_down_(values == DType::Fp8E4M3 || values == DType::BlockFp8E4M3) {
  const Precision p = Precision::of(values);
  fraction_ = std::frexp(p.normal_max + p.ulp(p.normal_max) / 2, &exponent_);
}

// The least power of two that brings `largest` under the limit. Exponents give it exactly, where
// the draft's logarithm would round.
double BlockScaler::operator()(double largest) const {
  if (!std::isfinite(largest)) return NAN;
  if (largest == 0) return 0x1p-127;
  int exponent = 0;
  const double fraction = std::frexp(largest, &exponent);
  const bool overflows = limit_rounds_down_ ? fraction > fraction_ : fraction >= fraction_;
  return std::ldexp(1.0, std::clamp(exponent - exponent_ + (overflows ? 1 : 0), -127, 127));
}

}  // namespace assay
