// The tensors that pass between a caller and a graph, which no file reader has checked.
#pragma once

#include <string>
#include <string_view>

#include "core/graph.h"
#include "core/tensor.h"

namespace assay {

// Throws if there are no elements, or if one holds bits that its type does not have: an int4 of 9,
// say. `role` names the tensor in messages.
void check_elements(const Tensor& tensor, const std::string& role);

// A name without a declaration gets an unknown type; validation reports it.
std::vector<TensorDeclaration> declarations_of(const Block& block,
                                               const std::vector<std::string>& names);

// Such as `input "x"`.
std::string role_of(std::string_view kind, const std::string& name);

}  // namespace assay
