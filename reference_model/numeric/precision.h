// The specification's helpers for judging the accuracy of floating-point results.
#pragma once

#include "numeric/dtype.h"

namespace assay {

struct Precision {
  int fraction_bits;  // normal_frac
  double normal_min;
  double normal_max;
  bool may_flush = false;  // subnormals to zero
  bool has_infinity = false;
  bool has_nan = false;
  double normal_lowest = -normal_max;

  // For a block-scaled type, that of its values.
  static Precision of(DType dtype);

  // tosa_reference_ulp
  double ulp(double reference) const;

  // calcAbsErrorBound
  double error_bound(double magnitude, double bound, double lower_bound = 0,
                     double normal_divisor = 1) const;
};

// calc_block_scale, for a block of `values` whose greatest magnitude is `largest`.
class BlockScaler {
 public:
  explicit BlockScaler(DType values);

  double operator()(double largest) const;

 private:
  int exponent_ = 0;  // of the value from which rounding overflows
  double fraction_;
  bool limit_rounds_down_;
};

}  // namespace assay
