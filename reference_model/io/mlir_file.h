// Graphs as MLIR text in the TOSA dialect.
#pragma once

#include <string>

#include "core/graph.h"

namespace assay {

// Checks the syntax; whether the graph is legal is for the runtime to say.
Graph parse_mlir(const Bytes& contents, const std::string& file);

// Operators are in the generic form, which changes least between versions of MLIR. Attributes named
// assay.* hold what the dialect has no place for. Throws if the graph is too faulty to be written
// as values that are each defined once before their use.
Bytes serialise_mlir(const Graph& graph);

}  // namespace assay
