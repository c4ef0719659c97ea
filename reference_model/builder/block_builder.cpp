#include "builder/block_builder.h"

#include <fmt/core.h>

#include "core/packing.h"
#include "core/text.h"

namespace assay {

std::string BlockBuilder::declare(const TensorType& type) {
  block.tensors.push_back({.name = fmt::format("t{}", block.tensors.size()), .type = type});
  return block.tensors.back().name;
}

std::string BlockBuilder::input(const TensorType& type) {
  return block.inputs.emplace_back(declare(type));
}

std::string BlockBuilder::input(const Tensor& value) {
  return input(values.emplace_back(value).type());
}

std::string BlockBuilder::constant(const Tensor& value) {
  std::string name =
      apply(value.dtype() == DType::Shape ? "CONST_SHAPE" : "CONST", {}, value.type());
  block.tensors.back().data = pack(value);
  return name;
}

std::string BlockBuilder::variable(const std::string& name, const Tensor& initial) {
  block.tensors.push_back({.name = name,
                           .type = initial.type(),
                           .data = initial.has_data() ? pack(initial) : Bytes(),
                           .variable = true});
  return name;
}

std::string BlockBuilder::apply(const std::string& op, const std::vector<std::string>& inputs,
                                const TensorType& output, const AttributeMap& attributes) {
  std::string name = declare(output);
  add(op, inputs, {name}, attributes);
  return name;
}

void BlockBuilder::add(const std::string& op, const std::vector<std::string>& inputs,
                       const std::vector<std::string>& outputs, const AttributeMap& attributes) {
  block.operators.push_back({op, inputs, outputs, attributes});
}

Graph BlockBuilder::graph(const std::vector<BlockBuilder>& others, int minor_version) const {
  Graph graph{.version = minor_version == 0 ? Version{} : Version{1, 1, 0, true}, .blocks{block}};
  for (const BlockBuilder& other : others) graph.blocks.push_back(other.block);
  return graph;
}

Tensor tensor_of(const TensorType& type, const std::vector<double>& values) {
  Tensor tensor = Tensor::uninitialised(type);
  for (int64_t i = 0, size = type.size(); i < size; ++i)
    tensor.set_number(i, values[i % values.size()]);
  return tensor;
}

std::string schema_name(DType dtype) { return upper_case(name_of(dtype)); }

}  // namespace assay
