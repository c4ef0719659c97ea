// A graph after validation: names resolved, operators ordered and typed, violations listed.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/graph.h"
#include "ops/declaration.h"
#include "runtime/variables.h"

namespace assay {

struct CheckedBlock;

// An index into CheckedBlock::values.
using ValueId = size_t;

struct CheckedValue {
  std::string_view name;
  const TensorDeclaration* declaration = nullptr;  // null for another block's variable
  Tensor tensor;                   // the resolved type and, for a constant, the elements
  std::optional<size_t> variable;  // in Variables
  bool is_input = false;
  bool is_constant = false;  // It comes from CONST, though it may be fed as an input.
  bool is_sound = false;     // If not, the cause is reported and its readers go unchecked.
};

struct CheckedOperator {
  size_t index = 0;  // in the block, as stored
  const Declaration* declaration = nullptr;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  bool is_wired = true;  // All its operands exist.

  std::shared_ptr<const Node> node;
  size_t row = 0;
  Needs needs;
  bool check_again = false;  // A value that the checks depend on is known only when it runs.
  std::vector<const CheckedBlock*> subgraphs;
};

struct CheckedBlock {
  const Block* source = nullptr;
  bool is_entry = false;
  bool draft = false;  // It follows the rules of TOSA 1.1.
  std::vector<CheckedValue> values;
  std::vector<CheckedOperator> operators;  // in the order in which they run
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  int64_t nesting = 0;  // how deep the control flow inside it goes

  // REQUIREs that are sure to fail. In a block that never runs, they are harmless.
  std::vector<Diagnostic> failures_if_run;

  OperatorLabel label(size_t stored_index) const;
};

struct Analysis {
  std::deque<CheckedBlock> blocks;  // the entry block first
  std::vector<Diagnostic> violations;
  Needs needs;
  bool fits_8k = true;
};

// Checks everything that does not depend on the inputs' values. `input_shapes` fixes the dynamic
// dimensions of the entry block's inputs; it has one shape for each of them, or is empty.
// The result points into `graph`.
Analysis analyse(const Graph& graph, const Variables& variables, const Level& level,
                 const std::vector<Shape>& input_shapes = {});

}  // namespace assay
