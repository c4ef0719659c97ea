// The legal tests of a generated suite, as graphs and inputs.
#pragma once

#include <map>

#include "verif/compare/trace.h"

namespace assay::testing {

// By name. The suite of each version is made once.
const std::map<std::string, Specimen>& generated_specimens(const Version& version = {});

inline const Options one_thread{.threads = 1};

}  // namespace assay::testing
