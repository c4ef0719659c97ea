// Variables. A graph file declares one as a flagged tensor, which these operators name as an
// operand. That operand is the session's own copy, and has no elements until it is written.
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

constexpr Operand variable{"variable", "any", "var_shape", Operand::Variable};

struct VariableAccess : OperatorDefaults {
  static constexpr std::array types{"in_t"};
  using Rows = TypeRows<Row<pro_int & ext_variable, Int8>, Row<pro_fp & ext_variable, Fp16>,
                        Row<pro_fp & ext_variable, Fp32>>;
  static constexpr Role role = Role::Variable;

  static constexpr Rule same_shape{Rule::Require, "variable.shape",
                                   "a value must have its variable's shape"};
  static constexpr Rule same_type{Rule::Require, "variable.type",
                                  "a value must have its variable's type"};
  static constexpr std::array rules{&same_shape, &same_type};

  static void check_match(Site& site, const TensorType& declared, const TensorType& value) {
    const std::string both =
        fmt::format("the variable is {} and the value {}", to_string(declared), to_string(value));
    site.require(value.admits(declared.shape), same_shape, "{}", both);
    site.require(value.dtype == declared.dtype, same_type, "{}", both);
  }
};

struct Variable : VariableAccess {
  static constexpr auto name = "VARIABLE";
  static constexpr auto summary = "Declares a tensor that keeps its value between runs";
  static constexpr std::array<Operand, 0> inputs{};
  static constexpr std::array outputs{Operand{"variable", "in_t", "var_shape", Operand::Variable}};
  static constexpr auto rules = OperatorDefaults::rules;

  // The flag on the tensor has already declared it.
  static void eval(const Call&, const Attributes&) {}
};

struct VariableWrite : VariableAccess {
  static constexpr auto name = "VARIABLE_WRITE";
  static constexpr auto summary = "Sets a variable";
  static constexpr std::array inputs{Operand{"input1", "in_t", "shape"}};
  static constexpr std::array outputs{variable};

  static void check(Site& site, const Attributes&) {
    check_match(site, site.output().type(), site.input().type());
  }

  static void eval(const Call& call, const Attributes&) {
    call.output().set_buffer(call.input().clone().buffer());
  }
};

struct VariableRead : VariableAccess {
  static constexpr auto name = "VARIABLE_READ";
  static constexpr auto summary = "The present value of a variable";
  static constexpr std::array types{"out_t"};
  static constexpr std::array inputs{variable};
  static constexpr std::array outputs{Operand{"output1", "out_t", "shape"}};

  static constexpr Rule written{Rule::Require, "variable.written",
                                "a variable must have a value before it is read"};
  static constexpr auto rules = also(VariableAccess::rules, &written);

  static void check(Site& site, const Attributes&) {
    check_match(site, site.input().type(), site.output().type());
    if (site.violations.empty()) site.expect_output(site.input().shape(), same_shape);
  }

  static void eval(const Call& call, const Attributes&) {
    if (!call.input().has_data()) {
      throw Error(written, "it has no initial value, and nothing has written it");
    }
    call.output().copy_from(call.input());
  }
};

}  // namespace

std::vector<Declaration> family::variable() {
  return declare<Variable, VariableWrite, VariableRead>();
}

}  // namespace assay
