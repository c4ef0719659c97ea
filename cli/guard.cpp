#include "cli/guard.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "api/failure.h"

namespace assay::cli {

int guarded(const std::function<Status()>& command,
            const std::function<void(const Diagnostic&)>& also) {
  Diagnostic failure;
  try {
    const Status status = command();
    if (std::fflush(stdout) != 0) {
      throw unusable("", "cannot write to standard output: {}", std::strerror(errno));
    }
    return static_cast<int>(status);
  } catch (const std::exception&) {
    failure = current_failure();
  }
  std::fprintf(stderr, "%s\n", failure.text().c_str());
  if (also) also(failure);
  return static_cast<int>(failure.status);
}

}  // namespace assay::cli
