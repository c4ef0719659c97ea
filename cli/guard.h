// The one place where failures become messages and exit codes.
#pragma once

#include <functional>

#include "core/diagnostic.h"

namespace assay::cli {

// Runs `command` and gives the exit code. A failure is printed, and passed to `also` if that is
// set.
int guarded(const std::function<Status()>& command,
            const std::function<void(const Diagnostic&)>& also = nullptr);

}  // namespace assay::cli
