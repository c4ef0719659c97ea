// Reads graphs and tensors from files in any format that Assay knows.
#pragma once

#include <string>

#include "core/graph.h"
#include "core/tensor.h"
#include "io/files.h"
#include "io/mlir_file.h"

namespace assay {

// A .tosa file, a JSON graph or MLIR text. Its contents tell which, whatever it is called.
Graph parse_graph(const Bytes& contents, const Path& path);
inline Graph read_graph(const Path& path) { return parse_graph(read_file(path), path); }

// The extension chooses the format: .tosa, .json or .mlir.
void write_graph(OutputFiles& files, const Path& path, const Graph& graph);

// In lower case, such as ".npy".
std::string extension_of(const Path& path);

// A .npy file, a .npz file that holds one array or, if it is named .bin, just the elements: as a
// .npy file or a graph holds them.
// `role` names the tensor in messages, as in `input "x"`.
Tensor read_tensor(const Path& path, const TensorType& wanted, const std::string& role,
                   bool is_unsigned = false);

// The same, with the scales of a block-scaled tensor somewhere other than scale_file(path).
Tensor read_tensor(const Path& path, const Path& scales, const TensorType& wanted,
                   const std::string& role);

}  // namespace assay
