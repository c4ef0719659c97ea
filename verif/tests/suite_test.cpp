#include "verif/suite/suite.h"

#include "testing/support.h"
#include "verif/generate/generate.h"
#include "verif/suite/process.h"

namespace assay::testing {
namespace {

TEST_CASE(
    "the generated suite covers TOSA 1.0, Assay passes it, and it catches every known fault") {
  const TemporaryFolder folder;
  const SuiteCoverage coverage =
      generate_suite({.folder = folder / "suite", .device = ext_int64.all - 1, .seed = 11});
  CHECK(coverage.rows.possible == 389);
  CHECK((coverage.rows.missed == std::vector<std::string>{"custom"}));
  CHECK(coverage.rules.missed.empty());

  const Suite suite(folder / "suite", {});
  CHECK(suite.names.size() == coverage.tests);
  for (const std::string& name : suite.names) {
    const TestResult result =
        run_test(suite, name, assay_itself(), {.threads = 1, .isa = Isa::Portable});
    if (result.outcome != TestResult::Passed) FAIL_CHECK(name, ": ", result.detail);
  }

  const auto catchers = tests_that_catch(suite, [] {});
  CHECK(catalogue().size() >= 25);
  for (size_t i = 0; i < catalogue().size(); ++i)
    CHECK_MESSAGE(!catchers[i].empty(), catalogue()[i].name);
}

TEST_CASE("a command is split once, and nothing in it is expanded") {
  const std::vector<std::string> expected{"run", "a b", "$HOME;*", "it's", "", "x\\y", "c d"};
  CHECK((split_command(R"( run "a b"  $HOME;* "it's" '' 'x\y' c\ d )") == expected));
  check_contains(failure_of([] { split_command("run 'a"); }).message, "not closed");
  check_contains(failure_of([] { split_command(" "); }).message, "empty");
}

}  // namespace
}  // namespace assay::testing
