// The specification's "Custom Operators".
#include <algorithm>

#include "ops/custom/custom_operators.h"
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
    Bytes implementation_attrs;

    void bind(AttributeBinder& bind) {
      bind("operator_name", operator_name);
      bind("domain_name", domain_name);
      bind.optional("implementation_attrs", implementation_attrs);
    }
  };

  static constexpr Rule implemented{Rule::Limit, "custom.implemented",
                                    "a CUSTOM operator needs an implementation to run"};
  static constexpr std::array rules{&implemented};

  static void eval(const Call& call, const Attributes& a) {
    const auto& known = call.context.options().custom_operators;
    const CustomOperator* run = known ? known->find(a.domain_name, a.operator_name) : nullptr;
    if (run == nullptr) {
      throw Error(implemented, fmt::format(R"(there is none for "{}" in the domain "{}")",
                                           a.operator_name, a.domain_name));
    }
    std::vector<Tensor> given;
    std::vector<Tensor> results;
    for (const Tensor* input : call.inputs) given.push_back(*input);
    for (Tensor* output : call.outputs) {
      std::fill_n(output->data(), output->type().bytes(), std::byte{});
      results.push_back(*output);
    }
    (*run)({given, results, a.implementation_attrs.text()});

    // An implementation may have assigned a tensor, instead of writing its elements.
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].buffer() == call.output(i).buffer()) continue;
      if (!results[i].has_data() || results[i].type() != call.output(i).type()) {
        throw unusable("", "its implementation must give {} for output {}, but gave {}",
                       to_string(call.output(i).type()), i, to_string(results[i].type()));
      }
      call.output(i).copy_from(results[i]);
    }
  }
};

}  // namespace

std::vector<Declaration> family::custom() { return declare<Custom>(); }

}  // namespace assay
