// assay ops. Everything that it prints comes from the declarations that evaluation uses.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "builder/composites/table.h"
#include "cli/commands/commands.h"
#include "cli/json.h"
#include "core/text.h"
#include "ops/general_rules.h"
#include "ops/registry.h"

namespace assay::cli {
namespace {

std::string note_on(const Operand& operand) {
  std::vector<std::string> notes;
  if (operand.kind == Operand::Constant) notes.emplace_back("compile-time constant");
  if (operand.kind == Operand::List) notes.emplace_back("list");
  if (operand.kind == Operand::Optional) notes.emplace_back("optional");
  if (operand.min_rank > 0) notes.push_back(fmt::format("rank {} or more", operand.min_rank));
  return fmt::format("{}", fmt::join(notes, ", "));
}

std::string_view type_name(DType dtype) {
  return dtype == DType::Unknown ? "absent" : name_of(dtype);
}

std::vector<std::string_view> type_names(const TypeRow& row) {
  std::vector<std::string_view> names;
  names.reserve(row.types.size());
  for (const DType dtype : row.types) names.push_back(type_name(dtype));
  return names;
}

// Those of zero points come last, and follow from the others.
std::span<const std::string_view> shown_variables(const Declaration& op) {
  return {op.type_variables.begin(),
          std::ranges::find_if(op.type_variables,
                               [](std::string_view name) { return name.ends_with("_zp_t"); })};
}

std::string set_text(std::vector<DType> types) {
  constexpr int64_t block_types =
      static_cast<int>(DType::BlockFp64) - static_cast<int>(DType::Fp64) - 1;
  const bool has_all_blocks = std::ranges::count_if(types, is_block_scaled) == block_types;
  if (has_all_blocks) std::erase_if(types, is_block_scaled);
  std::vector<std::string_view> names = type_names({.types = types});
  if (has_all_blocks) names.emplace_back("bs32_*");
  return fmt::format(fmt::runtime(names.size() > 1 ? "{{{}}}" : "{}"), fmt::join(names, " "));
}

// The draft's rows, with those that differ in only one type folded into sets, such as
// "{fp16 fp32}/bs32_*".
std::vector<std::string> folded_draft_rows(const Declaration& op) {
  using Line = std::vector<std::vector<DType>>;
  const size_t columns = shown_variables(op).size();
  std::vector<Line> lines;
  for (const TypeRow& row : op.rows) {
    if (!row.needs.draft) continue;
    Line& line = lines.emplace_back();
    for (size_t i = 0; i < columns; ++i) line.push_back({row.types[i]});
  }
  for (size_t column = 0; column < columns; ++column) {
    std::map<Line, std::vector<DType>> by_rest;
    for (Line& line : lines) {
      const DType own = std::exchange(line[column], {}).front();
      by_rest[line].push_back(own);
    }
    lines.clear();
    for (auto& [rest, types] : by_rest) {
      std::ranges::sort(types);
      lines.emplace_back(rest)[column] = types;
    }
  }
  std::vector<std::string> texts;
  for (const Line& line : lines) {
    std::vector<std::string> sets;
    for (const std::vector<DType>& types : line) sets.push_back(set_text(types));
    texts.push_back(fmt::format("{}", fmt::join(sets, "/")));
  }
  return texts;
}

Json rules_json(std::span<const Rule* const> rules) {
  Json list = Json::array();
  for (const Rule* rule : rules) {
    list.push_back({{"id", rule->id}, {"kind", rule->kind_name()}, {"text", rule->text}});
  }
  return list;
}

Json operands_json(const std::vector<Operand>& operands) {
  Json list = Json::array();
  for (const Operand& operand : operands) {
    list.push_back({{"name", operand.name},
                    {"type", operand.type},
                    {"shape", operand.shape},
                    {"min_rank", operand.min_rank},
                    {"constant", operand.kind == Operand::Constant},
                    {"list", operand.kind == Operand::List},
                    {"optional", operand.kind == Operand::Optional}});
  }
  return list;
}

Json describe_operator(const Declaration& op) {
  Json attributes = Json::array();
  for (const auto& [name, type] : op.attributes()) {
    attributes.push_back({{"name", name}, {"type", type}});
  }
  Json rows = Json::array();
  for (const TypeRow& row : op.rows) {
    rows.push_back({{"types", type_names(row)},
                    {"needs", to_string(row.needs)},
                    {"since", fmt::format("1.{}", row.needs.since_minor())}});
  }
  return {{"name", op.name},
          {"summary", op.summary},
          {"inputs", operands_json(op.inputs)},
          {"outputs", operands_json(op.outputs)},
          {"attributes", attributes},
          {"type_variables", op.type_variables},
          {"rows", rows},
          {"rules", rules_json(op.rules)}};
}

Json describe_composite(const Composite& composite) {
  return {{"name", composite.name},
          {"summary", composite.summary},
          {"arguments", composite.parameters},
          {"framework", composite.home}};
}

void print_composite(const Composite& composite) {
  fmt::print("  {}\n      {} (as in {})\n", composite.signature(), composite.summary,
             composite.home);
}

void print_page(const Declaration& op) {
  const auto print_operands = [](std::string_view title, const std::vector<Operand>& operands) {
    if (!operands.empty()) fmt::print("\n{}\n", title);
    for (const Operand& operand : operands) {
      const std::string note = note_on(operand);
      fmt::print("  {:16} {:11} {}{}{}\n", operand.name, operand.type, operand.shape,
                 note.empty() ? "" : "  ", note);
    }
  };
  fmt::print("{}: {}\n", op.name, op.summary);
  print_operands("inputs", op.inputs);
  print_operands("outputs", op.outputs);
  if (!op.attributes().empty()) fmt::print("\nattributes\n");
  for (const auto& [name, type] : op.attributes()) fmt::print("  {:16} {}\n", name, type);

  constexpr size_t most_listed = 40;
  const bool folds = op.rows.size() > most_listed;
  const std::span<const std::string_view> variables = shown_variables(op);
  std::vector<std::pair<std::vector<std::string_view>, std::string>> table{
      {{variables.begin(), variables.end()}, "needs"}};
  size_t width = 9;
  for (const TypeRow& row : op.rows) {
    if (folds && row.needs.draft) continue;
    table.emplace_back(type_names(row),
                       to_string(row.needs) + (row.needs.draft ? " (1.1 draft)" : ""));
    for (const std::string_view name : table.back().first) width = std::max(width, name.size() + 1);
  }
  fmt::print("\ntypes\n");
  for (const auto& [names, needs] : table) {
    fmt::print("  {:{}}{}\n", fmt::join(std::span(names).first(variables.size()), ""), width,
               needs);
  }
  if (folds) {
    fmt::print("\nin the 1.1 draft, each choice from these; --json has what each needs\n  {}\n",
               fmt::join(folded_draft_rows(op), "\n  "));
  }
  if (variables.size() < op.type_variables.size()) {
    fmt::print("\nA zero point has its operand's type, or fp32 if that is block-scaled.\n");
  }
  if (!op.rules.empty()) fmt::print("\nrules\n");
  for (const Rule* rule : op.rules) {
    fmt::print("  {:12}{} [{}]\n", rule->kind_name(), rule->text, rule->id);
  }
}

void print_markdown() {
  fmt::print(
      "# Operators\n\n`assay ops --markdown` writes this page from the operators' declarations.\n"
      "`assay ops NAME` also shows an operator's operands and attributes.\n\n"
      "In the rows of the 1.1 draft, braces hold a choice of types, and bs32_\\* is any "
      "block-scaled "
      "type.\n`assay ops NAME --json` lists each such row, with the extensions that it needs.\n\n"
      "| Operator | Computes | Type variables | Type rows | Rules |\n|---|---|---|---|---|\n");
  std::map<std::string_view, const Rule*> own_rules;
  for (const Declaration& op : all_operators()) {
    std::map<std::string, std::vector<std::string>> by_needs;
    for (const TypeRow& row : op.rows) {
      if (row.needs.draft) continue;
      std::vector<std::string_view> names = type_names(row);
      names.resize(shown_variables(op).size());
      by_needs[to_string(row.needs)].push_back(fmt::format("{}", fmt::join(names, "/")));
    }
    std::vector<std::string> rows;
    rows.reserve(by_needs.size());
    for (const auto& [needs, types] : by_needs) {
      rows.push_back(fmt::format("**{}** {}", needs, fmt::join(types, ", ")));
    }
    for (const std::string& folded : folded_draft_rows(op)) {
      rows.push_back(folded.empty() ? fmt::format("**1.1, {}**", to_string(op.rows.front().needs))
                                    : fmt::format("**1.1** `{}`", folded));
    }
    std::vector<std::string> ids;
    for (const Rule* rule : op.rules) {
      ids.push_back(fmt::format("`{}`", rule->id));
      own_rules.emplace(rule->id, rule);
    }
    fmt::print("| {} | `{}` | {} | {} | {} |\n", op.name, op.summary,
               fmt::join(shown_variables(op), "/"), fmt::join(rows, "<br>"), fmt::join(ids, " "));
  }

  fmt::print(
      "\n## Composites\n\nThe [builder](builder.md) lowers these to the operators above.\n\n"
      "| Composite | Computes | As in |\n|---|---|---|\n");
  for (const Composite& composite : all_composites()) {
    fmt::print("| `{}` | {} | {} |\n", composite.signature(), composite.summary, composite.home);
  }

  const auto print_rule = [](const Rule* rule) {
    fmt::print("| `{}` | {} | {} |\n", rule->id, rule->kind_name(), rule->text);
  };
  constexpr std::string_view heading = "| Rule | Kind | What must hold |\n|---|---|---|\n";
  fmt::print("\n## The operators' rules\n\n{}", heading);
  for (const auto& entry : own_rules) print_rule(entry.second);
  fmt::print("\n## Rules for every graph\n\n{}", heading);
  std::ranges::for_each(rule::general, print_rule);
}

}  // namespace

Status ops(const OpsArguments& arguments) {
  const std::string& name = arguments.name;
  std::span<const Declaration> chosen = all_operators();
  std::span<const Composite> composites = all_composites();
  if (!name.empty()) {
    // Some names, such as PAD, belong to both an operator and a composite.
    const Composite* composite = find_composite(lower_case(name));
    composites = {composite, composite != nullptr ? 1U : 0U};
    const bool is_only_composite = composite != nullptr && !find_operator(upper_case(name));
    chosen = is_only_composite ? chosen.first(0) : std::span(&operator_named(name), 1);
  }

  if (arguments.json) {
    Json report = json_report(Status::Valid);
    report["operators"] = report["composites"] = Json::array();
    for (const Declaration& op : chosen) report["operators"].push_back(describe_operator(op));
    for (const Composite& each : composites)
      report["composites"].push_back(describe_composite(each));
    report["general_rules"] = rules_json(rule::general);
    print(report);
  } else if (arguments.markdown) {
    print_markdown();
  } else {
    for (const Declaration& op : chosen) {
      name.empty() ? fmt::print("{:24}{}\n", op.name, op.summary) : print_page(op);
    }
    if (!composites.empty())
      fmt::print("{}composites of the builder\n", chosen.empty() ? "" : "\n");
    std::ranges::for_each(composites, print_composite);
  }
  return Status::Valid;
}

}  // namespace assay::cli
