// Finds where, and why, a vendor's results for a graph break the specification. docs/compare.md
// describes the method, and results.h turns what is found into text, JSON and files.
#pragma once

#include "verif/compare/comparison.h"

namespace assay {

struct CompareOptions {
  Options options;     // of the reference
  std::string vendor;  // its name, for reports
  bool all = false;    // Go on after the first faulty operator.
  // Shrinking stops once the vendor has run this often in all, unless the reproducer is still
  // large.
  size_t runs = 15;
  Bench::Announcer announce;
};

// `inputs` are in the graph's order. Throws if the graph is illegal or unpredictable with them.
Comparison compare(Graph graph, std::vector<Tensor> inputs, const Vendor& vendor,
                   const CompareOptions& options);

// The same for tensors that were captured earlier, in `folder`. They are found by their names, by
// the manifest that `assay run --dump` writes, or as `more` says.
Comparison compare_dump(Graph graph, std::vector<Tensor> inputs, const Path& folder,
                        const std::vector<NamedFile>& more, const CompareOptions& options);

}  // namespace assay
