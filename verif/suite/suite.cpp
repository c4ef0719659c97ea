#include "verif/suite/suite.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "verif/suite/process.h"

namespace assay {
namespace {

// A suite's own folder may be a test, whose name is then ".".
Path folder_of(const Path& root, const std::string& name) {
  return name == "." ? root : root / name;
}

// Keeps in `read` a selected test that it had to read.
bool is_selected(const Path& root, const std::string& name, const Selection& selection,
                 std::map<std::string, TestCase>& read) {
  const auto matches = [&](const std::string& pattern) {
    return name.find(pattern) != std::string::npos ||
           fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  if (!selection.patterns.empty() && std::ranges::none_of(selection.patterns, matches))
    return false;
  if (selection.operators.empty() && !selection.device) return true;
  try {
    TestCase test(folder_of(root, name));
    const bool is_wanted = (selection.operators.empty() ||
                            std::ranges::count(selection.operators, test.operator_name()) > 0) &&
                           (!selection.device || test.suits(*selection.device));
    if (is_wanted) read.emplace(name, std::move(test));
    return is_wanted;
  } catch (const Error&) {
    return true;  // It then fails, and says why.
  }
}

// What is wrong with the response, if anything.
std::string fault_in(const Response& response, Examiner& examiner) {
  const Status expected = examiner.test().status();
  if (response.status != expected) {
    if (response.status == Status::Valid) {
      return expected == Status::Illegal ? std::string(accepted_illegal_graph)
                                         : "it did not find the graph unpredictable";
    }
    return (response.status == Status::Illegal ? "it rejected a legal graph: " : "") +
           response.message;
  }
  const std::vector<Verdict> verdicts = examiner.judge(response.outputs);
  for (size_t i = 0; i < verdicts.size(); ++i) {
    if (!verdicts[i].is_compliant())
      return fmt::format("\"{}\": {}", examiner.outputs()[i].name, verdicts[i].text());
  }
  return "";
}

}  // namespace

std::string_view name_of(TestResult::Outcome outcome) {
  constexpr std::array names{"passed", "failed", "skipped"};
  return names.at(outcome);
}

SuiteTally::SuiteTally(const std::vector<TestResult>& results) {
  for (const TestResult& result : results) {
    ++total.at(result.outcome);
    ++by_operator[key_of(result)].at(result.outcome);
  }
}

Suite::Suite(Path folder, const Selection& selection) : root(std::move(folder)) {
  if (!std::filesystem::is_directory(root)) throw unusable(root, "it is not a folder");
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().filename() == "desc.json")
      all.push_back(entry.path().parent_path().lexically_relative(root / ""));
  }
  std::ranges::sort(all);
  std::erase_if(
      all, [&](const std::string& name) { return !is_selected(root, name, selection, read_); });
  if (all.empty())
    throw unusable(root, "it holds no desc.json, or none that the filters let through");
  for (size_t i = selection.shard - 1; i < all.size(); i += selection.shards)
    names.push_back(all[i]);
}

TestCase Suite::test(const std::string& name) const {
  const auto known = read_.find(name);
  return known != read_.end() ? known->second : TestCase(folder_of(root, name));
}

TestResult run_test(const Suite& suite, const std::string& name,
                    const Implementation& implementation, const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  TestResult result{name};
  try {
    const TestCase test = suite.test(name);
    result.operator_name = test.operator_name();
    if (test.status() == Status::Unpredictable && !implementation.detects_unpredictable) {
      return {name, test.operator_name(), TestResult::Skipped,
              "any result is allowed, as the graph is unpredictable"};
    }
    Examiner examiner(test, options);
    result.detail = fault_in(implementation.run(examiner), examiner);
  } catch (const CannotStart&) {
    throw;
  } catch (const std::exception& error) {
    result.detail = fmt::format("the test cannot be run: {}", error.what());
  }
  result.outcome = result.detail.empty() ? TestResult::Passed : TestResult::Failed;
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::vector<std::vector<std::string>> tests_that_catch(const Suite& suite,
                                                       FunctionRef<void()> advance) {
  std::vector<std::vector<size_t>> caught(suite.names.size());
  in_parallel(caught.size(), 0, false, [&](size_t i) {
    try {
      const TestCase test = suite.test(suite.names[i]);
      Examiner examiner(test, {.threads = 1});
      for (size_t f = 0; f < catalogue().size() && test.status() == Status::Valid; ++f) {
        if (!catalogue()[f].concerns(examiner.graph())) continue;
        const Response response = assay_itself(&catalogue()[f]).run(examiner);
        if (response.status == Status::Valid && !fault_in(response, examiner).empty())
          caught[i].push_back(f);
      }
      if (!caught[i].empty() && !fault_in(assay_itself().run(examiner), examiner).empty())
        caught[i].clear();
    } catch (const Error&) {
      caught[i].clear();  // A test that cannot run catches nothing.
    }
    advance();
  });
  std::vector<std::vector<std::string>> names(catalogue().size());
  for (size_t i = 0; i < caught.size(); ++i) {
    for (const size_t fault : caught[i]) names[fault].push_back(suite.names[i]);
  }
  return names;
}

// Tasks differ widely in length, so each thread takes one at a time.
void in_parallel(size_t count, int threads, const std::atomic<bool>& cancelled,
                 FunctionRef<void(size_t)> task) {
  ThreadPool pool(threads);
  std::atomic<size_t> next = 0;
  pool.for_ranges(pool.threads(), INT32_MAX, [&](int64_t /*first*/, int64_t /*last*/) {
    try {
      for (size_t i = next++; i < count && !cancelled; i = next++) task(i);
    } catch (...) {
      next = count;
      throw;
    }
    return true;
  });
}

}  // namespace assay
