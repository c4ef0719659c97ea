// Says what each output of a graph must be: its golden value, and how far from it a result may lie.
#pragma once

#include "verif/accuracy/precise.h"

namespace assay {

struct Golden {
  Tensor value;  // what Assay computes, in the output's own type
  Expectation expectation;
};

// How a network's tolerance follows from Assay's own error, and from the type's precision.
constexpr double tolerance_in_own_errors = 16;
constexpr double tolerance_in_ulps = 16;

class Oracle {
 public:
  Oracle(Graph graph, const Options& options)
      : options_(options), session_(std::move(graph), options), initial_(session_.variables()) {}

  Session& session() { return session_; }

  // Each call starts from the variables' initial values.
  std::vector<Golden> goldens(std::span<const Tensor> inputs);

 private:
  Options options_;
  Session session_;
  Variables initial_;
};

}  // namespace assay
