// Puts a block together in code. Nothing is checked here, so a graph can be faulty on purpose.
#pragma once

#include <string>
#include <vector>

#include "core/graph.h"
#include "core/tensor.h"

namespace assay {

using Ints = std::vector<int64_t>;

class BlockBuilder {
 public:
  explicit BlockBuilder(const std::string& name = "main") : block{.name = name, .region = name} {}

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
  Graph graph(const std::vector<BlockBuilder>& others = {}, int minor_version = 0) const;

  Block block;
  std::vector<Tensor> values;
};

// `values` repeat to fill the shape.
Tensor tensor_of(const TensorType& type, const std::vector<double>& values);

// The schema's name for a type, as attributes and descriptors hold it.
std::string schema_name(DType dtype);

}  // namespace assay
