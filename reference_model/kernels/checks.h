// REQUIRE inside a loop. A definition calls `check.require(...)`, and runs first with a Screen,
// which costs almost nothing. Only if that fails does it run again with a Witness, to explain.
#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "core/diagnostic.h"
#include "core/shape.h"

namespace assay {

class Screen {
 public:
  template <class... Values>
  void require(bool holds, const Rule& /*rule*/, fmt::format_string<Values...> /*expression*/,
               Values... /*values*/) {
    failed_ |= static_cast<unsigned>(!holds);
  }

  bool passed() const { return failed_ == 0; }

 private:
  unsigned failed_ = 0;  // A bool would stop the vectoriser.
};

class Witness {
 public:
  // Call before computing each output element, in ascending order.
  void turn_to(int64_t element) { element_ = element; }

  // `expression` shows how the element is computed from the values that break the rule.
  template <class... Values>
  void require(bool holds, const Rule& rule, fmt::format_string<Values...> expression,
               Values... values) {
    if (!holds) record(rule, expression, fmt::make_format_args(values...));
  }

  bool passed() const { return first_failed_ < 0; }

  // Throws the first failure, with a count of the other elements that failed.
  [[noreturn]] void report(const Shape& output);

 private:
  void record(const Rule& rule, fmt::string_view expression, fmt::format_args values);

  Diagnostic failure_;
  int64_t element_ = 0;
  int64_t first_failed_ = -1;
  int64_t last_failed_ = -1;
};

}  // namespace assay
