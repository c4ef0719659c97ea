#include "assay/check.h"

#include "runtime/target.h"

namespace assay {

Findings check_graph(const Graph& graph, const Level& level, std::string_view target) {
  std::optional<Target> device;
  if (!target.empty()) device = Target::parse(target);
  const bool device_has_level = device && device->level.name != level_none.name;
  const Analysis analysis =
      analyse(graph, Variables(graph), device_has_level ? device->level : level);

  Findings findings{.violations = analysis.violations,
                    .profiles = names_of(analysis.needs.all & profiles),
                    .either_profile = analysis.needs.either_profile,
                    .extensions = names_of(analysis.needs.all & ~profiles),
                    .fits_8k = analysis.fits_8k};
  if (device) {
    for (Diagnostic& lack : beyond_target(analysis, *device)) {
      findings.violations.push_back(std::move(lack));
    }
  }
  for (const CheckedBlock& block : analysis.blocks) {
    for (const Diagnostic& failure : block.failures_if_run) {
      findings.violations_if_run.push_back(failure);
    }
  }
  if (const Diagnostic* verdict = decisive(findings.violations)) findings.status = verdict->status;
  return findings;
}

}  // namespace assay
