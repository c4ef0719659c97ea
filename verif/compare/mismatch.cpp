#include "verif/compare/mismatch.h"

#include <algorithm>
#include <cmath>

#include "numeric/formats.h"
#include "verif/compare/drift.h"
#include "verif/suite/flushed_inputs.h"

namespace assay {
namespace {

// Calls `visit` with a function from an offset to the element there, in either tensor.
void with_numbers(const Tensor& a, const Tensor& b, const auto& visit) {
  if (!has_format(a.dtype())) {
    return visit([&](int64_t i) { return std::pair{a.number(i), b.number(i)}; });
  }
  visit_format(a.dtype(), [&]<class T>(T) {
    visit([x = a.data<Storage<T>>(), y = b.data<Storage<T>>()](int64_t i) {
      return std::pair{static_cast<double>(T::load(x[i])), static_cast<double>(T::load(y[i]))};
    });
  });
}

}  // namespace

std::vector<ElementFinding> Mismatch::findings() const {
  std::vector<ElementFinding> each;
  judge(actual, expectation, &each);
  return each;
}

std::optional<Mismatch> find_mismatch(const Specimen& specimen, std::span<const Tensor> outputs,
                                      const Options& options) {
  Oracle oracle(specimen.graph, options);
  if (same_values(outputs, oracle.session().run(specimen.inputs))) return std::nullopt;

  const std::vector<Golden> goldens = oracle.goldens(specimen.inputs);
  FlushedInputs flushed(specimen.graph, specimen.inputs, options);
  LegalDrift drift(specimen, goldens, options);
  std::optional<Mismatch> doubtful;
  for (size_t i = 0; i < outputs.size(); ++i) {
    auto [expected, expectation] = goldens[i];
    if (expectation.scales) expectation.scales->result = outputs[expectation.scales->output];
    if (!expectation.scales && same_values(outputs[i], expected)) continue;
    const Verdict verdict = judge(outputs[i], expectation);
    if (verdict.is_compliant() || flushed.excuse(i, outputs[i], expectation)) continue;
    Mismatch mismatch{specimen.graph.entry().outputs[i],
                      outputs[i],
                      expected,
                      expectation,
                      verdict,
                      expectation.is_tolerance && drift.could_give(i, outputs[i])};
    if (!mismatch.may_be_drift) return mismatch;
    if (!doubtful) doubtful = std::move(mismatch);
  }
  return doubtful;
}

bool same_values(const Tensor& a, const Tensor& b) {
  if (a.bytes() == b.bytes()) return true;
  if (!info(a.dtype()).is_float) return false;
  for (int64_t i = 0, size = a.size(); i < size; ++i) {
    const double x = a.number(i);
    const double y = b.number(i);
    if (std::isnan(x) ? !std::isnan(y) : x != y || std::signbit(x) != std::signbit(y)) return false;
  }
  return true;
}

bool same_values(std::span<const Tensor> a, std::span<const Tensor> b) {
  return std::ranges::equal(a, b,
                            [](const Tensor& x, const Tensor& y) { return same_values(x, y); });
}

std::vector<double> numbers_of(const Tensor& tensor) {
  std::vector<double> numbers(tensor.size());
  with_numbers(tensor, tensor, [&](const auto& at) {
    for (int64_t i = 0; i < std::ssize(numbers); ++i) numbers[i] = at(i).first;
  });
  return numbers;
}

Distance Distance::between(const Tensor& actual, const Tensor& reference) {
  Distance distance;
  if (actual.bytes() == reference.bytes()) return distance;
  with_numbers(actual, reference, [&](const auto& at) {
    for (int64_t i = 0, size = actual.size(); i < size; ++i) {
      const auto [x, y] = at(i);
      if (std::isfinite(y)) distance.magnitude = std::max(distance.magnitude, std::abs(y));
      if (x == y || (std::isnan(x) && std::isnan(y))) continue;
      ++distance.differing;
      distance.largest = std::max(distance.largest, std::isnan(x - y) ? HUGE_VAL : std::abs(x - y));
    }
  });
  return distance;
}

}  // namespace assay
