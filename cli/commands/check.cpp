// assay check
#include <fmt/format.h>

#include "cli/commands/model.h"
#include "cli/json.h"
#include "runtime/target.h"

namespace assay::cli {
namespace {

Json list_of(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) list.push_back(to_json(diagnostic));
  return list;
}

Json needs_of(const Analysis& analysis) {
  const Needs needs = analysis.needs;
  return {{"profiles", names_of(needs.all & profiles)},
          {"either_profile", needs.either_profile},
          {"extensions", names_of(needs.all & ~profiles)},
          {"level", analysis.fits_8k ? level_8k.name : level_none.name}};
}

void print_needs(const Analysis& analysis) {
  const Needs needs = analysis.needs;
  const Features own_profiles = needs.all & profiles;
  const std::vector<std::string_view> extensions = names_of(needs.all & ~profiles);
  fmt::print("profiles:   {}\nextensions: {}\nlevel:      {}\n",
             to_string(own_profiles != 0 ? Needs{own_profiles} : any_profile),
             extensions.empty() ? "none" : fmt::format("{}", fmt::join(extensions, ", ")),
             analysis.fits_8k ? "8k" : "none (it exceeds 8k)");
}

}  // namespace

Status check(const CheckArguments& arguments) {
  std::optional<Target> target;
  if (!arguments.target.empty()) target = Target::parse(arguments.target);
  const bool target_has_level = target && target->level.name != level_none.name;
  const Graph graph = load_graph(describe_model(arguments.model), arguments);
  const Analysis analysis =
      analyse(graph, Variables(graph), target_has_level ? target->level : arguments.options.level);

  std::vector<Diagnostic> violations = analysis.violations;
  if (target) {
    for (Diagnostic& lack : beyond_target(analysis, *target)) violations.push_back(std::move(lack));
  }
  std::vector<Diagnostic> if_run;
  for (const CheckedBlock& block : analysis.blocks) {
    if_run.insert(if_run.end(), block.failures_if_run.begin(), block.failures_if_run.end());
  }
  const Diagnostic* verdict = decisive(violations);
  const Status status = verdict != nullptr ? verdict->status : Status::Valid;

  if (arguments.json) {
    Json report = json_report(status);
    report["version"] = to_string(graph.version);
    report["needs"] = needs_of(analysis);
    report["violations"] = list_of(violations);
    report["violations_if_run"] = list_of(if_run);
    print(report);
    return status;
  }
  for (const Diagnostic& violation : violations) fmt::print("{}\n", violation.text());
  for (const Diagnostic& violation : if_run)
    fmt::print("if its block runs, {}\n", violation.text());
  if (!violations.empty() || !if_run.empty()) fmt::print("\n");
  fmt::print("version:    {}\n", to_string(graph.version));
  print_needs(analysis);
  fmt::print("{}: {} static violation{}\n", name_of(status), violations.size(),
             violations.size() == 1 ? "" : "s");
  return status;
}

}  // namespace assay::cli
