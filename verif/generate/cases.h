// What the generators of test cases produce.
#pragma once

#include <functional>

#include "builder/block_builder.h"
#include "ops/declaration.h"
#include "verif/data/source.h"

namespace assay {

// Which operands are inputs of the graph. The others are constants.
enum class Feed : uint8_t {
  InTurn,     // the next three, one test after another
  Variable,   // all but the compile-time constants
  FirstOnly,  // as in a network
  None,
  Dynamic,  // all that are tensors
};

// A test of one operator. Outputs get their shapes by inference.
struct OperatorCase {
  std::string label;
  std::vector<Tensor> inputs;
  AttributeMap attributes;  // Those that the operator does not have are dropped.
  Feed feed = Feed::InTurn;
  int test_set = -1;  // of the specification's dot-product data
};

// Makes the legal cases for one type row. The first of them must be small and plain: the illegal
// cases are changes to it.
struct RowCases {
  const Declaration& op;
  const std::vector<DType>& types;
  DataSource source;
  std::vector<OperatorCase> cases;

  DType type(std::string_view variable) const;
  OperatorCase& add(std::string label, std::vector<Tensor> inputs, AttributeMap attributes = {},
                    Feed feed = Feed::InTurn);

  // Anywhere in the type, or (for floats) of an everyday size.
  Tensor any(DType dtype, const Shape& shape) { return source.tensor({dtype, shape}); }
  Tensor moderate(DType dtype, const Shape& shape);
  // For int8 any value; otherwise 0.
  Tensor zero_point(DType dtype);
  Tensor special(int position, DType dtype, const Shape& shape);
};

inline Tensor shape_value(const Ints& values) {
  return tensor_of({DType::Shape, {std::ssize(values)}}, {values.begin(), values.end()});
}

// Ranks `least_rank` to 6, with sizes just off the widths of vectors.
std::vector<Shape> awkward_shapes(size_t least_rank);

// NaN modes matter only to floats.
std::vector<std::string> nan_modes(DType dtype);

// Each returns whether the operator is one of its own.
bool add_elementwise_cases(RowCases& row);
bool add_rescale_cases(RowCases& row);
bool add_window_cases(RowCases& row);
bool add_sum_cases(RowCases& row);
bool add_movement_cases(RowCases& row);

// One operator with explicit output types, which an illegal case may get wrong.
struct OperatorDraft {
  std::vector<Tensor> inputs;
  AttributeMap attributes;
  std::vector<TensorType> outputs;
};

// Changes to a legal operator, by the rule that each is meant to break. Not every one suits every
// operator and row; validation shows which do.
struct Mutation {
  std::string_view rule;
  std::function<void(OperatorDraft&)> apply;
};
const std::vector<Mutation>& mutations();

// A test with several operators, variables or control flow. Shapes may be left to inference.
struct GraphCase {
  std::string name;
  std::string operator_name;  // the one that it is mainly about
  BlockBuilder main{"main"};
  std::vector<BlockBuilder> others;
  std::string_view broken_rule;  // empty if it is legal
};
std::vector<GraphCase> graph_cases(DataSource& source);
std::vector<GraphCase> stateful_cases(DataSource& source);

inline TensorType inferred(DType dtype) { return {.dtype = dtype, .unranked = true}; }

}  // namespace assay
