#include "verif/tests/generated.h"

#include "ops/registry.h"
#include "testing/support.h"
#include "verif/generate/generate.h"
#include "verif/suite/suite.h"

namespace assay::testing {

const std::map<std::string, Specimen>& generated_specimens(const Version& version) {
  static std::map<int, std::map<std::string, Specimen>> by_version;
  auto& specimens = by_version[version.minor];
  if (!specimens.empty()) return specimens;
  const TemporaryFolder folder;
  SuiteRequest request{
      .folder = folder / "suite", .device = ~Features{0}, .seed = 5, .version = version};
  for (const Declaration& op : all_operators()) {
    if (version.minor > 0 && (op.since_minor() > 0 || op.name == "MATMUL" || op.name == "RESIZE"))
      request.operators.emplace_back(op.name);
  }
  generate_suite(request);
  const Suite suite(folder / "suite", {});
  for (const std::string& name : suite.names) {
    const TestCase test = suite.test(name);
    if (test.status() != Status::Valid) continue;
    Examiner examiner(test, one_thread);
    specimens[name] = {examiner.graph(), examiner.inputs()};
  }
  return specimens;
}

}  // namespace assay::testing
