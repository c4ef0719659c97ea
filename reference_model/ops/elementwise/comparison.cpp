// Comparisons, and SELECT, which consumes them.
#include <functional>

#include "ops/elementwise/forms.h"
#include "ops/registry.h"

namespace assay {
namespace {

// C++ compares as TOSA does: a NaN gives false, and zeros of either sign are equal.
template <class Relation>
struct Comparison : Binary {
  static constexpr std::array types{"in_t", "out_t"};
  static constexpr std::array inputs{Operand{"input1", "in_t", "shape1"},
                                     Operand{"input2", "in_t", "shape2"}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows =
      TypeRows<Row<pro_int, Int32, Bool>, Row<ext_int64, Int64, Bool>, Row<pro_fp, Fp16, Bool>,
               Row<ext_bf16, Bf16, Bool>, Row<pro_fp, Fp32, Bool>>;

  template <class In, class Out>
  static void eval(const Call& call, const Attributes&) {
    map_elements<Out, In, In>(call, [](auto a, auto b, auto&) { return Relation{}(a, b); });
  }
};

struct Equal : Comparison<std::equal_to<>> {
  static constexpr auto name = "EQUAL";
  static constexpr auto summary = "input1 == input2";
};

struct Greater : Comparison<std::greater<>> {
  static constexpr auto name = "GREATER";
  static constexpr auto summary = "input1 > input2";
};

struct GreaterEqual : Comparison<std::greater_equal<>> {
  static constexpr auto name = "GREATER_EQUAL";
  static constexpr auto summary = "input1 >= input2";
};

struct Select : OperatorDefaults {
  static constexpr auto name = "SELECT";
  static constexpr auto summary = "input2 where input1 is true, and input3 elsewhere";
  static constexpr std::array inputs{Operand{"input1", "bool", "shape1"},
                                     Operand{"input2", "in_out_t", "shape2"},
                                     Operand{"input3", "in_out_t", "shape3"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};
  using Rows = TypeRows<Row<any_profile, Bool>, IntegerRows<pro_int>, FloatRows>;
  static constexpr auto rules = broadcast_rules;

  static void check(Site& site, const Attributes&) { check_broadcast(site, 3); }
  static int element_cost(const Call& /*call*/) { return 1; }

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    select<Unconverted<sizeof(Storage<T>)>>(call);
  }

  template <class Bits>
  static void select(const Call& call) {
    map_elements<Bits, Bool, Bits, Bits>(
        call, [](auto condition, auto a, auto b, auto&) { return condition != 0 ? a : b; });
  }
};

}  // namespace

std::vector<Declaration> family::comparison() {
  return declare<Equal, Greater, GreaterEqual, Select>();
}

}  // namespace assay
