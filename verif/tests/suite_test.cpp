#include "verif/suite/suite.h"

#include <fmt/format.h>

#include <set>

#include "builder/composites/table.h"
#include "core/packing.h"
#include "ops/registry.h"
#include "testing/support.h"
#include "verif/generate/cases.h"
#include "verif/generate/generate.h"
#include "verif/suite/process.h"

namespace assay::testing {
namespace {

// Returns the suite, once Assay has passed it.
Suite check_generated(const Path& folder, const Version& version, size_t rows) {
  const SuiteCoverage coverage =
      generate_suite({.folder = folder, .device = ~Features{0}, .seed = 11, .version = version});
  CHECK(coverage.rows.possible == rows);
  CHECK(fmt::format("{}", fmt::join(coverage.rows.missed, " ")) == "custom");
  CHECK(fmt::format("{}", fmt::join(coverage.rules.missed, ", ")) == "");

  Suite suite(folder, {});
  CHECK(suite.names.size() == coverage.tests);
  for (const std::string& name : suite.names) {
    const TestResult result =
        run_test(suite, name, assay_itself(), {.threads = 1, .isa = Isa::Portable});
    if (result.outcome != TestResult::Passed) FAIL_CHECK(name, ": ", result.detail);
  }
  return suite;
}

TEST_CASE("the generated suite covers the 1.1 draft, and Assay passes it") {
  size_t rows = 0;
  for (const Declaration& op : all_operators()) rows += op.rows.size();
  check_generated(TemporaryFolder() / "suite", newest_version, rows);
}

TEST_CASE(
    "the generated suite covers TOSA 1.0, Assay passes it, and it catches every known fault") {
  const TemporaryFolder folder;
  const Suite suite = check_generated(folder / "suite", {}, 389);
  const auto catchers = tests_that_catch(suite, [] {});
  CHECK(catalogue().size() >= 25);
  for (size_t i = 0; i < catalogue().size(); ++i)
    CHECK_MESSAGE(!catchers[i].empty(), catalogue()[i].name);
}

TEST_CASE("every composite has tests in the suite") {
  DataSource source(0);
  std::set<std::string> tested;
  for (const GraphCase& test : composite_cases(source, {})) tested.insert(test.folder);
  for (const Composite& composite : all_composites()) {
    CHECK_MESSAGE(tested.contains(std::string(composite.name)), composite.name);
  }
}

TEST_CASE("the builder makes every row of every operator, as the suite states it") {
  for (const Declaration& op : all_operators()) {
    for (size_t index = 0; index < op.rows.size(); ++index) {
      const Version version = op.rows[index].needs.draft ? newest_version : Version{};
      const RowCases row = cases_for(op, index, 5, version);
      if (row.cases.empty() || op.role == Role::Constant) continue;
      INFO(op.name, " row ", index);
      const OperatorDraft source = with_shapes(op, draft_of(row, row.cases.front()), version);
      const OperatorDraft draft = as_declared(op, source);

      Builder g(version);
      NamedArguments named;
      if (!draft.outputs.empty()) named["dtype"] = draft.outputs.front().dtype;
      for (const auto& [name, value] : draft.attributes) {
        const auto* packed = std::get_if<Bytes>(&value);
        named[name] = packed != nullptr
                          ? Argument(unpack({draft.inputs[0].dtype()}, *packed))
                          : std::visit([](const auto& held) { return Argument(held); }, value);
      }
      Symbols symbols;
      for (const Tensor& value : draft.inputs) symbols.push_back(g.constant(value));
      std::vector<TensorType> results;
      for (const Symbol& result :
           g.call(std::string(op.name), {symbols.begin(), symbols.end()}, named)) {
        results.push_back(result.type());
      }
      CHECK((results == draft.outputs));
    }
  }
}

TEST_CASE("a command is split once, and nothing in it is expanded") {
  const std::vector<std::string> expected{"run", "a b", "$HOME;*", "it's", "", "x\\y", "c d"};
  CHECK((split_command(R"( run "a b"  $HOME;* "it's" '' 'x\y' c\ d )") == expected));
  check_contains(failure_of([] { split_command("run 'a"); }).message, "not closed");
  check_contains(failure_of([] { split_command(" "); }).message, "empty");
}

}  // namespace
}  // namespace assay::testing
