#include "verif/compare/ledger.h"

#include <algorithm>

namespace assay {

Ledger::Ledger(const Trace& trace) : trace_(trace) {
  result_.model = trace.specimen().graph.file;
  for (const size_t step : trace.steps())
    result_.network.push_back(
        {trace.label(step), trace.values()[trace.op(step).outputs[0]].size()});
}

size_t Ledger::station(size_t step) const {
  return std::ranges::lower_bound(trace_.steps(), step) - trace_.steps().begin();
}

bool Ledger::has_faulty(const Steps& steps) const {
  return std::ranges::any_of(steps, [&](size_t step) { return standing(step) == Station::Faulty; });
}

void Ledger::measure(const Values& seen) {
  for (const size_t step : trace_.steps()) {
    const ValueId id = trace_.op(step).outputs[0];
    if (!seen[id].has_data()) continue;
    const Distance distance = Distance::between(seen[id], trace_.values()[id]);
    // Work on weights is not on the way from the inputs, so it would only clutter the plot.
    if (distance.differing > 0 || !trace_.is_fixed(id))
      result_.network[station(step)].distance = distance;
  }
}

void Ledger::note(std::string text) {
  if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(std::move(text));
}

void Ledger::clear(const Steps& steps) {
  for (const size_t step : steps) {
    if (standing(step) != Station::Faulty)
      result_.network[station(step)].standing = Station::Compliant;
  }
}

void Ledger::suspect(size_t step) { result_.network[station(step)].standing = Station::Suspected; }

void Ledger::convict(Suspect suspect) {
  Finding finding{.specimen = std::move(suspect.specimen), .failure = std::move(suspect.failure)};
  const std::optional<Mismatch>& mismatch = finding.failure.mismatch;
  bool is_placed = false;
  for (const size_t step : suspect.steps) {
    finding.group.push_back(trace_.label(step));
    if (is_placed) continue;
    finding.where = finding.group.back();
    finding.station = station(step);
    is_placed = mismatch && std::ranges::count(trace_.source(step).outputs, mismatch->tensor) > 0;
  }
  finding.tensor = mismatch ? mismatch->tensor : finding.where.name;
  if (!suspect.steps.empty()) result_.network[finding.station].standing = Station::Faulty;
  result_.findings.push_back(std::move(finding));
}

void Ledger::convict_inside(size_t step, const std::string& block, std::vector<Finding> findings) {
  std::erase_if(result_.findings, [&](const Finding& finding) {
    return finding.station == station(step) && finding.where.block.empty();
  });
  result_.network[station(step)].standing = Station::Faulty;
  for (Finding& finding : findings) {
    finding.station = station(step);
    if (finding.where.block.empty()) finding.where.block = block;
    for (OperatorLabel& label : finding.group) label.block = finding.where.block;
    result_.findings.push_back(std::move(finding));
  }
}

Comparison Ledger::close(bool all) && {
  std::ranges::stable_sort(result_.findings, {}, &Finding::station);
  if (!all && result_.findings.size() > 1) result_.findings.resize(1);
  result_.lists_all = all;
  return std::move(result_);
}

}  // namespace assay
