// Where MLIR's TOSA dialect departs from the schema, and what to say about text that is not in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/mlir/syntax.h"

namespace assay::mlir {

enum class Kind : uint8_t {
  Module,
  Function,
  Terminator,
  Constant,
  Variable,
  VariableRead,
  VariableWrite,
  Operator,
  Foreign,
};

// `name` is the operation's, such as "tosa.add".
Kind kind_of(std::string_view name);

// Between "tosa.add" and "ADD". The schema may lack the opcode.
std::string opcode_named(std::string_view name);
std::string operation_named(std::string_view opcode);

// What a foreign operation is, and how to get TOSA instead.
std::string advice_on_foreign(std::string_view name);

// Throws if the operation is written as it was before TOSA 1.0.
void refuse_old_syntax(const Source& source, const Operation& op);

}  // namespace assay::mlir
