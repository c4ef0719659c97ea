// Checks a caller's elements, which have not come through a file reader.
#pragma once

#include <string>
#include <string_view>

#include "core/tensor.h"

namespace assay {

// Throws if there are no elements, or if one holds bits that its type does not have: an int4 of 9,
// say. `role` names the tensor in messages.
void check_elements(const Tensor& tensor, const std::string& role);

// Such as `input "x"`.
std::string role_of(std::string_view kind, const std::string& name);

}  // namespace assay
