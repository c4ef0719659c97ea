// Makes graphs out of some of a traced graph's steps. Tensors keep their names.
#pragma once

#include <set>

#include "core/function_ref.h"
#include "verif/compare/trace.h"

namespace assay {

using ValueIds = std::vector<ValueId>;

// What the steps read from outside is fed from `values`: as constants where it follows from
// constants, and otherwise as inputs. Variables start as they were before the steps.
Specimen cut(const Trace& trace, const Steps& steps, const ValueIds& outputs, const Values& values);

// With the reference's values, and the outputs that leaving() gives.
Specimen cut(const Trace& trace, const Steps& steps);

// Each step reads the reference's values, not another step's. The outputs are all_results().
Specimen side_by_side(const Trace& trace, const Steps& steps);

// The block of an inner run as a graph of its own.
Specimen block_alone(const Trace& trace, const InnerRun& run);

ValueIds all_results(const Trace& trace, const Steps& steps);

// The results that the graph gives, that a step outside reads, or that nothing reads.
ValueIds leaving(const Trace& trace, const Steps& steps);

// `step` and the steps that it depends on, back to the values for which `stops_at` holds.
Steps cone(const Trace& trace, size_t step, FunctionRef<bool(ValueId)> stops_at);

// Adds to a block a constant, or a shape, with the name given.
void add_constant(Block& block, const std::string& name, const Tensor& value);

// Gives names that no tensor of a block has.
class FreshNames {
 public:
  explicit FreshNames(const Block& block);

  std::string like(const std::string& name);

 private:
  std::set<std::string> taken_;
};

}  // namespace assay
