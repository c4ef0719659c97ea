// Tells whether two graphs are the same but for their names.
#pragma once

#include <string>

#include "core/graph.h"

namespace assay {

// 32 hexadecimal digits, the same on every machine and for every file format. It covers operators,
// attributes, types, constants, variables, inner blocks and the order of inputs and outputs. It
// ignores names, locations, the version, and any order of operators that does not matter.
// The graph need not be legal.
std::string structural_hash(const Graph& graph);

}  // namespace assay
