// Makes the dynamic dimensions of a graph static.
#pragma once

#include <string>

#include "core/graph.h"

namespace assay {

// Throws if the graph has no such input, or if its declared type does not allow the shape.
void fix_input_shape(Graph& graph, const std::string& name, const Shape& shape);

// Declares every tensor with the shape that follows from the inputs', and replaces each -1 in a
// shape operand. Throws if an input is still dynamic, or the graph is illegal with these shapes.
void resolve_shapes(Graph& graph);

}  // namespace assay
