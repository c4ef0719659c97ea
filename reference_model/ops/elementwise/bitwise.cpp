// Elementwise operators on bits and truth values.
#include <functional>

#include "ops/elementwise/forms.h"
#include "ops/registry.h"

namespace assay {
namespace {

// A bool is stored as 0 or 1, so the logical operators are bitwise ones too.
template <class Operation, class AllowedRows>
struct Bitwise : Binary {
  using Rows = AllowedRows;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T, T>(
        call, [](auto a, auto b, auto&) { return static_cast<Value<T>>(Operation{}(a, b)); });
  }
};

struct BitwiseAnd : Bitwise<std::bit_and<>, IntegerRows<pro_int>> {
  static constexpr auto name = "BITWISE_AND";
  static constexpr auto summary = "input1 & input2";
};

struct BitwiseOr : Bitwise<std::bit_or<>, IntegerRows<pro_int>> {
  static constexpr auto name = "BITWISE_OR";
  static constexpr auto summary = "The bits set in either input";
};

struct BitwiseXor : Bitwise<std::bit_xor<>, IntegerRows<pro_int>> {
  static constexpr auto name = "BITWISE_XOR";
  static constexpr auto summary = "input1 ^ input2";
};

struct LogicalAnd : Bitwise<std::bit_and<>, Row<any_profile, Bool>> {
  static constexpr auto name = "LOGICAL_AND";
  static constexpr auto summary = "Whether both inputs are true";
};

struct LogicalOr : Bitwise<std::bit_or<>, Row<any_profile, Bool>> {
  static constexpr auto name = "LOGICAL_OR";
  static constexpr auto summary = "Whether either input is true";
};

struct LogicalXor : Bitwise<std::bit_xor<>, Row<any_profile, Bool>> {
  static constexpr auto name = "LOGICAL_XOR";
  static constexpr auto summary = "Whether exactly one input is true";
};

struct BitwiseNot : Unary {
  static constexpr auto name = "BITWISE_NOT";
  static constexpr auto summary = "Inverts every bit";
  using Rows = IntegerRows<pro_int>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](auto value, auto&) { return static_cast<Value<T>>(~value); });
  }
};

struct LogicalNot : Unary {
  static constexpr auto name = "LOGICAL_NOT";
  static constexpr auto summary = "Whether the input is false";
  using Rows = Row<any_profile, Bool>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](auto value, auto&) { return value == 0; });
  }
};

struct Clz : Unary {
  static constexpr auto name = "CLZ";
  static constexpr auto summary = "Counts the leading zero bits";
  using Rows = TypeRows<Row<pro_int, Int32>, Int64Row>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(call, [](Value<T> value, auto&) {
      return std::countl_zero(static_cast<std::make_unsigned_t<Value<T>>>(value));
    });
  }
};

struct Shift : Binary {
  static constexpr Rule range{Rule::Require, "shift.range",
                              "the shift must be at least 0 and less than the width of the type"};
  static constexpr auto rules = also(broadcast_rules, &range);

  // `shift` gets the value sign-extended, and an amount that is safe to shift by.
  template <class T>
  static void map_shift(const Call& call, const auto& shift) {
    using Word = std::common_type_t<Value<T>, int32_t>;
    map_elements<T, T, T>(call, [shift](Word value, Word amount, auto& check) {
      constexpr Word width = 8 * sizeof(Storage<T>);
      check.require(0 <= amount && amount < width, range, "{} shifted by {}", value, amount);
      return static_cast<Value<T>>(shift(value, amount & (width - 1)));
    });
  }
};

struct LogicalLeftShift : Shift {
  static constexpr auto name = "LOGICAL_LEFT_SHIFT";
  static constexpr auto summary = "input1 << input2";
  using Rows = IntegerRows<any_profile>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_shift<T>(call, [](auto value, auto amount) { return value << amount; });
  }
};

struct LogicalRightShift : Shift {
  static constexpr auto name = "LOGICAL_RIGHT_SHIFT";
  static constexpr auto summary = "input1 >> input2, filling with zeros";
  using Rows = IntegerRows<any_profile>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_shift<T>(call, [](auto value, auto amount) {
      return static_cast<std::make_unsigned_t<Value<T>>>(value) >> amount;
    });
  }
};

struct ArithmeticRightShift : Shift {
  static constexpr auto name = "ARITHMETIC_RIGHT_SHIFT";
  static constexpr auto summary = "input1 >> input2, keeping the sign and optionally rounding";
  using Rows = IntegerRows<pro_int>;

  struct Attributes {
    bool round;

    void bind(AttributeBinder& bind) { bind("round", round); }
  };

  static void check(Site& site, const Attributes& attributes) {
    check_broadcast(site, 2);
    if (attributes.round) site.need(pro_int);
  }

  template <class T>
  static void eval(const Call& call, const Attributes& attributes) {
    map_shift<T>(call, [round = attributes.round ? 1 : 0](auto value, auto amount) {
      const auto last_bit_out = (value << 1 >> amount) & 1;
      return (value >> amount) + (last_bit_out & round);
    });
  }
};

}  // namespace

std::vector<Declaration> family::bitwise() {
  return declare<BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseNot, LogicalAnd, LogicalOr, LogicalXor,
                 LogicalNot, Clz, LogicalLeftShift, LogicalRightShift, ArithmeticRightShift>();
}

}  // namespace assay
