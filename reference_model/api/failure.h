// Describes any exception, for the places that exceptions may not leave.
#pragma once

#include "core/error.h"

namespace assay {

// Call it while handling a std::exception.
Diagnostic current_failure();

}  // namespace assay
