// Writes a conformance suite.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/graph.h"
#include "io/files.h"
#include "ops/needs.h"

namespace assay {

// The folders that a suite has.
inline constexpr std::array suite_groups{"operators", "graphs", "composites"};

struct SuiteRequest {
  Path folder;
  Features device = 0;
  std::vector<std::string> operators;  // in upper case; all of them if empty
  uint64_t seed = 0;
  int threads = 0;
  Version version;  // of every graph; what it lacks is left out, whatever the device has
};

// What validation found in the tests as written, against what the request could have had.
struct SuiteCoverage {
  struct Count {
    size_t possible = 0;
    std::vector<std::string> missed;
  };

  size_t tests = 0;
  size_t illegal_graphs = 0;
  Count rows;
  Count rules;  // ERROR_IFs, for each operator that has them
};

// A test depends only on its name and the seed, never on what else was asked for.
// `advance` is called, on one thread at a time, after each group of tests.
SuiteCoverage generate_suite(const SuiteRequest& request,
                             const std::function<void(size_t groups)>& advance = nullptr);

}  // namespace assay
