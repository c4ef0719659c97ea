#include <algorithm>

#include "verif/report/markup.h"
#include "verif/report/pages.h"
#include "verif/report/words.h"

namespace assay {
namespace {

// With more operators failing than this, their lists start folded.
constexpr size_t most_open_lists = 5;

std::string share_bar(const OutcomeCounts& counts) {
  constexpr std::array kinds{"compliant", "faulty", "unexamined"};
  std::string bars;
  size_t start = 0;
  for (size_t outcome = 0; outcome < counts.size(); ++outcome) {
    bars += fmt::format(R"(<rect class="{}" x="{}" width="{}" height="1"/>)", kinds.at(outcome),
                        start, counts.at(outcome));
    start += counts.at(outcome);
  }
  return fmt::format(
      R"(<svg class="share" aria-hidden="true" preserveAspectRatio="none" viewBox="0 0 {} 1">{}</svg>)",
      start, bars);
}

std::string operators_table(const SuiteTally& tally, bool failing) {
  std::vector<Cells> rows;
  for (const auto& [name, counts] : tally.by_operator) {
    if ((counts[TestResult::Failed] > 0) != failing) continue;
    Cells& row = rows.emplace_back(Cells{escaped(name), share_bar(counts)});
    for (const size_t count : counts) row.push_back(with_commas(static_cast<int64_t>(count)));
  }
  return rows.empty() ? "" : table({"operator", "", " passed", " failed", " skipped"}, rows);
}

std::string failures_markup(const Path& root, const std::vector<TestResult>& results,
                            const std::vector<std::string>& compare_options) {
  std::map<std::string, std::vector<const TestResult*>> failed;
  for (const TestResult& result : results) {
    if (result.outcome == TestResult::Failed) failed[SuiteTally::key_of(result)].push_back(&result);
  }
  std::string markup;
  for (const auto& [name, tests] : failed) {
    std::vector<Cells> rows;
    for (const TestResult* test : tests) rows.push_back({code(test->name), code(test->detail)});
    std::string body = table({"test", "what went wrong"}, rows);
    // An illegal graph has no results to compare.
    const auto legal = std::ranges::find_if(
        tests, [](const TestResult* test) { return test->detail != accepted_illegal_graph; });
    if (!compare_options.empty() && legal != tests.end()) {
      std::vector<std::string> words{"assay", "compare", root / (*legal)->name};
      words.insert(words.end(), compare_options.begin(), compare_options.end());
      body += "<p>For the likely cause and a minimal reproducer:</p>\n" +
              preformatted(shell_command(words));
    }
    markup += folded(fmt::format("{}: {}", escaped(name), counted(std::ssize(tests), "failure")),
                     body, failed.size() <= most_open_lists);
  }
  return markup;
}

}  // namespace

std::string suite_page(const std::string& vendor, const Path& root,
                       const std::vector<TestResult>& results,
                       const std::vector<std::string>& compare_options) {
  const SuiteTally tally(results);
  const auto count_of = [&](TestResult::Outcome outcome) {
    return static_cast<int64_t>(tally.total.at(outcome));
  };
  const int64_t failed = count_of(TestResult::Failed);
  const std::string headline =
      fmt::format("{} of {} {}", with_commas(failed > 0 ? failed : count_of(TestResult::Passed)),
                  counted(std::ssize(results), "test"), failed > 0 ? "failed" : "passed");
  std::string verdict = facts({{"Vendor", code(vendor)}, {"Suite", code(root.string())}});
  if (const int64_t skipped = count_of(TestResult::Skipped); skipped > 0)
    verdict += fmt::format("<p>{} skipped: an unpredictable graph may give any result.</p>\n",
                           counted(skipped, "test"));

  std::string body;
  if (failed > 0) {
    body += section("Operators that fail", operators_table(tally, true));
    body += section("Failures", failures_markup(root, results, compare_options));
  }
  if (const std::string passing = operators_table(tally, false); !passing.empty())
    body += section("Operators that pass", passing);
  return page(root.string(), failed == 0, headline, verdict, body);
}

}  // namespace assay
