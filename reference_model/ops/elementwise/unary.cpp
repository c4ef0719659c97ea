// Elementwise arithmetic on one input.
#include "numeric/maths.h"
#include "ops/elementwise/forms.h"
#include "ops/registry.h"

namespace assay {
namespace {

struct Abs : Unary {
  static constexpr auto name = "ABS";
  static constexpr auto summary = "The absolute value";
  using Rows = TypeRows<Row<pro_int, Int32>, FloatRows>;

  static constexpr Rule overflow{Rule::Require, "abs.overflow", "the result must fit in int32"};
  static constexpr std::array rules{&overflow};

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](auto value, [[maybe_unused]] auto& check) {
      if constexpr (T::is_float) {
        return std::abs(value);
      } else {
        return apply_max(value, apply_sub<T>(0, value, check, overflow));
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
               Row<pro_fp, Fp16, Fp16>, Row<ext_bf16, Bf16, Bf16>, Row<pro_fp, Fp32, Fp32>>;

  static constexpr Rule overflow{Rule::Require, "negate.overflow", "the result must fit in int32"};
  static constexpr std::array rules{&rule::zero_point, &overflow};

  static void check(Site& site, const Attributes&) {
    check_zero_point(site, 1, "input1_zp");
    check_zero_point(site, 2, "output_zp");
  }

  template <class T, class Acc>
  static void eval(const Call& call, const Attributes&) {
    if constexpr (T::is_float) {
      map_elements<T, T>(call, [](float value, auto&) { return -value; });
    } else {
      const int32_t input_zp = zero_point(call.input(1));
      const int32_t output_zp = zero_point(call.input(2));
      map_elements<T, T>(call, [=](int32_t value, auto& check) {
        return saturate<T>(apply_sub<Acc>(0, value - input_zp, check, overflow) + output_zp);
      });
    }
  }
};

// The definition is one expression in float, rounded once to the tensor's type.
template <class Op>
struct FloatFunction : Unary {
  using Rows = FloatRows;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](float x, auto&) { return Op::apply(x); });
  }
};

struct Ceil : FloatFunction<Ceil> {
  static constexpr auto name = "CEIL";
  static constexpr auto summary = "Rounds up to an integer";
  static float apply(float x) { return std::ceil(x); }
};

struct Floor : FloatFunction<Floor> {
  static constexpr auto name = "FLOOR";
  static constexpr auto summary = "Rounds down to an integer";
  static float apply(float x) { return std::floor(x); }
};

struct Reciprocal : FloatFunction<Reciprocal> {
  static constexpr auto name = "RECIPROCAL";
  static constexpr auto summary = "1 / x";
  static float apply(float x) { return 1 / x; }
};

struct Rsqrt : FloatFunction<Rsqrt> {
  static constexpr auto name = "RSQRT";
  static constexpr auto summary = "1 / sqrt(x)";
  static float apply(float x) { return 1 / std::sqrt(x); }
};

struct Exp : Transcendental<maths::exp> {
  static constexpr auto name = "EXP";
  static constexpr auto summary = "e to the power of x";
};

struct Log : Transcendental<maths::log> {
  static constexpr auto name = "LOG";
  static constexpr auto summary = "The natural logarithm";
};

struct Sin : Transcendental<maths::sin> {
  static constexpr auto name = "SIN";
  static constexpr auto summary = "The sine of an angle in radians";
};

struct Cos : Transcendental<maths::cos> {
  static constexpr auto name = "COS";
  static constexpr auto summary = "The cosine of an angle in radians";
};

}  // namespace

std::vector<Declaration> family::unary() {
  return declare<Abs, Negate, Ceil, Floor, Reciprocal, Rsqrt, Exp, Log, Sin, Cos>();
}

}  // namespace assay
