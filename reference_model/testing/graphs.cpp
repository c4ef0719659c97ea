#include "testing/graphs.h"

#include "core/packing.h"

namespace assay::testing {

std::string TestBlock::declare(const TensorType& type) {
  block.tensors.push_back({.name = fmt::format("t{}", block.tensors.size()), .type = type});
  return block.tensors.back().name;
}

std::string TestBlock::input(const TensorType& type) {
  return block.inputs.emplace_back(declare(type));
}

std::string TestBlock::input(const Tensor& value) {
  return input(values.emplace_back(value).type());
}

std::string TestBlock::constant(const Tensor& value) {
  std::string name =
      apply(value.dtype() == DType::Shape ? "CONST_SHAPE" : "CONST", {}, value.type());
  block.tensors.back().data = pack(value);
  return name;
}

std::string TestBlock::variable(const std::string& name, const Tensor& initial) {
  block.tensors.push_back({.name = name,
                           .type = initial.type(),
                           .data = initial.has_data() ? pack(initial) : Bytes(),
                           .variable = true});
  return name;
}

std::string TestBlock::apply(const std::string& op, const std::vector<std::string>& inputs,
                             const TensorType& output, const AttributeMap& attributes) {
  std::string name = declare(output);
  add(op, inputs, {name}, attributes);
  return name;
}

void TestBlock::add(const std::string& op, const std::vector<std::string>& inputs,
                    const std::vector<std::string>& outputs, const AttributeMap& attributes) {
  block.operators.push_back({op, inputs, outputs, attributes});
}

Graph TestBlock::graph(const std::vector<TestBlock>& others, int minor_version) const {
  Graph graph{.version = minor_version == 0 ? Version{} : Version{1, 1, 0, true}, .blocks{block}};
  for (const TestBlock& other : others) graph.blocks.push_back(other.block);
  return graph;
}

}  // namespace assay::testing
