#include "ops/site.h"

#include <algorithm>

namespace assay {

bool Site::level_check(int64_t value, int64_t Level::*limit, const Rule& rule,
                       std::string_view what) {
  if (value > level_8k.*limit) fits_8k = false;
  return require(value <= level_.*limit, rule, "{} is {}, and level {} allows {}", what, value,
                 level_.name, level_.*limit);
}

void Site::expect_output(const Shape& shape, const Rule& rule, size_t i) {
  Tensor& declared = *outputs[i];
  if (!declared.type().admits(shape)) {
    violate(rule, fmt::format("the output is {}, but should have shape {}",
                              to_string(declared.type()), to_string(shape)));
  } else if (!declared.type().is_static()) {
    declared = declared.reshaped(shape);
  }
}

void Site::violate(const Rule& rule, std::string detail) {
  violations.push_back(Diagnostic::of(rule, std::move(detail)));
}

bool Site::is_illegal() const {
  return std::ranges::any_of(violations, [](const Diagnostic& violation) {
    return violation.status != Status::Unpredictable;
  });
}

}  // namespace assay
