// CUSTOM operators, from C++ or from a shared library.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "ops/custom/custom_operators.h"

namespace assay {

// Runs the library's assay_register_custom_ops(), which <assay/c_api.h> describes. The path is
// never searched for, and the library is never unloaded.
void load_custom_operators(CustomOperators& operators, const std::filesystem::path& library);

// The operators of all these libraries, ready for Options::custom_operators.
std::shared_ptr<CustomOperators> load_custom_operators(
    const std::vector<std::filesystem::path>& libraries);

}  // namespace assay
