#include "builder/inference.h"

#include <set>

#include "builder/literals.h"
#include "core/packing.h"
#include "runtime/analysis.h"

namespace assay {

void infer_outputs(WorkingGraph& work, const WorkingGraph::Step& step) {
  Block block{.name = "main"};
  std::set<WorkingGraph::Id> declared;
  for (const WorkingGraph::Id id : step.outputs) {
    declared.insert(id);
    block.tensors.push_back(work[id].declaration);
  }
  for (const WorkingGraph::Id id : step.inputs) {
    if (!declared.insert(id).second) continue;
    const Tensor& value = work[id].value;
    TensorDeclaration& tensor = block.tensors.emplace_back(work[id].declaration);
    if (tensor.variable) continue;
    if (value.dtype() == DType::Shape) {
      tensor.data = pack(value);
      block.operators.push_back({.op = "CONST_SHAPE", .outputs{tensor.name}});
    } else if (value.has_data()) {
      block.operators.push_back({.op = "CONST", .outputs{tensor.name}});
    } else {
      block.inputs.push_back(tensor.name);
    }
  }
  const size_t position = block.operators.size();
  block.operators.push_back(work.named(step));

  Graph graph{.version = work.version, .blocks{std::move(block)}};
  for (const size_t scope : step.scopes) work.write_blocks(scope, graph.blocks);
  const Analysis analysis = analyse(graph, Variables(graph), level_none);
  if (const Diagnostic* violation = decisive(analysis.violations)) {
    Diagnostic failure = *violation;
    if (!failure.where || failure.where->block.empty()) {
      failure.where = analysis.blocks.front().label(position);
      failure.where->index = work.scope().steps.size();
      failure.where->block = work.in_entry_block() ? "" : work.scope().name;
    }
    throw Error(std::move(failure));
  }

  for (size_t i = 0; i < step.outputs.size(); ++i) {
    WorkingGraph::Entry& output = work[step.outputs[i]];
    if (output.declaration.variable) continue;
    output.value = analysis.blocks.front().values[i].tensor;
    output.declaration.type = output.value.type();
  }
}

void check_declaration(const WorkingGraph& work, const TensorDeclaration& tensor) {
  if (!tensor.type.is_static()) {
    throw mistake("\"{}\" is {}, but the builder needs every dimension", tensor.name,
                  to_string(tensor.type));
  }
  Block block{.tensors{tensor}};
  if (!tensor.variable) block.inputs = {tensor.name};
  const Graph graph{.version = work.version, .blocks{std::move(block)}};
  const Analysis analysis = analyse(graph, Variables(graph), level_none);
  if (const Diagnostic* violation = decisive(analysis.violations)) throw Error(*violation);
}

}  // namespace assay
