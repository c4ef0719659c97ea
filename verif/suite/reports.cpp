#include "verif/suite/reports.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "verif/report/markup.h"

namespace assay {
namespace {

using nlohmann::json;

// Names and vendors' messages need not be valid UTF-8.
std::string one_line(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string line_for(const TestResult& result) {
  return one_line({{"name", result.name},
                   {"operator", result.operator_name},
                   {"outcome", name_of(result.outcome)},
                   {"detail", result.detail},
                   {"seconds", result.seconds}}) +
         "\n";
}

}  // namespace

Journal::Journal(const Path& file, const std::string& run, bool resume) : file_(file) {
  std::string text = one_line({{"format_version", 1}, {"run", run}}) + "\n";
  std::ifstream old(resume ? file : Path());
  std::string line;
  if (std::getline(old, line) && line + "\n" != text) {
    throw unusable(file,
                   "it is from another suite or another vendor, so this run cannot resume it");
  }
  try {
    while (std::getline(old, line)) {
      const json entry = json::parse(line);
      TestResult result{entry.at("name"), entry.at("operator"), TestResult::Failed,
                        entry.at("detail"), entry.at("seconds")};
      for (const auto outcome : {TestResult::Passed, TestResult::Skipped}) {
        if (entry.at("outcome") == name_of(outcome)) result.outcome = outcome;
      }
      text += line_for(result);
      earlier_[result.name] = result;
    }
  } catch (const json::exception&) {
    // A kill cut the last line short, and that test runs again.
  }
  OutputFiles files;
  files.write(file, {text});
  files.commit();
  stream_.open(file, std::ios::app);
}

void Journal::add(const TestResult& result) {
  if (!(stream_ << line_for(result) << std::flush)) throw unusable(file_, "cannot write it");
}

std::string junit_xml(const std::string& suite_name, const std::vector<TestResult>& results) {
  std::string cases;
  double seconds = 0;
  for (const TestResult& result : results) {
    seconds += result.seconds;
    cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.4f}")",
                         escaped(result.operator_name), escaped(result.name), result.seconds);
    cases += result.outcome == TestResult::Passed
                 ? "/>\n"
                 : fmt::format("><{} message=\"{}\"/></testcase>\n",
                               result.outcome == TestResult::Failed ? "failure" : "skipped",
                               escaped(result.detail));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     escaped(suite_name), results.size(),
                     std::ranges::count(results, TestResult::Failed, &TestResult::outcome),
                     std::ranges::count(results, TestResult::Skipped, &TestResult::outcome),
                     seconds, cases);
}

}  // namespace assay
