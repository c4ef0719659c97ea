// assay verify
#include <algorithm>

#include "cli/json.h"
#include "cli/verification/commands.h"
#include "verif/suite/examiner.h"

namespace assay::cli {
namespace {

// One file for each output. Those without a name go, in order, to the outputs that none names.
std::vector<Path> result_files(const Examiner& examiner,
                               const std::vector<std::string>& arguments) {
  const std::vector<NamedFile>& outputs = examiner.outputs();
  std::vector<Path> files(outputs.size());
  if (arguments.size() == 1 && std::filesystem::is_directory(arguments[0])) {
    for (size_t i = 0; i < files.size(); ++i) files[i] = examiner.result_in(arguments[0], i);
    return files;
  }
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    const auto named = std::ranges::find_if(
        outputs, [&](const NamedFile& output) { return argument.starts_with(output.name + "="); });
    if (named == outputs.end()) {
      unnamed.push_back(argument);
    } else {
      files[named - outputs.begin()] = argument.substr(named->name.size() + 1);
    }
  }
  if (arguments.size() != files.size() ||
      std::ranges::count(files, Path()) != std::ssize(unnamed)) {
    throw unusable(examiner.graph().file,
                   "the test has {} outputs, and each needs one result, but {} are given",
                   files.size(), arguments.size());
  }
  for (const std::string& file : unnamed) *std::ranges::find(files, Path()) = file;
  return files;
}

// JSON has no infinity or NaN.
Json number(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
}

Json verdict_json(const std::string& name, const Verdict& verdict) {
  Json json{{"name", name},
            {"compliant", verdict.is_compliant()},
            {"judged_by", verdict.is_tolerance ? "tolerance" : "specification"},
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

Status verify(const VerifyArguments& arguments) {
  const TestCase test(arguments.test);
  if (test.status() != Status::Valid) {
    throw unusable(arguments.test,
                   "this test's graph is meant to be {}, so it has no results to judge",
                   test.status() == Status::Illegal ? "illegal" : "unpredictable");
  }
  Examiner examiner(test, arguments.options);
  const std::vector<Path> files = result_files(examiner, arguments.results);
  std::vector<Verdict> verdicts;
  for (size_t i = 0; i < files.size(); ++i)
    verdicts.push_back(examiner.judge(i, examiner.read_result(i, files[i])));
  const Status status =
      std::ranges::all_of(verdicts, &Verdict::is_compliant) ? Status::Valid : Status::Different;

  Json report = json_report(status);
  for (size_t i = 0; i < verdicts.size(); ++i) {
    const std::string& name = examiner.outputs()[i].name;
    report["outputs"].push_back(verdict_json(name, verdicts[i]));
    if (!arguments.json) fmt::print("\"{}\": {}\n", printable(name), verdicts[i].text());
  }
  if (arguments.json) {
    print(report);
  } else {
    fmt::print("{}\n", status == Status::Valid ? "compliant" : "not compliant");
  }
  return status;
}

}  // namespace assay::cli
