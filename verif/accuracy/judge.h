// Holds a result to an accuracy rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor.h"
#include "ops/accuracy.h"

namespace assay {

// What one output of a test must be.
struct Expectation {
  accuracy::Rule rule;
  // The specification bounds single operators. A chain of inexact ones gets a tolerance instead.
  bool is_tolerance = false;
  Tensor reference;  // fp64 for floats, though an exact one may have the result's own type
  Tensor bounds;     // if the rule has them

  // For values whose scales are another output. An implementation may choose other scales, so its
  // values can be judged only together with them.
  struct Scales {
    size_t output;  // its position in the graph
    Tensor reference;
    Tensor result;  // Whoever has the results fills this in.
  };
  std::optional<Scales> scales;
};

struct JudgedElement {
  Shape index;
  double result;
  double reference;
  double allowed;  // error
  double ulp;      // at the reference; 1 for integers

  double error() const;
};

struct Verdict {
  std::string_view rule;  // the kind, such as "ULP"
  bool is_tolerance = false;
  int64_t elements = 0;
  int64_t failing = 0;
  std::optional<JudgedElement> worst;  // furthest beyond, or nearest to, its bound; none if exact
  std::string statistics;              // which test of the errors as a whole failed, if any

  bool is_compliant() const { return failing == 0 && statistics.empty(); }
  std::string text() const;
};

struct ElementFinding {
  bool passes;
  double allowed;  // error
};

// The result has the reference's shape. `each`, if given, gets a finding for every element.
Verdict judge(const Tensor& result, const Expectation& expectation,
              std::vector<ElementFinding>* each = nullptr);

// As reports give it under "judged_by".
inline const char* kind_of_verdict(bool is_tolerance) {
  return is_tolerance ? "tolerance" : "specification";
}

// In words that follow "judged by".
std::string basis_of_verdict(bool is_tolerance, std::string_view mode);

// Such as "DOT_PRODUCT".
std::string_view mode_of(const accuracy::Rule& rule);

}  // namespace assay
