// Checks each piece of a graph as it is added. The runtime's own analysis does the work, on a graph
// of just that piece, so the builder has no rules of its own and gives the usual diagnostics.
#pragma once

#include "builder/working_graph.h"

namespace assay {

// Gives the step's outputs their shapes and, if they are shapes themselves, their values.
void infer_outputs(WorkingGraph& work, const WorkingGraph::Step& step);

// For an input or a variable.
void check_declaration(const WorkingGraph& work, const TensorDeclaration& tensor);

}  // namespace assay
