// The commands that judge other implementations.
#pragma once

#include "cli/options.h"

namespace assay::cli {

void add_verification_commands(CommandLine& line);

}  // namespace assay::cli
