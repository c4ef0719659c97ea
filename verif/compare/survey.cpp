#include "verif/compare/survey.h"

#include <algorithm>
#include <array>

namespace assay {
namespace {

// The graph is cut into bands this many operators deep, at each offset in turn. So any chain that
// is no longer ends a band in one of the runs, where nothing after it can hide its error.
constexpr size_t band_depth = 5;
constexpr std::array<size_t, band_depth> band_offsets{0, 2, 4, 1, 3};

std::optional<Suspect> judge_steps(const Trace& trace, Steps steps, const Values& fed,
                                   const Values& seen) {
  ValueIds ids = trace.results(steps.back());
  std::erase_if(ids, [&](ValueId id) { return !seen[id].has_data(); });
  std::vector<Tensor> outputs;
  for (const ValueId id : ids) outputs.push_back(seen[id]);
  Specimen specimen = cut(trace, steps, ids, fed);
  std::optional<Mismatch> mismatch;
  try {
    mismatch = find_mismatch(specimen, outputs, trace.options());
  } catch (const Error& error) {
    // An earlier fault gave values that break a REQUIRE, and then any result is allowed.
    const Status status = error.diagnostic().status;
    if (status != Status::Unpredictable && status != Status::Illegal) throw;
  }
  if (!mismatch) return std::nullopt;
  return Suspect{std::move(steps), std::move(specimen),
                 Failure::of(*std::move(mismatch), std::move(outputs))};
}

bool agree(const ValueIds& ids, const Values& seen, const Values& other) {
  return std::ranges::all_of(ids, [&](ValueId id) {
    return !seen[id].has_data() || (other[id].has_data() && same_values(seen[id], other[id]));
  });
}

}  // namespace

Values placed(const Trace& trace, const ValueIds& ids, std::span<const Tensor> outputs) {
  Values values(trace.values().size());
  for (size_t i = 0; i < ids.size(); ++i) values[ids[i]] = outputs[i];
  return values;
}

std::optional<Suspect> survey_step(const Trace& trace, size_t step, const Values& seen,
                                   const Values& trusted) {
  ValueIds ends = trace.results(step);
  if (std::ranges::none_of(ends, [&](ValueId id) { return seen[id].has_data(); }))
    return std::nullopt;
  Steps steps = cone(trace, step, [&](ValueId id) { return seen[id].has_data(); });
  for (const size_t each : steps)
    std::ranges::copy(trace.op(each).inputs, std::back_inserter(ends));
  if (agree(ends, seen, trusted)) return std::nullopt;
  return judge_steps(trace, std::move(steps), seen, seen);
}

std::optional<Suspect> judge_alone(const Trace& trace, size_t step, const Values& seen) {
  if (agree(trace.results(step), seen, trace.values())) return std::nullopt;
  return judge_steps(trace, {step}, trace.values(), seen);
}

std::vector<ValueIds> sparse_exposures(const Trace& trace) {
  // Counted from the end, so that an operator lies next to its nearest reader, as fusion needs.
  std::vector<size_t> depth(trace.block().operators.size());
  for (auto step = trace.steps().rbegin(); step != trace.steps().rend(); ++step) {
    for (const ValueId id : trace.results(*step)) {
      for (const size_t reader : trace.readers(id))
        depth[*step] = std::max(depth[*step], depth[reader] + 1);
    }
  }

  const ValueIds everything = all_results(trace, trace.steps());
  const ValueIds ends = leaving(trace, trace.steps());
  std::vector<ValueIds> exposures;
  for (const size_t offset : band_offsets) {
    const auto band = [&](size_t step) { return (depth[step] + offset) / band_depth; };
    ValueIds ids = everything;
    std::erase_if(ids, [&](ValueId id) {
      const auto is_beside = [&](size_t reader) { return band(reader) == band(*trace.writer(id)); };
      return std::ranges::count(ends, id) == 0 &&
             (trace.is_fixed(id) || std::ranges::all_of(trace.readers(id), is_beside));
    });
    if (ids != ends && ids != everything && std::ranges::count(exposures, ids) == 0)
      exposures.push_back(std::move(ids));
  }
  return exposures;
}

}  // namespace assay
