// TOSA allows only tensors as a graph's inputs and outputs, but Arm's module takes shapes too.
#pragma once

#include <span>
#include <vector>

#include "assay/model.h"

namespace assay {

bool has_shape_ports(const Graph& graph);

// Runs such a graph with its shape inputs as constants. There is a tensor for each input.
std::vector<Tensor> run_with_shape_ports(Graph graph, std::span<const Tensor> inputs,
                                         const Options& options);

}  // namespace assay
