#include "cli/guard.h"

#include <cstdio>

#include "api/failure.h"

namespace assay::cli {

int guarded(const std::function<Status()>& command,
            const std::function<void(const Diagnostic&)>& also) {
  Diagnostic failure;
  try {
    return static_cast<int>(command());
  } catch (const std::exception&) {
    failure = current_failure();
  }
  std::fprintf(stderr, "%s\n", failure.text().c_str());
  if (also) also(failure);
  return static_cast<int>(failure.status);
}

}  // namespace assay::cli
