#include "verif/accuracy/oracle.h"

#include <algorithm>
#include <cmath>

#include "numeric/precision.h"

namespace assay {
namespace {

// How many inexact operators lie on the way to a tensor. Only the last may be, for a rule to apply.
enum class Lineage : uint8_t { Exact, LastInexact, Inexact };

std::vector<Lineage> lineage_of_outputs(Session& session) {
  const Analysis& analysis = session.analysis();
  const CheckedBlock& entry = analysis.blocks.front();
  bool inner_blocks_are_exact = true;
  for (const CheckedBlock& block : analysis.blocks) {
    for (const CheckedOperator& op : block.operators) {
      if (!block.is_entry && op.node)
        inner_blocks_are_exact &= is_exact(block, op, session.context());
    }
  }

  std::vector<Lineage> lineage(entry.values.size(), Lineage::Exact);
  bool variables_are_exact = true;
  for (const CheckedOperator& op : entry.operators) {
    bool from_exact =
        std::ranges::all_of(op.inputs, [&](ValueId id) { return lineage[id] == Lineage::Exact; });
    const Role role = op.declaration->role;
    if (role == Role::ControlFlow) from_exact &= inner_blocks_are_exact;
    if (role == Role::ControlFlow || role == Role::Variable) {
      from_exact &= variables_are_exact;
      variables_are_exact = from_exact || session.variables().names().empty();
    }
    const Lineage own =
        is_exact(entry, op, session.context()) ? Lineage::Exact : Lineage::LastInexact;
    for (const ValueId id : op.outputs) lineage[id] = from_exact ? own : Lineage::Inexact;
  }

  std::vector<Lineage> outputs;
  outputs.reserve(entry.outputs.size());
  for (const ValueId id : entry.outputs) outputs.push_back(lineage[id]);
  return outputs;
}

// Assay's own distance from the fp64 result shows how much rounding this network amplifies.
Expectation float_tolerance(const Tensor& own, const Tensor& precise) {
  Tensor reference = precise.converted(DType::Fp64).clone();
  const Tensor values = own.converted(DType::Fp64);
  double largest = 0;
  double error = 0;
  for (int64_t i = 0, size = own.size(); i < size; ++i) {
    double& exact = reference.data<double>()[i];
    const double value = values.data<double>()[i];
    if (!std::isfinite(value) || !std::isfinite(exact)) {
      exact = value;  // The narrow type overflowed where fp64 did not.
      continue;
    }
    largest = std::max({largest, std::abs(exact), std::abs(value)});
    error = std::max(error, std::abs(value - exact));
  }
  double scale = largest > 0 ? tolerance_in_own_errors * error / largest : 0;
  if (is_block_scaled(own.dtype())) {
    // Such a result is judged by the numbers that it stands for, each perhaps a step of its type
    // off.
    const Precision p = Precision::of(own.dtype());
    scale = std::max(scale, 4 * p.ulp(p.normal_max) / p.normal_max);
    Tensor ones = precise.scales().clone();
    std::fill_n(ones.data<double>(), ones.size(), 1);
    reference = Tensor::with_scales(reference, ones);
  }
  return {accuracy::RelativeToLargest{largest, scale, tolerance_in_ulps}, true, reference};
}

// An integer may be Assay's, the one that fp64 leads to, or any between them.
Expectation integer_tolerance(const Tensor& own, const Expectation& precise) {
  const auto* range = std::get_if<accuracy::Range>(&precise.rule);
  Expectation result{range != nullptr ? *range : accuracy::Range{}, true, own.clone(), own.clone()};
  const bool is_unsigned = range != nullptr && range->is_unsigned;
  const int64_t mask = is_unsigned ? (int64_t{1} << info(own.dtype()).bits) - 1 : -1;
  const Tensor& upper = range != nullptr ? precise.bounds : precise.reference;
  for (int64_t i = 0, size = own.size(); i < size; ++i) {
    const int64_t value = own.integer(i) & mask;
    result.reference.set_integer(i, std::min(value, precise.reference.integer(i) & mask));
    result.bounds.set_integer(i, std::max(value, upper.integer(i) & mask));
  }
  return result;
}

}  // namespace

std::vector<Golden> Oracle::goldens(std::span<const Tensor> inputs) {
  session_.variables().restore(initial_);
  std::vector<Golden> goldens;
  for (const Tensor& value : session_.run(inputs)) goldens.push_back({value, {.reference = value}});
  const std::vector<Lineage> lineage = lineage_of_outputs(session_);
  if (std::ranges::count(lineage, Lineage::Exact) == std::ssize(lineage)) return goldens;

  const std::vector<Expectation> precise =
      PreciseSession(session_.graph(), options_)
          .run(inputs, std::ranges::count(lineage, Lineage::LastInexact) > 0);
  for (size_t i = 0; i < goldens.size(); ++i) {
    const Tensor& own = goldens[i].value;
    if (lineage[i] == Lineage::LastInexact) goldens[i].expectation = precise[i];
    if (lineage[i] != Lineage::Inexact) continue;
    goldens[i].expectation = info(own.dtype()).is_float ? float_tolerance(own, precise[i].reference)
                                                        : integer_tolerance(own, precise[i]);
  }
  return goldens;
}

}  // namespace assay
