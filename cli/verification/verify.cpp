// assay verify
#include <algorithm>

#include "cli/reports.h"
#include "cli/verification/commands.h"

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

}  // namespace

Status verify(const VerifyArguments& arguments) {
  const TestCase test = test_to_verify(arguments.test);
  Examiner examiner(test, arguments.options);
  const std::vector<Path> files = result_files(examiner, arguments.results);
  std::vector<Tensor> results(files.size());
  for (size_t i = 0; i < files.size(); ++i) results[i] = examiner.read_result(i, files[i]);
  const std::vector<Verdict> verdicts = examiner.judge(results);
  const Status status = status_of(verdicts);

  if (arguments.json) {
    print(verify_report(examiner, verdicts));
    return status;
  }
  for (size_t i = 0; i < verdicts.size(); ++i) {
    fmt::print("\"{}\": {}\n", printable(examiner.outputs()[i].name), verdicts[i].text());
  }
  fmt::print("{}\n", status == Status::Valid ? "compliant" : "not compliant");
  return status;
}

}  // namespace assay::cli
