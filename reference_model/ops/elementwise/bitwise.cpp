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
  using Rows = Row<pro_int, Int32>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_elements<T, T>(
        call, [](int32_t value, auto&) { return std::countl_zero(static_cast<uint32_t>(value)); });
  }
};

struct Shift : Binary {
  static constexpr Rule range{Rule::Require, "shift.range",
                              "the shift must be at least 0 and less than the width of the type"};
  static constexpr auto rules = also(broadcast_rules, &range);

  // `shift` gets the value sign-extended, and an amount that is safe to shift by.
  template <class T>
  static void map_shift(const Call& call, const auto& shift) {
    map_elements<T, T, T>(call, [shift](int32_t value, int32_t amount, auto& check) {
      constexpr int32_t width = 8 * sizeof(Storage<T>);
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
    map_shift<T>(call, [](int32_t value, int32_t amount) { return value << amount; });
  }
};

struct LogicalRightShift : Shift {
  static constexpr auto name = "LOGICAL_RIGHT_SHIFT";
  static constexpr auto summary = "input1 >> input2, filling with zeros";
  using Rows = IntegerRows<any_profile>;

  template <class T>
  static void eval(const Call& call, const Attributes&) {
    map_shift<T>(call, [](int32_t value, int32_t amount) {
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

  template <class T>
  static void eval(const Call& call, const Attributes& attributes) {
    map_shift<T>(call, [round = attributes.round ? 1 : 0](int32_t value, int32_t amount) {
      const int32_t last_bit_out = (value << 1 >> amount) & 1;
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
