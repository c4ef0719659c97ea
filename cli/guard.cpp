#include "cli/guard.h"

#include <cstdio>
#include <new>
#include <system_error>

namespace assay::cli {

int guarded(const std::function<Status()>& command,
            const std::function<void(const Diagnostic&)>& also) {
  Diagnostic failure;
  try {
    return static_cast<int>(command());
  } catch (const Error& error) {
    failure = error.diagnostic();
  } catch (const std::bad_alloc&) {
    failure = {.status = Status::Unsupported, .message = "there is not enough memory"};
  } catch (const std::system_error& error) {
    failure = {.status = Status::Unusable, .message = error.what()};
  } catch (const std::exception& error) {
    failure = {.status = Status::Unsupported,
               .message = fmt::format("Assay has a bug: {}", error.what())};
  }
  std::fprintf(stderr, "%s\n", failure.text().c_str());
  if (also) also(failure);
  return static_cast<int>(failure.status);
}

}  // namespace assay::cli
