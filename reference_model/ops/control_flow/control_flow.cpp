// Operators that run other blocks.
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

std::vector<Tensor> copies(std::span<Tensor* const> tensors) {
  std::vector<Tensor> result;
  result.reserve(tensors.size());
  for (const Tensor* tensor : tensors) result.push_back(*tensor);
  return result;
}

std::vector<TensorType> types_of(std::span<Tensor* const> tensors) {
  std::vector<TensorType> result;
  result.reserve(tensors.size());
  for (const Tensor* tensor : tensors) result.push_back(tensor->type());
  return result;
}

bool is_true(const Tensor& condition) { return condition.data<uint8_t>()[0] != 0; }

struct ControlFlow : OperatorDefaults {
  static constexpr std::array<const char*, 0> types{};
  static constexpr std::array outputs{Operand{"output_list", "any", "-", Operand::List}};
  using Rows = Row<ext_controlflow>;
  static constexpr Role role = Role::ControlFlow;

  static constexpr Rule condition{Rule::ErrorIf, "control_flow.condition",
                                  "the condition must be a single bool"};
  static constexpr Rule results{Rule::ErrorIf, "control_flow.results",
                                "the operator's outputs must match the tensors that become them"};
  static constexpr std::array rules{&condition, &results};

  static void expect_outputs(Site& site, const std::vector<TensorType>& given,
                             std::string_view source) {
    if (site.error_if(given.size() != site.outputs.size(), results,
                      "{} gives {} tensors, for {} outputs", source, given.size(),
                      site.outputs.size())) {
      return;
    }
    for (size_t i = 0; i < given.size(); ++i) {
      const TensorType& output = site.output(i).type();
      if (!site.error_if(!output.admits(given[i]), results,
                         "{} gives {} for output {}, which is {}", source, to_string(given[i]), i,
                         to_string(output))) {
        site.expect_output(given[i].shape, results, i);
      }
    }
  }

  static void write_outputs(const Call& call, const std::vector<Tensor>& values) {
    for (size_t i = 0; i < values.size(); ++i) call.output(i).copy_from(values[i]);
  }
};

struct CondIf : ControlFlow {
  static constexpr auto name = "COND_IF";
  static constexpr auto summary = "Runs one of two blocks";
  static constexpr std::array inputs{Operand{"condition", "bool", "shape"},
                                     Operand{"input_list", "any", "-", Operand::List}};

  struct Attributes {
    std::string then_graph;
    std::string else_graph;

    void bind(AttributeBinder& bind) {
      bind("then_graph", then_graph);
      bind("else_graph", else_graph);
    }
  };

  static void check(Site& site, const Attributes& a) {
    site.error_if(site.input().size() != 1, condition, "it is {}", to_string(site.input().type()));
    for (const std::string& branch : {a.then_graph, a.else_graph}) {
      if (const auto given = site.check_subgraph(site, branch, site.inputs.subspan(1))) {
        expect_outputs(site, *given, fmt::format("block \"{}\"", branch));
      }
    }
  }

  static void eval(const Call& call, const Attributes&) {
    Subgraph& branch = *call.subgraphs[is_true(call.input()) ? 0 : 1];
    write_outputs(call, branch.run(copies(call.inputs.subspan(1))));
  }
};

struct WhileLoop : ControlFlow {
  static constexpr auto name = "WHILE_LOOP";
  static constexpr auto summary = "Runs a block for as long as another gives true";
  static constexpr std::array inputs{Operand{"input_list", "any", "-", Operand::List}};

  struct Attributes {
    std::string cond_graph;
    std::string body_graph;

    void bind(AttributeBinder& bind) {
      bind("cond_graph", cond_graph);
      bind("body_graph", body_graph);
    }
  };

  static void check(Site& site, const Attributes& a) {
    expect_outputs(site, types_of(site.inputs), "input_list");
    if (const auto given = site.check_subgraph(site, a.cond_graph, site.inputs)) {
      if (!site.error_if(given->size() != 1, condition, "block \"{}\" gives {} tensors",
                         a.cond_graph, given->size())) {
        const TensorType& type = given->front();
        site.error_if(type.dtype != DType::Bool || type.size() != 1, condition, "it is {}",
                      to_string(type));
      }
    }
    if (const auto given = site.check_subgraph(site, a.body_graph, site.inputs)) {
      expect_outputs(site, *given, fmt::format("block \"{}\"", a.body_graph));
    }
  }

  static void eval(const Call& call, const Attributes&) {
    Subgraph& cond = *call.subgraphs[0];
    Subgraph& body = *call.subgraphs[1];
    std::vector<Tensor> list = copies(call.inputs);
    while (is_true(cond.run(list).front())) {
      call.context.count_iteration();
      list = body.run(list);
    }
    write_outputs(call, list);
  }
};

}  // namespace

std::vector<Declaration> family::control_flow() { return declare<CondIf, WhileLoop>(); }

}  // namespace assay
