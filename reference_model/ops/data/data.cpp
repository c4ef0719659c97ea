// Operators that compute nothing: constants and IDENTITY.
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

using EveryType = TypeRows<Row<any_profile, Bool>, Row<ext_int4, Int4>, IntegerRows<any_profile>,
                           Row<ext_int16, Int48>, Fp8Rows, FloatRows, BlockScaledRows>;

struct Constant : OperatorDefaults {
  static constexpr std::array<Operand, 0> inputs{};
  static constexpr Role role = Role::Constant;

  // The output has had its value since the graph was loaded.
  static void eval(const Call&, const Attributes&) {}
};

struct Const : Constant {
  static constexpr auto name = "CONST";
  static constexpr auto summary = "A tensor whose value is stored in the graph";
  static constexpr std::array types{"out_t"};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows = TypeRows<EveryType, Row<deduce_ext, AnyOf<block_part_types>>>;
};

struct ConstShape : Constant {
  static constexpr auto name = "CONST_SHAPE";
  static constexpr auto summary = "A shape whose value is stored in the graph";
  static constexpr std::array<const char*, 0> types{};
  static constexpr std::array outputs{Operand{"output", "shape", "[length]"}};
  using Rows = Row<any_profile>;
};

struct Identity : OperatorDefaults {
  static constexpr auto name = "IDENTITY";
  static constexpr auto summary = "The input, unchanged";
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};
  using Rows = EveryType;
  static constexpr Role role = Role::Alias;

  static void eval(const Call& call, const Attributes&) {
    call.output().set_buffer(call.input().buffer());
  }
};

}  // namespace

std::vector<Declaration> family::data() { return declare<Const, ConstShape, Identity>(); }

}  // namespace assay
