#include "kernels/checks.h"

#include <stdexcept>

namespace assay {

void Witness::record(const Rule& rule, fmt::string_view expression, fmt::format_args values) {
  if (passed()) {
    failure_ = Diagnostic::of(rule, fmt::vformat(expression, values));
    first_failed_ = element_;
  } else if (element_ != last_failed_) {
    ++failure_.more_elements;
  }
  last_failed_ = element_;
}

void Witness::report(const Shape& output) {
  if (passed()) throw std::logic_error("a failed check could not be reproduced");
  failure_.element = index_of(output, first_failed_);
  throw Error(std::move(failure_));
}

}  // namespace assay
