// What the generators of test cases produce.
#pragma once

#include <functional>

#include "builder/builder.h"
#include "builder/values.h"
#include "runtime/analysis.h"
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

// A test of one operator. Outputs get their shapes by inference. Windows are always given as
// attributes, and scales within their tensors: as_declared() puts them where the operator wants.
struct OperatorCase {
  std::string label;
  std::vector<Tensor> inputs;
  AttributeMap attributes;  // Those that the operator does not have are dropped.
  Feed feed = Feed::InTurn;
  int test_set = -1;        // of the specification's dot-product data
  size_t shape_length = 0;  // of the result, if that is a shape
};

// Makes the legal cases for one type row. The first of them must be small and plain: the illegal
// cases are changes to it.
struct RowCases {
  const Declaration& op;
  const std::vector<DType>& types;
  DataSource source;
  bool draft;  // whether the cases may use TOSA 1.1
  // The draft has hundreds of rows of some operators, which share out the cases by this number.
  std::optional<size_t> share;
  size_t offered = 0;
  std::vector<OperatorCase> cases;

  // Whether this row should have the next case. Each row has the first.
  bool takes_next();

  DType type(std::string_view variable) const;
  DType scaled(std::string_view variable) const;  // with any scales that are a separate operand

  // What the last axis must be a multiple of, for whole blocks or whole bytes.
  int64_t block() const;
  Shape fit(Shape shape) const;

  // Ranks `least_rank` to 6, with sizes just off the widths of vectors.
  std::vector<Shape> shapes(size_t least_rank) const;

  OperatorCase& add(std::string label, std::vector<Tensor> inputs, AttributeMap attributes = {},
                    Feed feed = Feed::InTurn);

  // Anywhere in the type, or (for floats) of an everyday size.
  Tensor any(DType dtype, const Shape& shape);
  Tensor moderate(DType dtype, const Shape& shape);
  // For int8 any value; otherwise 0.
  Tensor zero_point(DType dtype);
  Tensor special(int position, DType dtype, const Shape& shape);
};

inline bool has_separate_scales(const Declaration& op) {
  return op.name.ends_with("_BLOCK_SCALED");
}

// NaN modes matter only to floats.
std::vector<std::string> nan_modes(DType dtype);

// Each returns whether the operator is one of its own.
bool add_elementwise_cases(RowCases& row);
bool add_rescale_cases(RowCases& row);
bool add_window_cases(RowCases& row);
bool add_sum_cases(RowCases& row);
bool add_movement_cases(RowCases& row);
bool add_block_cast_cases(RowCases& row);
bool add_shape_cases(RowCases& row);

// All the legal cases of a row.
RowCases cases_for(const Declaration& op, size_t row, uint64_t seed, const Version& version);

// One operator with explicit output types, which an illegal case may get wrong.
struct OperatorDraft {
  std::vector<Tensor> inputs;
  AttributeMap attributes;
  std::vector<TensorType> outputs;
  Shape tiled;  // A shape cannot be an output, so it tiles one element into this.
};

// Changes to a legal operator, by the rule that each is meant to break. Not every one suits every
// operator and row; validation shows which do.
struct Mutation {
  std::string_view rule;
  std::function<void(OperatorDraft&)> apply;
  // Some rules exist only in the draft, or bind only block-scaled types.
  enum Reach : uint8_t { Everywhere, Draft, BlockScaled } reach = Everywhere;

  bool suits(const TypeRow& row, const Version& version) const;
};
const std::vector<Mutation>& mutations();

OperatorDraft draft_of(const RowCases& row, const OperatorCase& test);

// Makes two inputs of each block-scaled one.
void separate_scales(OperatorDraft& draft);

// With just the operands and attributes that the operator declares.
OperatorDraft as_declared(const Declaration& op, OperatorDraft draft);

// With the output shapes that inference gives a legal draft.
OperatorDraft with_shapes(const Declaration& op, OperatorDraft draft, const Version& version);

// It is not checked, since it may be meant to break a rule.
Builder one_operator(const Declaration& op, const OperatorDraft& source, Feed feed,
                     const Version& version);

// Validates at level 8K, and writes the inferred shapes into the graph.
Analysis resolve(Graph& graph);

// A whole test. Shapes may be left to inference.
struct GraphCase {
  GraphCase(std::string name, std::string_view op, const Builder& builder,
            std::string_view broken_rule = {});

  std::string name;
  std::string operator_name;  // the one that it is mainly about
  std::string folder;         // within its group
  Graph graph;
  std::vector<Tensor> inputs;
  std::string_view broken_rule;  // empty if it is legal
};
std::vector<GraphCase> graph_cases(DataSource& source, const Version& version);
std::vector<GraphCase> stateful_cases(DataSource& source, const Version& version);
std::vector<GraphCase> composite_cases(DataSource& source, const Version& version);

}  // namespace assay
