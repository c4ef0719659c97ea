#include "verif/generate/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "core/text.h"
#include "ops/general_rules.h"
#include "ops/registry.h"
#include "verif/descriptor/write_test.h"
#include "verif/generate/cases.h"
#include "verif/suite/suite.h"

namespace assay {
namespace {

// FNV-1a, as std::hash differs between hosts.
uint64_t seed_for(uint64_t seed, std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : fmt::format("{} {}", seed, name))
    hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

std::string row_name(const Declaration& op, size_t row) {
  std::string name = lower_case(op.name);
  for (const DType dtype : op.rows[row].types) name += fmt::format("_{}", name_of(dtype));
  return name;
}

std::string rule_name(std::string_view op, std::string_view rule) {
  return fmt::format("{} {}", op, rule);
}

// Validates at level 8K, and writes the inferred shapes into the graph.
Analysis resolve(Graph& graph) {
  Analysis analysis = analyse(graph, Variables(graph), level_8k);
  for (const CheckedBlock& block : analysis.blocks) {
    Block& source = graph.blocks[block.source - graph.blocks.data()];
    for (const CheckedValue& value : block.values) {
      if (value.declaration != nullptr)
        source.tensors[value.declaration - source.tensors.data()].type = value.tensor.type();
    }
  }
  return analysis;
}

BlockBuilder one_operator(const Declaration& op, const OperatorDraft& draft, Feed feed) {
  BlockBuilder main;
  if (op.role == Role::Constant) {
    main.output(main.constant(draft.inputs.at(0)));
    return main;
  }
  std::vector<std::string> operands;
  for (const Tensor& value : draft.inputs) {
    const Operand* operand = operand_at(op.inputs, operands.size());
    const bool is_fixed = operand != nullptr && operand->kind == Operand::Constant;
    const bool is_input = feed == Feed::Dynamic || (feed == Feed::Variable && !is_fixed) ||
                          (feed == Feed::FirstOnly && operands.empty());
    operands.push_back(is_input && value.dtype() != DType::Shape ? main.input(value)
                                                                 : main.constant(value));
  }
  for (const TensorType& type : draft.outputs) main.output(main.declare(type));
  AttributeMap attributes;
  for (const AttributeDescription& attribute : op.attributes()) {
    if (const auto entry = draft.attributes.find(attribute.name); entry != draft.attributes.end())
      attributes.insert(*entry);
  }
  main.add(std::string(op.name), operands, main.block.outputs, attributes);
  return main;
}

class Generator {
 public:
  explicit Generator(const SuiteRequest& request) : request_(request) {}

  bool wants(std::string_view op) const {
    return request_.operators.empty() || std::ranges::count(request_.operators, op) > 0;
  }
  bool has(Needs needs) const { return needs.since_minor() == 0 && needs.met_by(request_.device); }

  RowCases cases_for(const Declaration& op, size_t row) const {
    RowCases cases{op, op.rows[row].types, DataSource(seed_for(request_.seed, row_name(op, row)))};
    if (op.role == Role::ControlFlow || op.role == Role::Variable) return cases;
    for (const auto add : {add_rescale_cases, add_movement_cases, add_window_cases, add_sum_cases,
                           add_elementwise_cases}) {
      if (add(cases)) break;
    }
    return cases;
  }

  static OperatorDraft draft_of(const RowCases& row, const OperatorCase& test) {
    OperatorDraft draft{test.inputs, test.attributes};
    for (const Operand& output : row.op.outputs)
      draft.outputs.push_back(inferred(row.type(output.type)));
    return draft;
  }

  void write_legal(const Declaration& op, size_t index) {
    RowCases row = cases_for(op, index);
    if (!row.cases.empty() && std::ranges::any_of(op.inputs, [](const Operand& in) {
          return in.kind == Operand::Constant && in.type != "shape";
        })) {
      row.add("dynamic", row.cases[0].inputs, row.cases[0].attributes, Feed::Dynamic);
    }
    for (size_t i = 0; i < row.cases.size(); ++i) {
      const OperatorCase& test = row.cases[i];
      const Feed feed = test.feed == Feed::InTurn
                            ? std::array{Feed::Variable, Feed::FirstOnly, Feed::None}[i % 3]
                            : test.feed;
      const std::string name =
          fmt::format("{}_{:02}_{}", row_name(op, index), i, lower_case(test.label));
      write({name, std::string(op.name), one_operator(op, draft_of(row, test), feed)}, "operators",
            test.test_set);
    }
  }

  // Each change is tried on the first case of each row, until it breaks its rule.
  void write_illegal(const Declaration& op) {
    std::vector<std::pair<size_t, OperatorDraft>> bases;
    for (size_t index = 0; index < op.rows.size() && op.role != Role::Constant; ++index) {
      const RowCases row = has(op.rows[index].needs)
                               ? cases_for(op, index)
                               : RowCases{op, op.rows[index].types, DataSource(0)};
      if (row.cases.empty()) continue;
      OperatorDraft draft = draft_of(row, row.cases[0]);
      Graph graph = one_operator(op, draft, Feed::Variable).graph();
      resolve(graph);
      draft.outputs.clear();
      for (const TensorDeclaration* output : graph.entry().find(graph.entry().outputs))
        draft.outputs.push_back(output->type);
      bases.emplace_back(index, draft);
    }
    for (size_t i = 0; i < mutations().size(); ++i) {
      const Mutation& mutation = mutations()[i];
      const auto is_it = [&](const Rule* rule) { return rule->id == mutation.rule; };
      if (std::ranges::none_of(op.rules, is_it) && std::ranges::none_of(rule::general, is_it))
        continue;
      for (auto [index, draft] : bases) {
        try {
          mutation.apply(draft);
        } catch (const std::out_of_range&) {
          break;  // The operator lacks the operand that this changes.
        }
        std::string name =
            fmt::format("{}_ERRORIF_{}_{:02}", row_name(op, index), mutation.rule, i);
        std::ranges::replace(name, '.', '_');
        if (write({name,
                   std::string(op.name),
                   one_operator(op, draft, Feed::Variable),
                   {},
                   mutation.rule},
                  "operators", -1, op.rows[index].needs))
          break;
      }
    }
  }

  // Returns false if the test is not for this device, or does not break the rule that it should.
  bool write(const GraphCase& source, const std::string& group, int test_set = -1,
             std::optional<Needs> row_needs = {}) {
    Graph graph = source.main.graph(source.others);
    const Analysis analysis = resolve(graph);
    const Diagnostic* violation = decisive(analysis.violations);
    if (violation != nullptr && source.broken_rule.empty())
      throw std::logic_error(source.name + " is " + violation->text());
    if (!source.broken_rule.empty() &&
        (violation == nullptr || violation->rule->id != source.broken_rule))
      return false;
    // An illegal graph is for whoever has the row that it was made from.
    const Needs needs = with_profiles(row_needs.value_or(analysis.needs));
    if (!has(needs)) return false;

    TestToWrite test{graph,
                     source.main.values,
                     {},
                     violation != nullptr ? violation->rule : nullptr,
                     source.operator_name,
                     needs};
    if (violation == nullptr)
      test.goldens = Oracle(graph, {.level = level_8k, .threads = 1}).goldens(test.inputs);
    for (Golden& golden : test.goldens) {
      auto* dot_product = std::get_if<accuracy::DotProduct>(&golden.expectation.rule);
      if (dot_product != nullptr) dot_product->test_set = test_set;
    }
    OutputFiles files;
    write_test(test, request_.folder / group / lower_case(source.operator_name) / source.name,
               files);
    files.commit();

    const std::lock_guard lock(mutex_);
    ++coverage_.tests;
    if (violation != nullptr) {
      ++coverage_.illegal_graphs;
      reached_.insert(rule_name(source.operator_name, violation->rule->id));
      return true;
    }
    for (const CheckedBlock& block : analysis.blocks) {
      for (const CheckedOperator& op : block.operators)
        reached_.insert(row_name(*op.declaration, op.row));
    }
    return true;
  }

  SuiteCoverage coverage() {
    const auto count = [&](SuiteCoverage::Count& counter, const std::string& name) {
      ++counter.possible;
      if (!reached_.contains(name)) counter.missed.push_back(name);
    };
    for (const Declaration& op : all_operators()) {
      size_t rows = 0;
      for (size_t row = 0; row < op.rows.size(); ++row) {
        if (!wants(op.name) || !has(op.rows[row].needs)) continue;
        count(coverage_.rows, row_name(op, row));
        ++rows;
      }
      for (const Rule* rule : op.rules) {
        // Only the draft's types can break these.
        const bool is_from_draft =
            rule->id.find(".block_") != rule->id.npos || rule->id == "cast.input_unsigned";
        if (rows > 0 && rule->kind == Rule::ErrorIf && !is_from_draft)
          count(coverage_.rules, rule_name(op.name, rule->id));
      }
    }
    return coverage_;
  }

 private:
  const SuiteRequest& request_;
  std::mutex mutex_;
  SuiteCoverage coverage_;
  std::set<std::string> reached_;
};

}  // namespace

SuiteCoverage generate_suite(const SuiteRequest& request,
                             const std::function<void(size_t)>& advance) {
  Generator generator(request);
  std::vector<std::function<void()>> tasks;
  for (const Declaration& op : all_operators()) {
    if (!generator.wants(op.name)) continue;
    tasks.emplace_back([&] { generator.write_illegal(op); });
    for (size_t row = 0; row < op.rows.size(); ++row) {
      if (generator.has(op.rows[row].needs))
        tasks.emplace_back([&, row] { generator.write_legal(op, row); });
    }
  }
  for (const auto& [group, make] :
       {std::make_pair("graphs", &graph_cases), std::make_pair("operators", &stateful_cases)}) {
    DataSource source(seed_for(request.seed, group));
    for (const GraphCase& test : make(source)) {
      if (generator.wants(test.operator_name))
        tasks.emplace_back([&, test, folder = group] { generator.write(test, folder); });
    }
  }

  std::mutex mutex;

  in_parallel(tasks.size(), request.threads, false, [&](size_t i) {
    tasks[i]();
    const std::lock_guard lock(mutex);
    if (advance) advance(tasks.size());
  });
  return generator.coverage();
}

}  // namespace assay
