// Graphs as .tosa files: FlatBuffers in the layout of schema/tosa.fbs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/graph.h"
#include "io/files.h"

namespace assay {

// Stands between each list of constant bytes in the file and its place in the graph.
using ConstantFilter = std::function<Bytes(const Bytes&)>;

// Verifies the file's structure; whether the graph is legal is for the runtime to say. Constants
// stay where they are in `contents`.
Graph parse_tosa(const Bytes& contents, const std::string& file, const ConstantFilter& filter = {});

Bytes serialise_tosa(const Graph& graph);

// For filters that leave the constants small.
Bytes serialise_tosa(const Graph& graph, const ConstantFilter& filter);

// The same file in parts. A flatbuffer cannot pass 2 GB, so if the constants take more than
// `most_inside` bytes, the large ones follow it as parts of their own, which are not copied.
std::vector<Bytes> tosa_file_parts(const Graph& graph, size_t most_inside = 1'900'000'000);

}  // namespace assay
