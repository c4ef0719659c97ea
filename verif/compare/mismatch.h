// Judges a vendor's outputs for a specimen, and tells legal drift from a fault.
#pragma once

#include <optional>

#include "verif/accuracy/judge.h"
#include "verif/compare/trace.h"

namespace assay {

// An output that breaks its rule.
struct Mismatch {
  std::string tensor;
  Tensor actual;
  Tensor expected;  // Assay's result
  Expectation expectation;
  Verdict verdict;
  // It is beyond the tolerance for a chain of inexact operators, but the errors that the
  // specification allows each of them could add up to it. So it proves nothing.
  bool may_be_drift = false;

  // For each element.
  std::vector<ElementFinding> findings() const;
};

// The first output that is wrong, or else the first that may be drift.
std::optional<Mismatch> find_mismatch(const Specimen& specimen, std::span<const Tensor> outputs,
                                      const Options& options);

// Whether two tensors of one type have the same bits, taking every NaN as the same.
bool same_values(const Tensor& a, const Tensor& b);
bool same_values(std::span<const Tensor> a, std::span<const Tensor> b);

// The elements as plain doubles.
std::vector<double> numbers_of(const Tensor& tensor);

// How far a tensor is from the reference's, whether legally or not.
struct Distance {
  int64_t differing = 0;
  double largest = 0;    // of the differences; infinite if a NaN or an infinity differs
  double magnitude = 0;  // the reference's largest finite one

  static Distance between(const Tensor& actual, const Tensor& reference);
};

}  // namespace assay
