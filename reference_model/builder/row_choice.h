// Picks the type row for a call, which gives types to its plain numbers and to its results.
#pragma once

#include "builder/argument.h"
#include "core/graph.h"
#include "ops/declaration.h"

namespace assay {

struct GivenOperand {
  const Operand* operand;
  Argument argument;  // empty if it takes its default
};

// A type for each of the operator's type variables.
struct TypeChoice {
  const Declaration* op;
  std::vector<DType> types;

  // `type` is as an Operand has it. "any" has none.
  std::optional<DType> operator[](std::string_view type) const;
};

// The best choice first, and then any that differ from it only in their results. If no row fits,
// the nearest choice, whose check then says so.
std::vector<TypeChoice> choose_types(const Declaration& op, const Version& version,
                                     const std::vector<GivenOperand>& operands,
                                     const Argument& acc_type, const Argument& dtype);

}  // namespace assay
