// How far a chain of inexact operators may legally drift. The specification bounds only each
// operator, so the chain is evaluated with every one of them as far off as it may be.
#pragma once

#include "verif/accuracy/oracle.h"
#include "verif/compare/trace.h"

namespace assay {

class LegalDrift {
 public:
  // The arguments must outlive this object.
  LegalDrift(const Specimen& specimen, const std::vector<Golden>& goldens, const Options& options)
      : specimen_(specimen), goldens_(goldens), options_(options) {}

  // Whether `result` is about as near to Assay's own as a legal evaluation that errs all it may.
  bool could_give(size_t output, const Tensor& result);

 private:
  const Specimen& specimen_;
  const std::vector<Golden>& goldens_;
  const Options& options_;
  std::optional<std::vector<std::vector<Tensor>>> drifted_;  // the outputs of each such evaluation
};

}  // namespace assay
