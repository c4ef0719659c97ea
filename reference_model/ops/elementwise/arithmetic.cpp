// Elementwise binary arithmetic, and TABLE.
#include "numeric/estimates.h"
#include "numeric/maths.h"
#include "ops/elementwise/forms.h"
#include "ops/overflow.h"
#include "ops/registry.h"

namespace assay {
namespace {

struct RoundedOnce : Binary {
  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    if (!info(call.row[0]).is_float) return accuracy::Exact{};
    return accuracy::Ulp{call.draft && call.row[0] == DType::Bf16 ? 1.0 : 0.5};
  }
};

struct Add : RoundedOnce {
  static constexpr auto name = "ADD";
  static constexpr auto summary = "input1 + input2";
  using Rows = TypeRows<Row<any_profile, Int32>, Int64Row, FloatRows>;

  static constexpr Rule overflow{Rule::Require, "add.overflow", "the sum must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "add.overflow_int64",
                                   "the sum must fit in int64"};
  static constexpr auto rules = also(broadcast_rules, &overflow, &overflow64);

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T, T>(call, [](auto a, auto b, auto& check) {
      return apply_add<T>(a, b, check, by_width<T>(overflow, overflow64));
    });
  }
};

struct Sub : RoundedOnce {
  static constexpr auto name = "SUB";
  static constexpr auto summary = "input1 - input2";
  using Rows = TypeRows<Row<any_profile, Int32>, Int64Row, FloatRows>;

  static constexpr Rule overflow{Rule::Require, "sub.overflow", "the difference must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "sub.overflow_int64",
                                   "the difference must fit in int64"};
  static constexpr auto rules = also(broadcast_rules, &overflow, &overflow64);

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T, T>(call, [](auto a, auto b, auto& check) {
      return apply_sub<T>(a, b, check, by_width<T>(overflow, overflow64));
    });
  }
};

struct Mul : RoundedOnce {
  static constexpr auto name = "MUL";
  static constexpr auto summary = "input1 * input2; for int32, then a rounding right shift";
  static constexpr std::array types{"in_t", "out_t"};
  static constexpr std::array inputs{Operand{"input1", "in_t", "shape1"},
                                     Operand{"input2", "in_t", "shape2"},
                                     Operand{"shift", "int8", "[1]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Int32>, Row<pro_int, Int16, Int32>,
               Row<any_profile, Int32, Int32>, Row<pro_fp, Fp16, Fp16>, Row<ext_bf16, Bf16, Bf16>,
               Row<pro_fp, Fp32, Fp32>, Row<ext_int64, Int64, Int64>>;

  static constexpr Rule shift_range{Rule::Require, "mul.shift_range", "the shift must be 0 to 63"};
  static constexpr Rule shift_type{Rule::Require, "mul.shift_type",
                                   "only int32 inputs may have a shift"};
  static constexpr Rule overflow{Rule::Require, "mul.overflow",
                                 "the shifted product must fit in int32"};
  static constexpr auto rules = also(broadcast_rules, &shift_range, &shift_type, &overflow);

  static void check(Site& site, const Attributes&) {
    check_broadcast(site, 2);
    if (!site.input(2).has_data()) return;
    const int64_t shift = site.input(2).integer();
    site.require(0 <= shift && shift <= 63, shift_range, "shift is {}", shift);
    site.require(site.input().dtype() == DType::Int32 || shift == 0, shift_type,
                 "shift is {}, for {}", shift, name_of(site.input().dtype()));
  }

  template <class In, class Out>
  static void eval(const Call& call, const Attributes&) {
    if constexpr (std::same_as<In, Int32>) {
      if (const int64_t shift = call.input(2).integer(); shift > 0) {
        return map_elements<Out, In, In>(call, [shift](int32_t a, int32_t b, auto& check) {
          const int64_t product = apply_scale(a, b, shift);
          check.require(fits<Int32>(product), overflow, "{} * {} >> {}", a, b, shift);
          return static_cast<int32_t>(product);
        });
      }
    }
    map_elements<Out, In, In>(call, [](auto a, auto b, auto&) { return apply_mul<Out>(a, b); });
  }
};

struct IntDiv : Binary {
  static constexpr auto name = "INTDIV";
  static constexpr auto summary = "input1 / input2, truncated towards zero";
  using Rows = TypeRows<Row<any_profile, Int32>, Int64Row>;

  static constexpr Rule by_zero{Rule::Require, "intdiv.by_zero", "the divisor must not be zero"};
  static constexpr Rule overflow{Rule::Require, "intdiv.overflow",
                                 "the quotient must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "intdiv.overflow_int64",
                                   "the quotient must fit in int64"};
  static constexpr auto rules = also(broadcast_rules, &by_zero, &overflow, &overflow64);

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T, T>(call, [](Value<T> a, Value<T> b, auto& check) {
      const bool overflows = a == T::lowest && b == -1;
      check.require(b != 0, by_zero, "{} / {}", a, b);
      check.require(!overflows, by_width<T>(overflow, overflow64), "{} / {}", a, b);
      // For int32, a double truncates to the exact quotient, and its division vectorises.
      using Exact = std::conditional_t<std::same_as<T, Int32>, double, int64_t>;
      return static_cast<Value<T>>(static_cast<Exact>(a) / (b == 0 || overflows ? 1 : b));
    });
  }
};

struct Extremum : Binary {
  using Rows = TypeRows<Row<pro_int, Int32>, Int64Row, FloatRows>;

  struct Attributes {
    NanMode nan_mode;

    void bind(AttributeBinder& bind) { bind("nan_mode", nan_mode); }
  };
};

struct Maximum : Extremum {
  static constexpr auto name = "MAXIMUM";
  static constexpr auto summary = "The greater of input1 and input2";

  template <class T>
  static void eval(const Call& call, const Attributes& attributes) {
    map_elements<T, T, T>(
        call, [attributes](auto a, auto b, auto&) { return apply_max(a, b, attributes.nan_mode); });
  }
};

struct Minimum : Extremum {
  static constexpr auto name = "MINIMUM";
  static constexpr auto summary = "The lesser of input1 and input2";

  template <class T>
  static void eval(const Call& call, const Attributes& attributes) {
    map_elements<T, T, T>(
        call, [attributes](auto a, auto b, auto&) { return apply_min(a, b, attributes.nan_mode); });
  }
};

struct Pow : Binary {
  static constexpr auto name = "POW";
  static constexpr auto summary = "input1 to the power of input2";
  using Rows = FloatRows;

  static constexpr Rule finite{Rule::Require, "pow.finite",
                               "the base and the exponent must be neither infinite nor NaN"};
  static constexpr Rule negative_base{Rule::Require, "pow.negative_base",
                                      "the base must not be negative"};
  static constexpr Rule zero_base{Rule::Require, "pow.zero_base",
                                  "a base of zero must have a positive exponent"};
  static constexpr auto rules = also(broadcast_rules, &finite, &negative_base, &zero_base);

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T, T>(call, [](auto x, auto y, auto& check) {
      check.require(std::isfinite(x) && std::isfinite(y), finite, "{} ** {}", x, y);
      check.require(x >= 0, negative_base, "{} ** {}", x, y);
      check.require(x > 0 || y > 0, zero_base, "{} ** {}", x, y);
      return x;
    });
    map_in_double(call, maths::pow, estimate::pow);
  }

  static int element_cost(const Call& /*call*/) { return 30; }

  static constexpr accuracy::Precomputed precision{};

  // What exp(y * log(x)) would be allowed.
  static void bounds(const PreciseCall& call, const Attributes&) {
    const Precision p = Precision::of(call.row[0]);
    const double base = call.row[0] == DType::Fp32 ? 3 : 1;
    map_elements<Fp64, Fp64, Fp64>(call, [p, base](double x, double y, auto&) {
      if (x == 0 || y == 0) return 0.0;
      const double result = maths::pow(x, y);
      const double product = y * maths::log(x);
      const double mul_err = p.error_bound(product, 5.5, std::abs(0.55 * y));
      const double exp_err = p.error_bound(result, base + 2 * std::abs(product + mul_err));
      return result * maths::expm1(mul_err) + exp_err;
    });
  }
};

struct Table : OperatorDefaults {
  static constexpr auto name = "TABLE";
  static constexpr auto summary = "Looks each value up in a table; int16 interpolates";
  static constexpr std::array types{"in_t", "table_t", "out_t"};
  static constexpr std::array inputs{
      Operand{"input1", "in_t", "shape"},
      Operand{"table", "table_t", "[TABLE_SIZE]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows = TypeRows<Row<pro_int, Int8, Int8, Int8>, Row<ext_int16, Int16, Int16, Int32>>;

  static constexpr Rule length{Rule::Require, "table.length",
                               "the table must have 256 entries for int8 and 513 for int16"};
  static constexpr Rule steep{Rule::Require, "table.slope",
                              "the step between the two entries used must fit in int16"};
  static constexpr std::array rules{&length, &steep};

  static void check(Site& site, const Attributes&) {
    const int64_t size = site.input(1).size();
    site.require(size == (site.input().dtype() == DType::Int8 ? 256 : 513), length,
                 "it has {} entries", size);
  }

  template <class In, class Entry, class Out>
  static void eval(const Call& call, const Attributes&) {
    const auto* const table = call.input(1).data<Storage<Entry>>();
    map_elements<Out, In>(call, [table](auto value, [[maybe_unused]] auto& check) {
      if constexpr (std::same_as<In, Int8>) {
        return table[value + 128];
      } else {
        const int32_t index = (value + 32768) >> 7;
        const int32_t fraction = value & 0x7f;
        const int32_t base = table[index];
        const int32_t next = table[index + 1];
        check.require(fits<Int16>(next - base), steep,
                      "lookup({}), between table[{}] = {} and the next, {}", value, index, base,
                      next);
        return (base << 7) + (next - base) * fraction;
      }
    });
  }

  static int element_cost(const Call& call) { return call.input().dtype() == DType::Int8 ? 5 : 20; }
};

}  // namespace

std::vector<Declaration> family::arithmetic() {
  return declare<Add, Sub, Mul, IntDiv, Maximum, Minimum, Pow, Table>();
}

}  // namespace assay
