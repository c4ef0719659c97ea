// How close an implementation must come to the fp64 result: the "Precision Requirements" of each
// operator's page. The kinds and their fields are also those of a test descriptor.
#pragma once

#include <cstdint>
#include <variant>

namespace assay::accuracy {

struct Exact {};

// `lower`, if it is not 0, applies towards zero instead. For a block-scaled result this rule stands
// for tosa_reference_check_scale.
struct Ulp {
  double ulp;
  double lower = 0;
};

// calcAbsErrorBound(reference, base + bound, ...) or, with `bound_as_magnitude`,
// calcAbsErrorBound(bound, base, ...); but at least `minimum`.
struct AbsoluteError {
  double base = 0;
  double lower_bound = 0;
  double normal_divisor = 1;
  bool bound_as_magnitude = false;
  double minimum = 0;
};

// The bounds are the allowed errors themselves.
struct Precomputed {};

struct DotProduct {
  int64_t ksb;
  double abs_bound;
  double variance_bound;
  int test_set = -1;  // The statistical tests bind only on the specification's data, sets 0 to 5.

  static DotProduct of(int64_t ksb, int test_set = -1) {
    return {ksb, 2 * static_cast<double>(ksb), 4 * 0.4 * static_cast<double>(ksb), test_set};
  }
};

// For dot products of special values: the result must have the reference's sign, and be finite,
// infinite or NaN as that is. Only descriptors ask for this; the specification has no such rule.
struct SpecialValues {};

struct Product {
  int64_t factors;
};

// The greater of `scale` times `largest`, and `ulp` units at `largest`.
struct RelativeToLargest {
  double largest;
  double scale;
  double ulp;
};

// Integers from the reference to the bound.
struct Range {
  bool is_unsigned = false;
};

// tosa_reference_check_from_block. The bounds are the scale of each element.
struct FromBlock {};

using Rule = std::variant<Exact, Ulp, AbsoluteError, Precomputed, DotProduct, SpecialValues,
                          Product, RelativeToLargest, Range, FromBlock>;

// Whether the rule needs a tensor of bounds beside the reference.
inline bool has_bounds(const Rule& rule) {
  return std::holds_alternative<AbsoluteError>(rule) || std::holds_alternative<Precomputed>(rule) ||
         std::holds_alternative<DotProduct>(rule) || std::holds_alternative<SpecialValues>(rule) ||
         std::holds_alternative<Range>(rule) || std::holds_alternative<FromBlock>(rule);
}

}  // namespace assay::accuracy
