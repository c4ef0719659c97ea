// assay check
#include <fmt/format.h>

#include "cli/commands/model.h"
#include "cli/reports.h"

namespace assay::cli {
namespace {

std::string joined(const std::vector<std::string_view>& names, std::string_view separator,
                   const std::string& if_empty) {
  return names.empty() ? if_empty : fmt::format("{}", fmt::join(names, separator));
}

void print_findings(const Graph& graph, const Findings& findings) {
  const std::vector<Diagnostic>& violations = findings.violations;
  for (const Diagnostic& violation : violations) fmt::print("{}\n", violation.text());
  for (const Diagnostic& violation : findings.violations_if_run)
    fmt::print("if its block runs, {}\n", violation.text());
  if (!violations.empty() || !findings.violations_if_run.empty()) fmt::print("\n");
  fmt::print("version:    {}\nprofiles:   {}\nextensions: {}\nlevel:      {}\n",
             to_string(graph.version), joined(findings.profiles, " and ", to_string(any_profile)),
             joined(findings.extensions, ", ", "none"),
             findings.fits_8k ? "8k" : "none (it exceeds 8k)");
  fmt::print("{}: {} static violation{}\n", name_of(findings.status), violations.size(),
             violations.size() == 1 ? "" : "s");
}

}  // namespace

Status check(const CheckArguments& arguments) {
  const Graph graph = load_graph(describe_model(arguments.model), arguments);
  const Findings findings = check_graph(graph, arguments.options.level, arguments.target);
  if (arguments.json) {
    print(check_report(graph, findings));
  } else {
    print_findings(graph, findings);
  }
  return findings.status;
}

}  // namespace assay::cli
