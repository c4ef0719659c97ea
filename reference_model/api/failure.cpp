#include "api/failure.h"

#include <new>
#include <system_error>

namespace assay {

Diagnostic current_failure() {
  try {
    throw;
  } catch (const Error& error) {
    return error.diagnostic();
  } catch (const std::bad_alloc&) {
    return {.status = Status::Unsupported, .message = "there is not enough memory"};
  } catch (const std::system_error& error) {
    return {.status = Status::Unusable, .message = error.what()};
  } catch (const std::exception& error) {
    return {.status = Status::Unsupported,
            .message = std::string("Assay has a bug: ") + error.what()};
  }
}

}  // namespace assay
