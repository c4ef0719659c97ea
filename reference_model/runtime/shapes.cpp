#include "runtime/shapes.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/analysis.h"

namespace assay {
namespace {

// RESHAPE and SLICE end with the shape of their output, where -1 stands for what follows from the
// input. No other operator ends with a shape that can be negative and has the output's rank, except
// RESIZE, whose output has rank 4 and whose border has two entries.
bool leaves_output_shape_open(const CheckedBlock& block, const CheckedOperator& op) {
  if (op.inputs.empty() || op.outputs.size() != 1) return false;
  if (block.values[op.outputs.front()].tensor.dtype() == DType::Shape) return false;
  const Tensor& last = block.values[op.inputs.back()].tensor;
  return last.dtype() == DType::Shape && last.has_data() &&
         last.size() == block.values[op.outputs.front()].tensor.rank() &&
         std::ranges::count(last.integers(), dynamic) > 0;
}

Block resolved(const CheckedBlock& checked) {
  Block block = *checked.source;
  std::unordered_set<std::string> names;
  for (const CheckedValue& value : checked.values) {
    names.emplace(value.name);
    if (value.declaration == nullptr || !value.is_sound) continue;
    block.tensors[value.declaration - checked.source->tensors.data()].type = value.tensor.type();
  }

  // Operators may share a shape that they resolve differently, so each gets a new one.
  std::vector<Operator> constants;
  for (const CheckedOperator& op : checked.operators) {
    if (!leaves_output_shape_open(checked, op)) continue;
    const CheckedValue& output = checked.values[op.outputs.front()];
    const Shape& shape = output.tensor.shape();
    std::string name = fmt::format("{}_shape", output.name);
    while (!names.insert(name).second) name += '_';
    block.tensors.push_back({.name = name,
                             .type{DType::Shape, {std::ssize(shape)}},
                             .data = Bytes(std::string(reinterpret_cast<const char*>(shape.data()),
                                                       shape.size() * sizeof(int64_t)))});
    constants.push_back({.op = "CONST_SHAPE", .outputs = {name}});
    block.operators[op.index].inputs.back() = name;
  }
  block.operators.insert(block.operators.begin(), constants.begin(), constants.end());
  return block;
}

}  // namespace

void fix_input_shape(Graph& graph, const std::string& name, const Shape& shape) {
  Block& entry = graph.blocks[&graph.entry() - graph.blocks.data()];
  const auto input = std::ranges::find(entry.tensors, entry.inputs[graph.input_position(name)],
                                       &TensorDeclaration::name);
  if (input == entry.tensors.end()) return;  // Validation reports this.
  if (!input->type.admits(shape)) {
    throw unusable(graph.file, "input \"{}\" is {}, so its shape cannot be {}", name,
                   to_string(input->type), to_string(shape));
  }
  input->type = {input->type.dtype, shape};
}

void resolve_shapes(Graph& graph) {
  for (const TensorDeclaration* input : graph.entry().find(graph.entry().inputs)) {
    if (input == nullptr || input->type.is_static()) continue;
    throw unusable(graph.file, "input \"{}\" is {}; give its shape too", input->name,
                   to_string(input->type));
  }
  const Analysis analysis = analyse(graph, Variables(graph), level_none);
  if (const Diagnostic* violation = decisive(analysis.violations)) throw Error(*violation);

  // A block that runs with several shapes must stay dynamic.
  std::vector<size_t> uses(graph.blocks.size());
  for (const CheckedBlock& block : analysis.blocks) ++uses[block.source - graph.blocks.data()];
  std::vector<Block> blocks = graph.blocks;
  for (const CheckedBlock& block : analysis.blocks) {
    const size_t i = block.source - graph.blocks.data();
    if (uses[i] == 1) blocks[i] = resolved(block);
  }
  graph.blocks = std::move(blocks);
}

}  // namespace assay
