// The arithmetic behind one element of a tensor.
#pragma once

#include <optional>
#include <variant>

#include "core/context.h"
#include "core/graph.h"
#include "core/tensor.h"

namespace assay {

struct Element {
  std::string tensor;
  Shape index;
};

// Takes such as "conv1[0,3,4,12]". A tensor of one element needs no index.
Element parse_element(const Graph& graph, const std::string& text);

using Number = std::variant<int64_t, double>;

// With just the digits that tell it from its neighbours.
std::string to_string(const Number& number);

struct ExplainedOperand {
  std::string role;  // the specification's name for it, such as "input_zp"
  std::string tensor;
  TensorType type;
  std::optional<Shape> index;  // of the one element that matters, if there is just one
  std::vector<Number> values;  // that element, or all of a short list of parameters
};

struct ExplainedStep {
  std::string name;
  std::string expression;
  Number value;
  std::optional<Number> total;  // For one of many terms: the sum, or the like, so far.
};

struct Explanation {
  Element element;
  TensorType type;
  Number value;
  std::optional<OperatorLabel> op;  // none for an input
  std::string summary;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<ExplainedOperand> operands;
  std::vector<ExplainedStep> steps;  // The last one gives the value.
  int64_t terms_left_out = 0;        // of a very long sum

  // Unless `every_term` is set, a long run of terms shows only its ends.
  std::string text(bool every_term = false) const;
};

// The graph runs only as far as the tensor. One in a loop is explained as it is first computed.
Explanation explain(const Graph& graph, std::span<const Tensor> inputs, const Element& element,
                    const Options& options);

}  // namespace assay
