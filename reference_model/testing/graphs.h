// Small graphs for tests. Nothing is inferred or checked here, so they can be faulty on purpose.
#pragma once

#include <string>
#include <vector>

#include "core/graph.h"
#include "testing/support.h"

namespace assay::testing {

using Ints = std::vector<int64_t>;

class TestBlock {
 public:
  explicit TestBlock(const std::string& name = "main") : block{.name = name, .region = name} {}

  // Each returns the name of the tensor that it declares.
  std::string declare(const TensorType& type);
  std::string input(const TensorType& type);
  std::string input(const Tensor& value);  // also appends to `values`
  std::string constant(const Tensor& value);
  std::string variable(const std::string& name, const Tensor& initial);  // which may lack elements
  std::string apply(const std::string& op, const std::vector<std::string>& inputs,
                    const TensorType& output, const AttributeMap& attributes = {});

  void add(const std::string& op, const std::vector<std::string>& inputs,
           const std::vector<std::string>& outputs, const AttributeMap& attributes = {});
  void output(const std::string& name) { block.outputs.push_back(name); }

  // With this as the entry block.
  Graph graph(const std::vector<TestBlock>& others = {}, int minor_version = 0) const;

  Block block;
  std::vector<Tensor> values;
};

}  // namespace assay::testing
