#include "testing/expectations.h"

#include <algorithm>

#include "builder/row_choice.h"
#include "ops/registry.h"
#include "runtime/analysis.h"
#include "runtime/session.h"

namespace assay::testing {
namespace {

struct Outcome {
  std::vector<Tensor> outputs;
  std::optional<Diagnostic> failure;

  std::string verdict() const { return failure ? failure->text() : "valid"; }
};

Outcome outcome_of(const Graph& graph, const std::vector<Tensor>& inputs, const Options& options) {
  try {
    return {Session(graph, options).run(inputs)};
  } catch (const Error& error) {
    return {{}, error.diagnostic()};
  }
}

Outcome common_outcome(const Graph& graph, const std::vector<Tensor>& inputs, const Level& level) {
  std::optional<Outcome> plain;
  for (const Options& options : every_path(level)) {
    const Outcome outcome = outcome_of(graph, inputs, options);
    if (!plain) plain = outcome;
    INFO("on ", name_of(options.isa), " with ", options.threads, " threads");
    REQUIRE(outcome.verdict() == plain->verdict());
    for (size_t i = 0; i < outcome.outputs.size(); ++i) {
      check_same_bits(outcome.outputs[i], plain->outputs[i]);
    }
  }
  return *plain;
}

enum class Feed : uint8_t { Inputs, Constants, FirstOnly };
constexpr std::array feeds{Feed::Inputs, Feed::Constants, Feed::FirstOnly};

// Whether only TOSA 1.1 has the operator, one of its types or its row.
bool needs_draft(const Example& example, const std::vector<TensorType>& outputs) {
  const Declaration* op = find_operator(example.op);
  if (op == nullptr) return false;
  std::vector<std::pair<const Operand*, DType>> given;
  for (size_t i = 0, count = example.inputs.size(); i < count; ++i) {
    given.emplace_back(operand_at(op->inputs, i, count), example.inputs[i].dtype());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    given.emplace_back(operand_at(op->outputs, i, outputs.size()), outputs[i].dtype);
  }
  const Operand accumulator{.type = "acc_t"};
  if (const auto named = example.attributes.find("acc_type"); named != example.attributes.end()) {
    given.emplace_back(&accumulator,
                       dtype_named(std::get<std::string>(named->second)).value_or(DType::Unknown));
  }
  const auto row = std::ranges::find_if(op->rows, [&](const TypeRow& candidate) {
    const TypeChoice types{op, candidate.types};
    return std::ranges::all_of(given, [&](const auto& each) {
      return each.first == nullptr || types[each.first->type].value_or(each.second) == each.second;
    });
  });
  return op->since_minor() > 0 || (row != op->rows.end() && row->needs.draft) ||
         std::ranges::any_of(given, [](const auto& each) { return each.second > fp8e5m2; });
}

std::pair<Graph, std::vector<Tensor>> build(const Example& example,
                                            const std::vector<TensorType>& outputs, Feed feed) {
  Builder main =
      Builder::unchecked(needs_draft(example, outputs) ? newest_version : example.version);
  Symbols operands;
  for (const Tensor& input : example.inputs) {
    const bool is_input = feed == Feed::Inputs || (feed == Feed::FirstOnly && operands.empty());
    operands.push_back(is_input && input.dtype() != DType::Shape ? main.input(input)
                                                                 : main.constant(input));
  }
  Symbols results;
  for (const TensorType& type : outputs) main.output(results.emplace_back(main.declare(type)));
  main.connect(example.op, operands, results, example.attributes);
  return {main.build(), main.samples()};
}

}  // namespace

std::vector<Options> every_path(const Level& level) {
  constexpr int64_t rounds = 20'000;
  std::vector<Options> paths{{level, 1, Isa::Portable, true, usable_memory(), rounds}};
  for (const Isa isa : available_isas()) {
    paths.push_back({level, isa == Isa::Portable ? 1 : 3, isa, false, usable_memory(), rounds});
  }
  return paths;
}

void check_outputs(const Graph& graph, const std::vector<Tensor>& inputs,
                   const std::vector<Tensor>& expected, const Level& level) {
  const Outcome outcome = common_outcome(graph, inputs, level);
  REQUIRE(outcome.verdict() == "valid");
  REQUIRE(outcome.outputs.size() == expected.size());
  for (size_t i = 0; i < expected.size(); ++i) check_same_bits(outcome.outputs[i], expected[i]);

  for (const CheckedBlock& block : analyse(graph, Variables(graph), level).blocks) {
    for (const CheckedOperator& op : block.operators) {
      if (op.node) coverage().rows.emplace(op.declaration->name, op.row);
    }
  }
}

Diagnostic check_breaks(const std::string& rule, const Graph& graph,
                        const std::vector<Tensor>& inputs, const Level& level) {
  const Outcome outcome = common_outcome(graph, inputs, level);
  INFO("expected ", rule, ", and got ", outcome.verdict());
  REQUIRE((outcome.failure && outcome.failure->rule != nullptr));
  CHECK(outcome.failure->rule->id == rule);
  coverage().record(*outcome.failure);
  return *outcome.failure;
}

bool check_paths_agree(const Graph& graph, const std::vector<Tensor>& inputs) {
  const Outcome outcome = common_outcome(graph, inputs, level_none);
  // A generator that makes illegal graphs would test nothing.
  INFO(outcome.verdict());
  REQUIRE((!outcome.failure || outcome.failure->status == Status::Unpredictable));
  return !outcome.failure;
}

Example Example::with(const std::string& attribute, const AttributeValue& value) const {
  Example changed = *this;
  changed.attributes[attribute] = value;
  return changed;
}

Example Example::with(size_t input, const Tensor& value) const {
  Example changed = *this;
  changed.inputs.at(input) = value;
  return changed;
}

Example Example::at_8k() const { return {op, inputs, attributes, level_8k, version}; }

Example Example::in_draft() const { return {op, inputs, attributes, level, newest_version}; }

void Example::gives_all(const std::vector<Tensor>& expected) const {
  INFO(op, " of ", inputs.empty() ? "nothing" : to_string(inputs.front().type()));
  std::vector<TensorType> types;
  types.reserve(expected.size());
  for (const Tensor& tensor : expected) types.push_back(tensor.type());
  for (const Feed feed : feeds) {
    const auto [graph, values] = build(*this, types, feed);
    check_outputs(graph, values, expected, level);
  }
}

Diagnostic Example::breaks(const std::string& rule, const TensorType& output) const {
  const Declaration* declaration = find_operator(op);
  return breaks_with(rule,
                     std::vector(declaration != nullptr ? declaration->outputs.size() : 1, output));
}

Diagnostic Example::breaks_with(const std::string& rule,
                                const std::vector<TensorType>& outputs) const {
  INFO(op);
  Diagnostic failure;
  for (const Feed feed : feeds) {
    const auto [graph, values] = build(*this, outputs, feed);
    failure = check_breaks(rule, graph, values, level);
  }
  return failure;
}

std::vector<Tensor> Example::run(const std::vector<TensorType>& outputs) const {
  const auto [graph, values] = build(*this, outputs, Feed::FirstOnly);
  const Outcome outcome = common_outcome(graph, values, level);
  REQUIRE(outcome.verdict() == "valid");
  return outcome.outputs;
}

void for_each_row(const std::string& op, const std::function<void(const Types&)>& test) {
  for (const TypeRow& row : find_operator(op)->rows) {
    if (!row.needs.draft) test(row.types);
  }
}

void Coverage::record(const Diagnostic& failure) {
  rules.emplace("", failure.rule->id);
  if (failure.where) rules.emplace(failure.where->op, failure.rule->id);
}

Coverage& coverage() {
  static Coverage reached;
  return reached;
}

}  // namespace assay::testing
