// Turns the arguments of a call into the attributes of an operator.
#pragma once

#include "builder/row_choice.h"

namespace assay {

// `arguments` has one for each of `descriptions`. `operands` are the finished ones.
AttributeMap attributes_from(std::span<const AttributeDescription> descriptions,
                             std::span<const Argument> arguments, const TypeChoice& types,
                             const Symbols& operands);

// For an attribute or a shape operand. `form` is such as "int32[4]" or "[2]". If it states a
// length, one number stands for all the entries, and some names have a default.
Ints list_from(const Argument& argument, std::string_view name, std::string_view form);

}  // namespace assay
