#include "verif/compare/drift.h"

#include <algorithm>
#include <cmath>

#include "numeric/formats.h"
#include "numeric/precision.h"
#include "ops/registry.h"
#include "verif/compare/cut.h"
#include "verif/compare/mismatch.h"
#include "verif/data/source.h"

namespace assay {
namespace {

// A few evaluations do not find the very worst combination of errors.
constexpr double drift_margin = 2;

enum class Lean : uint8_t { Up, Down, Random };

// Moves each result of an inexact operator to the edge of what its rule allows.
class Erring final : public Observer {
 public:
  Erring(const Version& version, Options options, Lean lean, uint64_t seed)
      : version_(version), options_(std::move(options)), lean_(lean), random_(seed) {}

  bool substitutes(const Operator& op) const override {
    return find_operator(op.op)->role == Role::Compute;
  }

  void substitute(const Operator& op, const Call& call) override {
    const std::vector<Golden> goldens = Oracle(alone(op, call), options_).goldens({});
    for (size_t i = 0; i < goldens.size(); ++i) {
      call.output(i).copy_from(goldens[i].value);
      // Another scale would need other values.
      const DType dtype = call.output(i).dtype();
      if (has_format(dtype) && dtype != DType::Fp8UE8M0)
        err(call.output(i), goldens[i].expectation);
    }
  }

 private:
  Graph alone(Operator op, const Call& call) const {
    Block block{.name = "main", .region = "main"};
    for (size_t i = 0; i < op.inputs.size(); ++i)
      add_constant(block, op.inputs[i] = fmt::format("in{}", i), call.input(i));
    for (size_t i = 0; i < op.outputs.size(); ++i)
      block.tensors.push_back({op.outputs[i] = fmt::format("out{}", i), call.output(i).type()});
    block.outputs = op.outputs;
    block.operators.push_back(std::move(op));
    return {version_, {std::move(block)}};
  }

  bool leans_up() { return lean_ == Lean::Random ? random_.chance() : lean_ == Lean::Up; }

  void err(Tensor& result, const Expectation& expectation) {
    if (std::holds_alternative<accuracy::Exact>(expectation.rule)) return;
    if (!info(result.dtype()).is_float) {
      for (int64_t i = 0, size = result.size(); i < size; ++i)
        result.set_integer(i, (leans_up() ? expectation.bounds : expectation.reference).integer(i));
      return;
    }
    std::vector<ElementFinding> findings;
    judge(result, expectation, &findings);
    const Precision precision = Precision::of(result.dtype());
    for (int64_t i = 0; i < std::ssize(findings); ++i) {
      const double value = result.number(i);
      // Half a unit, as a fused kernel that skips the rounding has, cannot be stored.
      const double error = std::max(findings[i].allowed, value != 0 ? precision.ulp(value) : 0);
      const double moved = leans_up() ? value + error : value - error;
      if (std::abs(moved) <= precision.normal_max) result.set_number(i, moved);
    }
  }

  Version version_;
  Options options_;
  Lean lean_;
  DataSource random_;
};

std::vector<std::vector<Tensor>> drifted_outputs(const Specimen& specimen, const Options& options) {
  std::vector<std::vector<Tensor>> all;
  uint64_t seed = 0;
  for (const Lean lean : {Lean::Up, Lean::Down, Lean::Random, Lean::Random}) {
    Erring erring(specimen.graph.version, options, lean, ++seed);
    try {
      all.push_back(Session(specimen.graph, options, &erring).run(specimen.inputs));
    } catch (const Error&) {
      // These errors break a REQUIRE, so they show nothing.
    }
  }
  return all;
}

}  // namespace

bool LegalDrift::could_give(size_t output, const Tensor& result) {
  if (!drifted_) drifted_ = drifted_outputs(specimen_, options_);
  const std::vector<double> own = numbers_of(goldens_[output].value);
  const auto gap = [&](const std::vector<double>& other, size_t i) {
    const bool same = other[i] == own[i] || (std::isnan(other[i]) && std::isnan(own[i]));
    return same ? 0 : std::abs(other[i] - own[i]);
  };

  double widest = 0;
  int64_t most_moved = 0;
  std::vector<bool> is_unbounded(own.size());
  for (const std::vector<Tensor>& outputs : *drifted_) {
    const std::vector<double> drifted = numbers_of(outputs[output]);
    int64_t moved = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      const double distance = gap(drifted, i);
      moved += distance != 0 ? 1 : 0;
      if (std::isfinite(distance)) widest = std::max(widest, distance);
      if (!std::isfinite(distance)) is_unbounded[i] = true;
    }
    most_moved = std::max(most_moved, moved);
  }

  // Drift moves every float a little, but changes only the few integers that it decides narrowly.
  const std::vector<double> actual = numbers_of(result);
  int64_t moved = 0;
  for (size_t i = 0; i < own.size(); ++i) {
    if (is_unbounded[i] || gap(actual, i) == 0) continue;
    if (!(gap(actual, i) <= drift_margin * widest)) return false;
    ++moved;
  }
  return info(result.dtype()).is_float ||
         static_cast<double>(moved) <= 2 * drift_margin * static_cast<double>(most_moved);
}

}  // namespace assay
