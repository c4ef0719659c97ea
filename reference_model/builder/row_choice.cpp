#include "builder/row_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "builder/literals.h"

namespace assay {
namespace {

using Bindings = std::vector<std::pair<size_t, DType>>;  // by type variable, in operand order

size_t variable_index(const Declaration& op, std::string_view type) {
  return std::ranges::find(op.type_variables, type) - op.type_variables.begin();
}

// The types that the call leaves no choice about.
Bindings bindings_of(const Declaration& op, const std::vector<GivenOperand>& operands,
                     const Argument& acc_type, const Argument& dtype) {
  Bindings bindings;
  const auto bind = [&](std::string_view type, std::optional<DType> fixed) {
    const size_t variable = variable_index(op, type);
    if (fixed && variable < op.type_variables.size()) bindings.emplace_back(variable, *fixed);
  };
  for (const auto& [operand, argument] : operands) bind(operand->type, fixed_type(argument));
  for (const Operand& operand : op.inputs) {
    const bool is_absent = std::ranges::count(operands, &operand, &GivenOperand::operand) == 0;
    if (operand.kind == Operand::Optional && is_absent) bind(operand.type, DType::Unknown);
  }
  if (!acc_type.is_empty()) bind("acc_t", dtype_from(acc_type, "acc_type"));
  if (!dtype.is_empty()) bind(op.outputs.front().type, dtype_from(dtype, "dtype"));
  return bindings;
}

// How well the row suits plain numbers. They would rather have the first operand's type, and
// otherwise their own; floats do not want to be integers.
int64_t suitability(const TypeChoice& choice, const std::vector<GivenOperand>& operands,
                    DType first) {
  int64_t score = 0;
  for (const auto& [operand, argument] : operands) {
    const std::optional<DType> offered = choice[operand->type];
    if (!offered || fixed_type(argument)) continue;
    if (argument.is_empty()) {
      score += offered == first ? 1 : 0;
      continue;
    }
    const DType natural = natural_type(argument);
    if (info(natural).is_float && !info(*offered).is_float) {
      score -= 100;
    } else if (offered == first) {
      score += 4;
    } else if (offered == natural) {
      score += 2;
    }
  }
  return score;
}

std::vector<std::optional<DType>> types_of(const TypeChoice& choice,
                                           const std::vector<Operand>& operands) {
  std::vector<std::optional<DType>> types;
  types.reserve(operands.size());
  for (const Operand& operand : operands) types.push_back(choice[operand.type]);
  return types;
}

// An operator that can make many types of the same operands is a conversion, and must be told.
void require_dtype_of_conversion(const std::vector<TypeChoice>& choices) {
  std::set<std::string_view> results;
  for (const TypeChoice& choice : choices) {
    if (choice.op->outputs.empty()) continue;
    if (const auto dtype = choice[choice.op->outputs.front().type]) results.insert(name_of(*dtype));
  }
  if (results.size() > 2) {
    throw mistake("dtype must choose the result's type: {}", fmt::join(results, ", "));
  }
}

}  // namespace

std::optional<DType> TypeChoice::operator[](std::string_view type) const {
  const size_t variable = variable_index(*op, type);
  return variable < types.size() ? types[variable] : dtype_named(type);
}

std::vector<TypeChoice> choose_types(const Declaration& op, const Version& version,
                                     const std::vector<GivenOperand>& operands,
                                     const Argument& acc_type, const Argument& dtype) {
  const Bindings bindings = bindings_of(op, operands, acc_type, dtype);
  std::vector<TypeChoice> choices;
  TypeChoice nearest{&op, op.rows.front().types};
  int64_t most_matched = 0;
  for (const TypeRow& row : op.rows) {
    const auto mismatch = std::ranges::find_if(
        bindings, [&](const auto& bound) { return row.types[bound.first] != bound.second; });
    if (mismatch == bindings.end() && row.needs.since_minor() <= version.minor) {
      choices.push_back({&op, row.types});
    } else if (mismatch - bindings.begin() > most_matched) {
      most_matched = mismatch - bindings.begin();
      nearest.types = row.types;
    }
  }
  if (choices.empty()) {
    // Where operands disagree, the first decides.
    for (size_t i = bindings.size(); i-- > 0;)
      nearest.types[bindings[i].first] = bindings[i].second;
    return {nearest};
  }

  const DType first = bindings.empty() ? DType::Unknown : bindings.front().second;
  std::vector<int64_t> scores;
  scores.reserve(choices.size());
  for (const TypeChoice& choice : choices) scores.push_back(suitability(choice, operands, first));
  const auto inputs =
      types_of(choices[std::ranges::max_element(scores) - scores.begin()], op.inputs);

  // Of rows that differ only in their accumulators, the widest is the most accurate.
  std::vector<TypeChoice> kept;
  for (const TypeChoice& choice : choices) {
    if (types_of(choice, op.inputs) != inputs) continue;
    const auto same = std::ranges::find_if(kept, [&](const TypeChoice& other) {
      return types_of(other, op.outputs) == types_of(choice, op.outputs);
    });
    if (same == kept.end()) {
      kept.push_back(choice);
    } else if (choice["acc_t"] && info(*choice["acc_t"]).bits > info(*(*same)["acc_t"]).bits) {
      *same = choice;
    }
  }
  require_dtype_of_conversion(kept);
  return kept;
}

}  // namespace assay
