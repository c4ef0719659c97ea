// Adds a TOSA operator from the arguments of a call. Everything comes from the operator's
// declaration: defaults and conversions go by the names of operands and attributes.
#pragma once

#include "builder/builder.h"
#include "ops/declaration.h"

namespace assay {

// The names of its operands, then its attributes, then whatever states its results.
std::vector<std::string_view> parameters_of(const Declaration& op);

Symbols call_operator(Builder& builder, const Declaration& op, const Arguments& positional,
                      const NamedArguments& named);

}  // namespace assay
