// Runs a folder of tests on an implementation.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>

#include "verif/suite/implementation.h"

namespace assay {

struct TestResult {
  enum Outcome : uint8_t { Passed, Failed, Skipped };

  std::string name;  // its folder, within the suite
  std::string operator_name;
  Outcome outcome = Passed;
  std::string detail;
  double seconds = 0;
};

std::string_view name_of(TestResult::Outcome outcome);

// The detail of a test that fails so.
inline constexpr std::string_view accepted_illegal_graph = "it accepted an illegal graph";

using OutcomeCounts = std::array<size_t, 3>;  // by outcome

struct SuiteTally {
  explicit SuiteTally(const std::vector<TestResult>& results);

  static std::string key_of(const TestResult& result) {
    return result.operator_name.empty() ? "(not stated)" : result.operator_name;
  }

  OutcomeCounts total{};
  std::map<std::string, OutcomeCounts> by_operator;
};

struct Selection {
  std::vector<std::string> patterns;  // a test's name must match one; as in a shell, or a substring
  std::vector<std::string> operators;  // in upper case
  std::optional<Features> device;
  int shard = 1;  // of `shards`
  int shards = 1;
};

class Suite {
 public:
  // Finds the tests. Throws if there are none at all.
  Suite(Path folder, const Selection& selection);

  TestCase test(const std::string& name) const;

  Path root;
  std::vector<std::string> names;  // sorted

 private:
  std::map<std::string, TestCase> read_;  // while choosing
};

// Whatever goes wrong fails this test only, unless the vendor's program cannot be started.
TestResult run_test(const Suite& suite, const std::string& name,
                    const Implementation& implementation, const Options& options);

// For each fault of the catalogue, the tests that pass without it and give a wrong result with it.
// `advance` is called, on any thread, after each test.
std::vector<std::vector<std::string>> tests_that_catch(const Suite& suite,
                                                       FunctionRef<void()> advance);

// Calls `task` for each number below `count`, on several threads, until `cancelled` or one throws.
void in_parallel(size_t count, int threads, const std::atomic<bool>& cancelled,
                 FunctionRef<void(size_t)> task);

}  // namespace assay
