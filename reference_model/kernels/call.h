// One evaluation of one operator: its operands, and what it may use.
#pragma once

#include <span>
#include <vector>

#include "core/context.h"
#include "core/tensor.h"

namespace assay {

// A block that a control-flow operator runs.
class Subgraph {
 public:
  virtual ~Subgraph() = default;

  // The results may share elements with `inputs`.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs) = 0;
};

struct Call {
  Context& context;
  std::span<Tensor* const> inputs;
  std::span<Tensor* const> outputs;  // already allocated
  std::span<Subgraph* const> subgraphs;

  const Tensor& input(size_t i = 0) const { return *inputs[i]; }
  Tensor& output(size_t i = 0) const { return *outputs[i]; }
};

}  // namespace assay
