#include "numeric/precision.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "numeric/maths.h"

namespace assay {

Precision Precision::of(DType dtype) {
  switch (dtype) {
    case DType::Fp32:
      return {23, 0x1p-126, 0x1.fffffep127, true};
    case DType::Bf16:
      return {7, 0x1p-126, 0x1.fep127, true};
    case DType::Fp16:
      return {10, 0x1p-14, 65504, true};
    case DType::Fp8E4M3:
      return {3, 0x1p-6, 448, false};
    case DType::Fp8E5M2:
      return {2, 0x1p-14, 57344, false};
    default:
      throw std::logic_error("this type has no floating-point precision");
  }
}

double Precision::ulp(double reference) const {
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

}  // namespace assay
