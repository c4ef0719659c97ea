// The specification's helpers for judging the accuracy of floating-point results.
#pragma once

#include "numeric/dtype.h"

namespace assay {

struct Precision {
  int fraction_bits;  // normal_frac
  double normal_min;
  double normal_max;
  bool may_flush;  // subnormals to zero

  static Precision of(DType dtype);

  // tosa_reference_ulp
  double ulp(double reference) const;

  // calcAbsErrorBound
  double error_bound(double magnitude, double bound, double lower_bound = 0,
                     double normal_divisor = 1) const;
};

}  // namespace assay
