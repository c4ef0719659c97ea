// What a module says apart from its operators: which function to run, what its inputs and outputs
// are called, its variables and its version.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/graph.h"
#include "io/mlir/constants.h"

namespace assay::mlir {

// An input or output of the function.
struct Port {
  std::string name;
  std::vector<std::string> aliases;
  std::string_view type;     // empty if the text does not repeat it here
  bool is_constant = false;  // Test suites leave a constant empty and feed it as an input.
};

struct Variable {
  TensorDeclaration tensor;
  bool has_operator = false;  // Its .tosa file also declared it with VARIABLE.
};

struct Module {
  const Operation* function = nullptr;  // with a region that ends in a terminator
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, Variable> variables;  // by symbol
  Version version = newest_version;
  uint64_t compatibility_features = 0;
};

Module read_module(const Document& document, ConstantReader& constants);

// The strings in an attribute's list. An attribute that is absent has none.
std::vector<std::string> strings_of(const Document& document, const Attribute* list);

// These throw if there is none.
const Attribute& required(const Document& document, const Operation& op, std::string_view name);
const Operation& terminator_of(const Document& document, const Operation& op, const Region& region);

}  // namespace assay::mlir
