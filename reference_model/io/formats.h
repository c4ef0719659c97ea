// Reads graphs and tensors from files in any format that Assay knows.
#pragma once

#include <string>

#include "core/graph.h"
#include "core/tensor.h"
#include "io/files.h"

namespace assay {

Graph read_graph(const Path& path);

// A .npy file or, if it is named .bin, just the elements: as a .npy file or a graph holds them.
// `role` names the tensor in messages, as in `input "x"`.
Tensor read_tensor(const Path& path, const TensorType& wanted, const std::string& role);

}  // namespace assay
