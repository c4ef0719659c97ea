// Graphs as the JSON that flatc reads and writes for schema/tosa.fbs.
#pragma once

#include <string>

#include "core/graph.h"

namespace assay {

// Whether it has a graph's "regions", which a test's descriptor does not.
bool is_json_graph(const Bytes& contents);

Graph parse_json_graph(const Bytes& contents, const std::string& file);
Bytes serialise_json(const Graph& graph);

}  // namespace assay
