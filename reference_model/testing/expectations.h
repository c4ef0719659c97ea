// Expectations about running graphs. Each holds on every path: plain, and tuned for each
// instruction set. They also record which type rows and rules the tests reach.
#pragma once

#include <functional>
#include <set>

#include "core/context.h"
#include "testing/support.h"

namespace assay::testing {

// The plain path first.
std::vector<Options> every_path(const Level& level = level_none);

void check_outputs(const Graph& graph, const std::vector<Tensor>& inputs,
                   const std::vector<Tensor>& expected, const Level& level = level_none);

// Also checks that every path reports the very same failure.
Diagnostic check_breaks(const std::string& rule, const Graph& graph,
                        const std::vector<Tensor>& inputs = {}, const Level& level = level_none);

// Whatever the plain path gives, outputs or a failure, the others give. Returns whether it is
// valid.
bool check_paths_agree(const Graph& graph, const std::vector<Tensor>& inputs);

// One operator, tried with its operands as inputs, as constants, and mixed as in a real network.
struct Example {
  std::string op;
  std::vector<Tensor> inputs;
  AttributeMap attributes;
  Level level = level_none;
  Version version;  // 1.1 anyway, if only that has the operator or its types

  Example with(const std::string& attribute, const AttributeValue& value) const;
  Example with(size_t input, const Tensor& value) const;
  Example at_8k() const;
  Example in_draft() const;

  void gives(const Tensor& expected) const { gives_all({expected}); }
  void gives_all(const std::vector<Tensor>& expected) const;
  Diagnostic breaks(const std::string& rule, const TensorType& output) const;
  Diagnostic breaks_with(const std::string& rule, const std::vector<TensorType>& outputs) const;
  std::vector<Tensor> run(const std::vector<TensorType>& outputs) const;
};

// Calls `test` with the types of each of the operator's rows.
using Types = std::vector<DType>;
void for_each_row(const std::string& op, const std::function<void(const Types&)>& test);

struct Coverage {
  std::set<std::pair<std::string, size_t>> rows;        // operator and row, in a valid run
  std::set<std::pair<std::string, std::string>> rules;  // operator (or "") and rule

  void record(const Diagnostic& failure);
};
Coverage& coverage();

}  // namespace assay::testing
