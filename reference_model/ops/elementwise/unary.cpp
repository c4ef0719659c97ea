// Elementwise arithmetic on one input.
#include <numbers>

#include "numeric/estimates.h"
#include "numeric/maths.h"
#include "ops/elementwise/forms.h"
#include "ops/overflow.h"
#include "ops/registry.h"

namespace assay {
namespace {

struct Abs : Unary {
  static constexpr auto name = "ABS";
  static constexpr auto summary = "The absolute value";
  using Rows = TypeRows<Row<pro_int, Int32>, Int64Row, FloatRows>;

  static constexpr Rule overflow{Rule::Require, "abs.overflow", "the result must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "abs.overflow_int64",
                                   "the result must fit in int64"};
  static constexpr std::array rules{&overflow, &overflow64};

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](auto value, [[maybe_unused]] auto& check) {
      if constexpr (T::is_float) {
        return std::abs(value);
      } else {
        return apply_max(value, apply_sub<T>(0, value, check, by_width<T>(overflow, overflow64)));
      }
    });
  }
};

struct Negate : Unary {
  static constexpr auto name = "NEGATE";
  static constexpr auto summary = "Changes the sign, about the zero points";
  static constexpr std::array types{"in_out_t", "acc_t"};
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape"},
                                     Operand{"input1_zp", "in_out_t", "[1]", Operand::Constant},
                                     Operand{"output_zp", "in_out_t", "[1]", Operand::Constant}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Int32>, Row<pro_int, Int16, Int32>, Row<pro_int, Int32, Int32>,
               Row<ext_int64, Int64, Int64>, Row<pro_fp, Fp16, Fp16>, Row<ext_bf16, Bf16, Bf16>,
               Row<pro_fp, Fp32, Fp32>>;

  static constexpr Rule overflow{Rule::Require, "negate.overflow", "the result must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "negate.overflow_int64",
                                   "the result must fit in int64"};
  static constexpr std::array rules{&rule::zero_point, &overflow, &overflow64};

  static void check(Site& site, const Attributes&) {
    check_zero_point(site, 1, "input1_zp");
    check_zero_point(site, 2, "output_zp");
  }

  template <class T, class Acc>
  static void eval(const Call& call, const Attributes&) {
    if constexpr (T::is_float) {
      map_elements<T, T>(call, [](auto value, auto&) { return -value; });
    } else {
      const int32_t input_zp = zero_point(call.input(1));
      const int32_t output_zp = zero_point(call.input(2));
      map_elements<T, T>(call, [=](Value<Acc> value, auto& check) {
        return saturate<T>(
            apply_sub<Acc>(0, value - input_zp, check, by_width<T>(overflow, overflow64)) +
            output_zp);
      });
    }
  }
};

// The definition is one expression, whose result is rounded to the tensor's type.
template <class Op>
struct FloatFunction : Unary {
  using Rows = FloatRows;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](auto x, auto&) { return Op::apply(x); });
  }
};

struct Ceil : FloatFunction<Ceil> {
  static constexpr auto name = "CEIL";
  static constexpr auto summary = "Rounds up to an integer";
  static constexpr accuracy::Ulp precision{0.5};
  static auto apply(auto x) { return std::ceil(x); }
};

struct Floor : FloatFunction<Floor> {
  static constexpr auto name = "FLOOR";
  static constexpr auto summary = "Rounds down to an integer";
  static constexpr accuracy::Ulp precision{0.5};
  static auto apply(auto x) { return std::floor(x); }
};

struct Reciprocal : FloatFunction<Reciprocal> {
  static constexpr auto name = "RECIPROCAL";
  static constexpr auto summary = "1 / x";
  static constexpr accuracy::Ulp precision{1};
  static auto apply(auto x) { return 1 / x; }
};

struct Rsqrt : FloatFunction<Rsqrt> {
  static constexpr auto name = "RSQRT";
  static constexpr auto summary = "1 / sqrt(x)";
  static constexpr accuracy::Ulp precision{2};
  static auto apply(auto x) { return 1 / std::sqrt(x); }
};

struct Exp : Transcendental<maths::exp, estimate::exp> {
  static constexpr auto name = "EXP";
  static constexpr auto summary = "e to the power of x";

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return accuracy::AbsoluteError{.base = call.row[0] == DType::Fp32 ? 3.0 : 1.0};
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double x) { return 2 * std::abs(x); });
  }
};

struct Log : Transcendental<maths::log, estimate::log> {
  static constexpr auto name = "LOG";
  static constexpr auto summary = "The natural logarithm";
  static constexpr accuracy::AbsoluteError precision{.lower_bound = 0.5};

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double) { return 5.0; });
  }
};

struct Sin : Transcendental<maths::sin> {
  static constexpr auto name = "SIN";
  static constexpr auto summary = "The sine of an angle in radians";

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return accuracy::AbsoluteError{
        .base = 2,
        .normal_divisor = 2,
        .bound_as_magnitude = true,
        .minimum = std::numbers::pi * Precision::of(call.row[0]).normal_min};
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double x) { return x; });
  }
};

struct Cos : Transcendental<maths::cos> {
  static constexpr auto name = "COS";
  static constexpr auto summary = "The cosine of an angle in radians";
  static constexpr accuracy::AbsoluteError precision{
      .base = 1, .normal_divisor = 2, .bound_as_magnitude = true};

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double x) { return 1 + std::abs(x); });
  }
};

}  // namespace

std::vector<Declaration> family::unary() {
  return declare<Abs, Negate, Ceil, Floor, Reciprocal, Rsqrt, Exp, Log, Sin, Cos>();
}

}  // namespace assay
