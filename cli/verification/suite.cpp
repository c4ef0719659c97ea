// assay generate, assay suite and assay catalogue
#include "verif/suite/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <sstream>

#include "cli/json.h"
#include "cli/progress.h"
#include "cli/verification/commands.h"
#include "cli/verification/interruption.h"
#include "verif/generate/generate.h"
#include "verif/report/pages.h"
#include "verif/suite/reports.h"

namespace assay::cli {
namespace {

Selection selection_of(const SuiteArguments& arguments) {
  Selection selection{arguments.filters, arguments.operator_names()};
  if (!arguments.profiles.empty() || !arguments.extensions.empty())
    selection.device = arguments.device();
  std::istringstream shard(arguments.shard);
  char slash = 0;
  if (!(shard >> selection.shard >> slash >> selection.shards) || !shard.eof() || slash != '/' ||
      selection.shard < 1 || selection.shard > selection.shards) {
    throw unusable("", R"(--shard takes K/N, with K from 1 to N, not "{}")", arguments.shard);
  }
  return selection;
}

std::vector<TestResult> run_all(const Suite& suite, const Implementation& implementation,
                                const SuiteArguments& arguments) {
  std::optional<Journal> journal;
  if (!arguments.journal.empty()) {
    journal.emplace(arguments.journal,
                    fmt::format("{} on {}", implementation.name,
                                std::filesystem::canonical(suite.root).string()),
                    arguments.resume);
  }
  std::optional<Interruption> interruption;
  if (!arguments.vendor.empty()) interruption.emplace();
  const std::atomic<bool>& interrupted = Interruption::flag();
  Options options = arguments.options;
  options.threads = 1;  // The tests themselves run side by side.
  std::vector<TestResult> results(suite.names.size());
  std::mutex mutex;
  Progress progress(results.size(), "tests");
  in_parallel(results.size(), arguments.options.threads, interrupted, [&](size_t i) {
    const bool is_known = journal && journal->earlier().contains(suite.names[i]);
    results[i] = is_known ? journal->earlier().at(suite.names[i])
                          : run_test(suite, suite.names[i], implementation, options);
    const std::lock_guard lock(mutex);
    if (journal && !is_known && !interrupted) journal->add(results[i]);
    progress.advance();
  });
  return results;
}

void write_reports(const SuiteArguments& arguments, const std::string& name,
                   const std::vector<TestResult>& results) {
  std::vector<std::string> compare_options;
  if (!arguments.vendor.empty()) compare_options = {"--vendor", arguments.vendor};
  if (!arguments.fault.empty()) compare_options = {"--fault", arguments.fault};
  OutputFiles files;
  if (!arguments.junit.empty()) files.write(arguments.junit, {junit_xml(name, results)});
  if (!arguments.html.empty())
    files.write(arguments.html, {suite_page(name, arguments.folder, results, compare_options)});
  files.commit();
}

Json counts_json(const OutcomeCounts& counts) {
  return {{"passed", counts[TestResult::Passed]},
          {"failed", counts[TestResult::Failed]},
          {"skipped", counts[TestResult::Skipped]}};
}

}  // namespace

Status generate(const GenerateArguments& arguments) {
  // Tests of another seed or scope would stay, and pass for part of this suite.
  std::error_code absent;
  for (const char* group : suite_groups) {
    if (std::filesystem::exists(Path(arguments.folder) / group, absent))
      throw unusable(arguments.folder,
                     "it already holds a suite; remove that, or name another folder");
  }
  const SuiteCoverage coverage = [&] {
    std::optional<Progress> progress;
    const Version version = arguments.version.value_or(Version{});
    return generate_suite({arguments.folder, arguments.device(version), arguments.operator_names(),
                           arguments.seed, arguments.threads, version},
                          [&](size_t total) {
                            if (!progress) progress.emplace(total, "groups of tests");
                            progress->advance();
                          });
  }();
  if (coverage.tests == 0)
    throw unusable("", "these profiles and extensions have no tests of these operators");

  Json report = json_report(Status::Valid);
  report["tests"] = coverage.tests;
  report["illegal_graphs"] = coverage.illegal_graphs;
  std::string text =
      fmt::format("{} tests, of which {} are illegal graphs, in {}\n", coverage.tests,
                  coverage.illegal_graphs, printable(arguments.folder));
  for (const auto& [key, title, count] : {std::tuple{"rows", "type rows", coverage.rows},
                                          std::tuple{"rules", "ERROR_IF rules", coverage.rules}}) {
    const size_t covered = count.possible - count.missed.size();
    report[key] = {{"covered", covered}, {"possible", count.possible}, {"missed", count.missed}};
    text += fmt::format("{} of {} {}{}{}\n", covered, count.possible, title,
                        count.missed.empty() ? "" : "; not ", fmt::join(count.missed, ", "));
  }
  fmt::print("{}", arguments.json ? to_text(report) : text);
  return Status::Valid;
}

Status suite(const SuiteArguments& arguments) {
  const Suite suite(arguments.folder, selection_of(arguments));
  const Implementation implementation =
      !arguments.vendor.empty()
          ? vendor(arguments.vendor, arguments.timeout, Interruption::flag())
          : assay_itself(arguments.fault.empty() ? nullptr : &find_fault(arguments.fault));
  const std::vector<TestResult> results = run_all(suite, implementation, arguments);
  write_reports(arguments, implementation.name, results);

  const auto [total, by_operator] = SuiteTally(results);
  Json failures = Json::array();
  std::string text;
  for (const TestResult& result : results) {
    if (result.outcome != TestResult::Failed) continue;
    failures.push_back(
        {{"test", result.name}, {"operator", result.operator_name}, {"detail", result.detail}});
    text += printable(fmt::format("{}: {}", result.name, result.detail)) + "\n";
  }
  const Status status = failures.empty() ? Status::Valid : Status::Different;
  Json report = json_report(status);
  report.update(counts_json(total));
  text += fmt::format("{}{:24} {:>7} {:>7} {:>7}\n", text.empty() ? "" : "\n", "operator", "passed",
                      "failed", "skipped");
  for (const auto& [name, counts] : by_operator) {
    report["operators"][name] = counts_json(counts);
    text += fmt::format("{:24} {:7}\n", printable(name), fmt::join(counts, " "));
  }
  report["failures"] = std::move(failures);
  text += fmt::format("{} passed, {} failed, {} skipped\n", total[0], total[1], total[2]);
  fmt::print("{}", arguments.json ? to_text(report) : text);
  return status;
}

Status catalogue(const CatalogueArguments& arguments) {
  const std::vector<Fault>& faults = assay::catalogue();
  std::vector<std::vector<std::string>> catchers(faults.size());
  if (!arguments.suite.empty()) {
    const Suite suite(arguments.suite, {});
    Progress progress(suite.names.size(), "tests");
    std::mutex mutex;
    catchers = tests_that_catch(suite, [&] {
      const std::lock_guard lock(mutex);
      progress.advance();
    });
  }

  Json report = json_report(Status::Valid);
  std::string text;
  for (size_t i = 0; i < faults.size(); ++i) {
    const Fault& fault = faults[i];
    Json entry{{"name", fault.name},
               {"operators", fault.operators},
               {"source", name_of(fault.source)},
               {"description", fault.description}};
    text += fmt::format("{:32} {:9}", fault.name, name_of(fault.source));
    if (!arguments.suite.empty()) {
      entry["caught_by"] = catchers[i];
      text +=
          catchers[i].empty() ? "    missed  " : fmt::format("{:4} tests  ", catchers[i].size());
    }
    text += fmt::format("{}\n", fault.description);
    report["faults"].push_back(std::move(entry));
  }
  if (!arguments.suite.empty()) {
    report["caught"] =
        std::ranges::count_if(catchers, [](const auto& tests) { return !tests.empty(); });
    text +=
        fmt::format("The suite catches {} of {}.\n", report["caught"].get<size_t>(), faults.size());
  }
  fmt::print("{}", arguments.json ? to_text(report) : text);
  return Status::Valid;
}

}  // namespace assay::cli
