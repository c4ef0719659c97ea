// Lists such as a window's padding, which some operators have as attributes and some as operands.
#pragma once

#include "core/function_ref.h"
#include "ops/declaration.h"

namespace assay {

// The position of the operator's shape operand of that name, if it has one.
inline std::optional<size_t> shape_operand_named(const Declaration& op, std::string_view name) {
  const auto operand = std::ranges::find(op.inputs, name, &Operand::name);
  if (operand == op.inputs.end() || operand->type != "shape") return std::nullopt;
  return operand - op.inputs.begin();
}

// Empty if the operator has no such list.
inline Shape setting_of(const Declaration& op, const AttributeMap& attributes,
                        FunctionRef<const Tensor&(size_t)> input, std::string_view name) {
  if (const auto position = shape_operand_named(op, name)) return input(*position).integers();
  const auto entry = attributes.find(name);
  return entry != attributes.end() ? std::get<Shape>(entry->second) : Shape();
}

}  // namespace assay
