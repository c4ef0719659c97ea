#include "api/shape_ports.h"

#include <algorithm>

#include "api/elements.h"
#include "runtime/analysis.h"
#include "runtime/session.h"

namespace assay {
namespace {

bool is_shape(const TensorDeclaration* tensor) {
  return tensor != nullptr && tensor->type.dtype == DType::Shape;
}

// Leaves the block only its tensor inputs, and gives their values.
std::vector<Tensor> fix_shape_inputs(Block& block, std::span<const Tensor> inputs) {
  const std::vector<std::string> names = std::exchange(block.inputs, {});
  const std::vector<const TensorDeclaration*> declared = block.find(names);
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < names.size(); ++i) {
    check_elements(inputs[i], role_of("input", names[i]));
    if (is_shape(declared[i])) {
      block.tensors[declared[i] - block.tensors.data()].data = inputs[i].bytes();
      block.operators.insert(block.operators.begin(), {.op = "CONST_SHAPE", .outputs{names[i]}});
    } else {
      block.inputs.push_back(names[i]);
      tensors.push_back(inputs[i]);
    }
  }
  return tensors;
}

}  // namespace

bool has_shape_ports(const Graph& graph) {
  const Block& entry = graph.entry();
  return std::ranges::any_of(entry.tensors, [&](const TensorDeclaration& tensor) {
    return is_shape(&tensor) && (std::ranges::count(entry.inputs, tensor.name) > 0 ||
                                 std::ranges::count(entry.outputs, tensor.name) > 0);
  });
}

std::vector<Tensor> run_with_shape_ports(Graph graph, std::span<const Tensor> inputs,
                                         const Options& options) {
  Block& entry = graph.blocks[&graph.entry() - graph.blocks.data()];
  const std::vector<Tensor> tensors = fix_shape_inputs(entry, inputs);
  const std::vector<std::string> names = std::exchange(entry.outputs, {});
  const std::vector<const TensorDeclaration*> declared = entry.find(names);
  for (size_t i = 0; i < names.size(); ++i) {
    if (!is_shape(declared[i])) entry.outputs.push_back(names[i]);
  }

  Session session(graph, options);
  std::vector<Tensor> results(entry.outputs.size());
  session.run_into(tensors, results);
  // Validation has resolved every shape that an operator makes.
  const std::vector<CheckedValue>& values = session.analysis().blocks.front().values;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!is_shape(declared[i])) continue;
    const auto value = std::ranges::find(values, names[i], &CheckedValue::name);
    if (value == values.end() || !value->tensor.has_data()) {
      throw unusable(graph.file, "nothing makes the output \"{}\"", names[i]);
    }
    results.insert(results.begin() + static_cast<int64_t>(i), value->tensor.clone());
  }
  return results;
}

}  // namespace assay
