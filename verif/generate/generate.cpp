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

// It leaves out the types that say nothing new: those of zero points and of absent operands, and
// that of MATMUL's second operand if it is the first's.
std::string row_name(const Declaration& op, size_t row) {
  const std::vector<DType>& types = op.rows[row].types;
  std::string name = lower_case(op.name);
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string_view variable = op.type_variables[i];
    if (variable.ends_with("_zp_t") || types[i] == DType::Unknown) continue;
    if (variable != "B_t" || types[i] != types[0]) name += fmt::format("_{}", name_of(types[i]));
  }
  return name;
}

std::string rule_name(std::string_view op, std::string_view rule) {
  return fmt::format("{} {}", op, rule);
}

class Generator {
 public:
  explicit Generator(const SuiteRequest& request) : request_(request) {}

  bool wants(std::string_view op) const {
    return request_.operators.empty() || std::ranges::count(request_.operators, op) > 0;
  }
  bool has(Needs needs) const {
    return needs.met_by(request_.device) && needs.since_minor() <= request_.version.minor;
  }

  Needs needs_of(const TypeRow& row) const {
    return request_.version.minor > 0 ? row.draft_needs.value_or(row.needs) : row.needs;
  }
  bool has(const TypeRow& row) const { return has(needs_of(row)); }

  RowCases cases_of(const Declaration& op, size_t row) const {
    return cases_for(op, row, seed_for(request_.seed, row_name(op, row)), request_.version);
  }

  void write_legal(const Declaration& op, size_t index) {
    RowCases row = cases_of(op, index);
    if (!row.cases.empty() && row.takes_next() &&
        std::ranges::any_of(op.inputs, [](const Operand& in) {
          return in.kind == Operand::Constant && in.type != "shape";
        })) {
      OperatorCase& again = row.cases.emplace_back(OperatorCase(row.cases[0]));
      again.label = "dynamic";
      again.feed = Feed::Dynamic;
    }
    for (size_t i = 0; i < row.cases.size(); ++i) {
      const OperatorCase& test = row.cases[i];
      const Feed feed = test.feed == Feed::InTurn
                            ? std::array{Feed::Variable, Feed::FirstOnly,
                                         Feed::None}[(i + row.share.value_or(0)) % 3]
                            : test.feed;
      const std::string name =
          fmt::format("{}_{:02}_{}", row_name(op, index), i, lower_case(test.label));
      OperatorDraft draft = draft_of(row, test);
      // An operand that is no longer constant may have decided a shape.
      if (feed == Feed::Dynamic) draft = with_shapes(op, draft, request_.version);
      write({name, op.name, one_operator(op, draft, feed, request_.version)}, "operators",
            test.test_set);
    }
  }

  // Each change is tried on the first case of each row, until it breaks its rule.
  void write_illegal(const Declaration& op) {
    std::vector<std::pair<size_t, OperatorDraft>> bases;
    for (size_t index = 0; index < op.rows.size() && op.role != Role::Constant; ++index) {
      if (!has(op.rows[index])) continue;
      const RowCases row = cases_of(op, index);
      if (row.cases.empty()) continue;
      bases.emplace_back(index, with_shapes(op, draft_of(row, row.cases[0]), request_.version));
    }
    for (size_t i = 0; i < mutations().size(); ++i) {
      const Mutation& mutation = mutations()[i];
      const auto is_it = [&](const Rule* rule) { return rule->id == mutation.rule; };
      if (std::ranges::none_of(op.rules, is_it) && std::ranges::none_of(rule::general, is_it))
        continue;
      for (auto [index, draft] : bases) {
        if (!mutation.suits(op.rows[index], request_.version)) continue;
        try {
          mutation.apply(draft);
        } catch (const std::out_of_range&) {
          break;  // The operator lacks the operand that this changes.
        }
        std::string name =
            fmt::format("{}_ERRORIF_{}_{:02}", row_name(op, index), mutation.rule, i);
        std::ranges::replace(name, '.', '_');
        if (write({name, op.name, one_operator(op, draft, Feed::Variable, request_.version),
                   mutation.rule},
                  "operators", -1, needs_of(op.rows[index])))
          break;
      }
    }
  }

  // Returns false if the test is not for this device, or does not break the rule that it should.
  bool write(const GraphCase& source, const std::string& group, int test_set = -1,
             std::optional<Needs> row_needs = {}) {
    Graph graph = source.graph;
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
                     source.inputs,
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
    write_test(test, request_.folder / group / source.folder / source.name, files);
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
      std::vector<const TypeRow*> rows;
      for (size_t row = 0; row < op.rows.size(); ++row) {
        if (!wants(op.name) || !has(op.rows[row])) continue;
        count(coverage_.rows, row_name(op, row));
        rows.push_back(&op.rows[row]);
      }
      for (const Rule* rule : op.rules) {
        const auto change = std::ranges::find(mutations(), rule->id, &Mutation::rule);
        const auto is_bound = [&](const TypeRow* row) {
          return change == mutations().end() || change->suits(*row, request_.version);
        };
        if (rule->kind == Rule::ErrorIf && std::ranges::any_of(rows, is_bound))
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
      if (generator.has(op.rows[row]))
        tasks.emplace_back([&, row] { generator.write_legal(op, row); });
    }
  }
  for (const auto& [group, make] : {std::pair{"graphs", &graph_cases},
                                    {"operators", &stateful_cases},
                                    {"composites", &composite_cases}}) {
    DataSource source(seed_for(request.seed, group));
    for (const GraphCase& test : make(source, request.version)) {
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
