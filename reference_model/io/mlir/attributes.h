// Operators' attributes, between MLIR's spellings and the name-to-value map. The schema says which
// an operator has, and of what types.
#pragma once

#include <string>
#include <vector>

#include "core/graph.h"
#include "io/mlir/types.h"

namespace assay::mlir {

// The attributes that name the blocks which an operator runs, in the order of its regions.
std::vector<std::string_view> region_attributes(std::string_view opcode);

// Leaves out the region_attributes(). `input` is the type of the first operand.
AttributeMap read_attribute_map(const Document& document, const Operation& op,
                                std::string_view opcode, DType input);

// Each is `name = value`.
struct WrittenAttributes {
  std::vector<std::string> properties;
  std::vector<std::string> discardable;  // what the dialect cannot say
};
WrittenAttributes write_attribute_map(const Operator& op, const Type& input);

}  // namespace assay::mlir
