// Writes a self-contained test, which TestCase reads and Arm's tools can run too.
#pragma once

#include "io/files.h"
#include "verif/accuracy/oracle.h"

namespace assay {

struct TestToWrite {
  const Graph& graph;
  std::span<const Tensor> inputs;
  std::vector<Golden> goldens;  // none if the graph is illegal
  const Rule* broken_rule = nullptr;
  std::string operator_name;
  Needs needs;
  bool fits_8k = true;
};

// The files appear when `files` is committed.
void write_test(const TestToWrite& test, const Path& folder, OutputFiles& files);

}  // namespace assay
