// assay ops. Everything that it prints comes from the declarations that evaluation uses.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/commands/commands.h"
#include "cli/json.h"
#include "ops/general_rules.h"
#include "ops/registry.h"

namespace assay::cli {
namespace {

std::string note_on(const Operand& operand) {
  std::vector<std::string> notes;
  if (operand.kind == Operand::Constant) notes.emplace_back("compile-time constant");
  if (operand.kind == Operand::List) notes.emplace_back("list");
  if (operand.min_rank > 0) notes.push_back(fmt::format("rank {} or more", operand.min_rank));
  return fmt::format("{}", fmt::join(notes, ", "));
}

std::vector<std::string_view> type_names(const TypeRow& row) {
  std::vector<std::string_view> names;
  names.reserve(row.types.size());
  for (const DType dtype : row.types) names.push_back(name_of(dtype));
  return names;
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
                    {"list", operand.kind == Operand::List}});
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

void print_page(const Declaration& op) {
  const auto print_operands = [](std::string_view title, const std::vector<Operand>& operands) {
    if (!operands.empty()) fmt::print("\n{}\n", title);
    for (const Operand& operand : operands) {
      const std::string note = note_on(operand);
      fmt::print("  {:16} {:9} {}{}{}\n", operand.name, operand.type, operand.shape,
                 note.empty() ? "" : "  ", note);
    }
  };
  fmt::print("{}: {}\n", op.name, op.summary);
  print_operands("inputs", op.inputs);
  print_operands("outputs", op.outputs);
  if (!op.attributes().empty()) fmt::print("\nattributes\n");
  for (const auto& [name, type] : op.attributes()) fmt::print("  {:16} {}\n", name, type);
  fmt::print("\ntypes\n  {:9}needs\n", fmt::join(op.type_variables, ""));
  for (const TypeRow& row : op.rows) {
    fmt::print("  {:9}{}{}\n", fmt::join(type_names(row), ""), to_string(row.needs),
               row.needs.since_minor() > 0 ? " (1.1 draft)" : "");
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
      "| Operator | Computes | Type variables | Type rows | Rules |\n|---|---|---|---|---|\n");
  std::map<std::string_view, const Rule*> own_rules;
  for (const Declaration& op : all_operators()) {
    std::map<std::string, std::vector<std::string>> by_needs;
    for (const TypeRow& row : op.rows) {
      by_needs[to_string(row.needs)].push_back(fmt::format("{}", fmt::join(type_names(row), "/")));
    }
    std::vector<std::string> rows;
    rows.reserve(by_needs.size());
    for (const auto& [needs, types] : by_needs) {
      rows.push_back(fmt::format("**{}** {}", needs, fmt::join(types, ", ")));
    }
    std::vector<std::string> ids;
    for (const Rule* rule : op.rules) {
      ids.push_back(fmt::format("`{}`", rule->id));
      own_rules.emplace(rule->id, rule);
    }
    fmt::print("| {} | `{}` | {} | {} | {} |\n", op.name, op.summary,
               fmt::join(op.type_variables, "/"), fmt::join(rows, "<br>"), fmt::join(ids, " "));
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
  if (!name.empty()) chosen = {&operator_named(name), 1};

  if (arguments.json) {
    Json report = json_report(Status::Valid);
    for (const Declaration& op : chosen) report["operators"].push_back(describe_operator(op));
    report["general_rules"] = rules_json(rule::general);
    print(report);
  } else if (arguments.markdown) {
    print_markdown();
  } else if (!name.empty()) {
    print_page(chosen.front());
  } else {
    for (const Declaration& op : chosen) fmt::print("{:24}{}\n", op.name, op.summary);
  }
  return Status::Valid;
}

}  // namespace assay::cli
