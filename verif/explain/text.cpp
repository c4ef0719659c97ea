// An explanation, laid out for reading.
#include <fmt/format.h>

#include <algorithm>

#include "verif/explain/explain.h"
#include "verif/report/words.h"

namespace assay {
namespace {

// Of a long run of terms, this many stay at each end.
constexpr size_t terms_at_each_end = 16;

using Row = std::vector<std::string>;

// Each column is as wide as its widest cell. A row of one cell does not count.
std::string in_columns(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line += fmt::format("  {:{}}", row[i], i + 1 < row.size() ? widths[i] : 0);
    text += printable(line) + "\n";
  }
  return text;
}

Row operand_row(const ExplainedOperand& operand) {
  std::vector<std::string> values(operand.values.size());
  std::ranges::transform(operand.values, values.begin(),
                         [](const Number& n) { return to_string(n); });
  std::string text =
      fmt::format("\"{}\"{}", operand.tensor, operand.index ? to_string(*operand.index) : "");
  if (!values.empty()) text += fmt::format(" = {}", fmt::join(values, ", "));
  return {operand.role, to_string(operand.type), text};
}

std::vector<Row> step_rows(const Explanation& explanation, bool every_term) {
  const auto terms = static_cast<size_t>(std::ranges::count_if(
      explanation.steps, [](const ExplainedStep& step) { return step.total.has_value(); }));
  const size_t hidden =
      every_term || terms <= 4 * terms_at_each_end ? 0 : terms - 2 * terms_at_each_end;
  std::vector<Row> rows;
  size_t seen = 0;
  for (const ExplainedStep& step : explanation.steps) {
    if (step.total && ++seen > terms_at_each_end && seen <= terms_at_each_end + hidden) {
      if (seen == terms_at_each_end + 1) rows.push_back({fmt::format("... {} more terms", hidden)});
      continue;
    }
    rows.push_back({step.name, step.expression, "= " + to_string(step.value)});
    if (step.total) rows.back().push_back("so far " + to_string(*step.total));
    if (step.total && seen == terms && explanation.terms_left_out > 0)
      rows.push_back({fmt::format("... {} more terms", explanation.terms_left_out)});
  }
  return rows;
}

}  // namespace

std::string Explanation::text(bool every_term) const {
  std::string text =
      printable(fmt::format("\"{}\"{} = {}, in {}", element.tensor, to_string(element.index),
                            to_string(value), to_string(type))) +
      "\n";
  text += printable(op ? fmt::format("{}: {}", in_words(*op), summary) : summary) + "\n";
  std::vector<std::string> settings;
  settings.reserve(attributes.size());
  for (const auto& [name, setting] : attributes)
    settings.push_back(fmt::format("{} = {}", name, setting));
  if (!settings.empty()) text += in_columns({{fmt::format("{}", fmt::join(settings, ", "))}});
  std::vector<Row> rows(operands.size());
  std::ranges::transform(operands, rows.begin(), operand_row);
  if (!rows.empty()) text += "\nOperands\n" + in_columns(rows);
  if (!steps.empty()) text += "\nSteps\n" + in_columns(step_rows(*this, every_term));
  return text;
}

}  // namespace assay
