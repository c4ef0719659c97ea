// The legal tests of a generated suite, as graphs and inputs.
#pragma once

#include <map>

#include "verif/compare/trace.h"

namespace assay::testing {

// By name. Each suite is made once. That of the draft has only the operators that are new in it, or
// much changed.
const std::map<std::string, Specimen>& generated_specimens(const Version& version = {});

inline const Options one_thread{.threads = 1};

}  // namespace assay::testing
