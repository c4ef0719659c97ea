// MLIR defines each value before its use.
#pragma once

#include <vector>

#include "core/graph.h"

namespace assay::mlir {

// A file may store an operator before those that it needs. Those that may reach a variable keep
// their order. In a cycle, some operator still comes before one that it needs.
std::vector<const Operator*> in_order_of_use(const Block& block, bool has_variables);

}  // namespace assay::mlir
