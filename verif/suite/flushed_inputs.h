// The specification lets an operator flush subnormal inputs, so long as it flushes them all.
#pragma once

#include <optional>

#include "verif/accuracy/oracle.h"

namespace assay {

class FlushedInputs {
 public:
  // The arguments must outlive this object.
  FlushedInputs(const Graph& graph, std::span<const Tensor> inputs, const Options& options)
      : graph_(graph), inputs_(inputs), options_(options) {}

  // The verdict on one of the graph's outputs, if flushing makes it compliant.
  std::optional<Verdict> excuse(size_t output, const Tensor& result, const Expectation& usual);

 private:
  std::vector<Golden> compute() const;  // none if there is nothing to flush

  const Graph& graph_;
  std::span<const Tensor> inputs_;
  const Options& options_;
  std::optional<std::vector<Golden>> goldens_;
};

}  // namespace assay
