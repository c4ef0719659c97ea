#include "cli/verification/commands.h"

namespace assay::cli {

void add_verification_commands(CommandLine& /*line*/) {}

}  // namespace assay::cli
