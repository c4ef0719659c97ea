#include "cli/reports.h"

#include <algorithm>

namespace assay::cli {
namespace {

Json list_of(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) list.push_back(to_json(diagnostic));
  return list;
}

// JSON has no infinity or NaN.
Json number(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
}

Json verdict_json(const std::string& name, const Verdict& verdict) {
  Json json{{"name", name},
            {"compliant", verdict.is_compliant()},
            {"judged_by", kind_of_verdict(verdict.is_tolerance)},
            {"rule", verdict.rule},
            {"elements", verdict.elements},
            {"failing", verdict.failing}};
  if (!verdict.statistics.empty()) json["statistics"] = verdict.statistics;
  if (const auto& worst = verdict.worst) {
    json["worst"] = {{"element", worst->index},
                     {"result", number(worst->result)},
                     {"reference", number(worst->reference)},
                     {"error_ulp", number(worst->error() / worst->ulp)},
                     {"allowed_ulp", number(worst->allowed / worst->ulp)}};
  }
  return json;
}

}  // namespace

Json check_report(const Graph& graph, const Findings& findings) {
  Json report = json_report(findings.status);
  report["version"] = to_string(graph.version);
  report["needs"] = {{"profiles", findings.profiles},
                     {"either_profile", findings.either_profile},
                     {"extensions", findings.extensions},
                     {"level", findings.fits_8k ? level_8k.name : level_none.name}};
  report["violations"] = list_of(findings.violations);
  report["violations_if_run"] = list_of(findings.violations_if_run);
  return report;
}

TestCase test_to_verify(const Path& path) {
  TestCase test(path);
  if (test.status() != Status::Valid) {
    throw unusable(path, "this test's graph is meant to be {}, so it has no results to judge",
                   test.status() == Status::Illegal ? "illegal" : "unpredictable");
  }
  return test;
}

Status status_of(const std::vector<Verdict>& verdicts) {
  return std::ranges::all_of(verdicts, &Verdict::is_compliant) ? Status::Valid : Status::Different;
}

Json verify_report(const Examiner& examiner, const std::vector<Verdict>& verdicts) {
  Json report = json_report(status_of(verdicts));
  for (size_t i = 0; i < verdicts.size(); ++i) {
    report["outputs"].push_back(verdict_json(examiner.outputs()[i].name, verdicts[i]));
  }
  return report;
}

}  // namespace assay::cli
