// Loads the graph that a command line names.
#pragma once

#include "cli/commands/commands.h"
#include "core/graph.h"
#include "verif/descriptor/descriptor.h"

namespace assay::cli {

// The inputs that --shape names get those shapes, and --tosa-version replaces the version.
Graph load_graph(const Descriptor& descriptor, const ModelArguments& arguments);

}  // namespace assay::cli
