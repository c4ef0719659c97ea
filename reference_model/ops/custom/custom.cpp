// The specification's "Custom Operators".
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

struct Custom : OperatorDefaults {
  static constexpr auto name = "CUSTOM";
  static constexpr auto summary = "An operator that TOSA does not define";
  static constexpr std::array<const char*, 0> types{};
  static constexpr std::array inputs{Operand{"input_list", "any", "-", Operand::List}};
  static constexpr std::array outputs{Operand{"output_list", "any", "-", Operand::List}};
  using Rows = Row<any_profile>;

  struct Attributes {
    std::string operator_name;
    std::string domain_name;

    void bind(AttributeBinder& bind) {
      bind("operator_name", operator_name);
      bind("domain_name", domain_name);
    }
  };

  static constexpr Rule implemented{Rule::Limit, "custom.implemented",
                                    "a CUSTOM operator needs an implementation to run"};
  static constexpr std::array rules{&implemented};

  static void eval(const Call&, const Attributes& a) {
    throw Error(implemented, fmt::format(R"(there is none for "{}" in the domain "{}")",
                                         a.operator_name, a.domain_name));
  }
};

}  // namespace

std::vector<Declaration> family::custom() { return declare<Custom>(); }

}  // namespace assay
