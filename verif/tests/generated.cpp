#include "verif/tests/generated.h"

#include "testing/support.h"
#include "verif/generate/generate.h"
#include "verif/suite/suite.h"

namespace assay::testing {

const std::map<std::string, Specimen>& generated_specimens(const Version& version) {
  static std::map<int, std::map<std::string, Specimen>> by_version;
  auto& specimens = by_version[version.minor];
  if (!specimens.empty()) return specimens;
  const TemporaryFolder folder;
  generate_suite({.folder = folder / "suite", .device = ext_int64.all - 1, .seed = 5});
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
