// Makes a graph of one operator from a case.
#include <algorithm>

#include "verif/generate/cases.h"

namespace assay {

OperatorDraft draft_of(const RowCases& row, const OperatorCase& test) {
  OperatorDraft draft{test.inputs, test.attributes};
  for (const Operand& output : row.op.outputs) {
    const DType dtype = row.type(output.type);
    if (dtype != DType::Unknown) draft.outputs.push_back({.dtype = dtype, .unranked = true});
  }
  draft.tiled.assign(test.shape_length, dynamic);
  return draft;
}

void separate_scales(OperatorDraft& draft) {
  std::vector<Tensor> inputs;
  for (const Tensor& input : draft.inputs) {
    inputs.push_back(input.values());
    if (is_block_scaled(input.dtype())) inputs.push_back(input.scales());
  }
  draft.inputs = std::move(inputs);
}

OperatorDraft as_declared(const Declaration& op, OperatorDraft draft) {
  if (has_separate_scales(op)) separate_scales(draft);
  for (const Operand& operand : op.inputs) {
    if (const auto entry = draft.attributes.find(operand.name); entry != draft.attributes.end())
      draft.inputs.push_back(shape_value(std::get<Ints>(entry->second)));
  }
  const std::vector<AttributeDescription> own = op.attributes();
  std::erase_if(draft.attributes, [&](const auto& entry) {
    return std::ranges::count(own, entry.first, &AttributeDescription::name) == 0;
  });
  return draft;
}

Builder one_operator(const Declaration& op, const OperatorDraft& source, Feed feed,
                     const Version& version) {
  const OperatorDraft draft = as_declared(op, source);
  Builder main = Builder::unchecked(version);
  if (op.role == Role::Constant) {
    main.output(main.constant(draft.inputs.at(0)));
    return main;
  }
  Symbols operands;
  for (const Tensor& value : draft.inputs) {
    const Operand* operand = operand_at(op.inputs, operands.size(), draft.inputs.size());
    const bool is_fixed = operand != nullptr && operand->kind == Operand::Constant;
    const bool is_first =
        operands.empty() || (operands.size() == 1 && value.dtype() == DType::Fp8UE8M0);
    const bool is_input = feed == Feed::Dynamic || (feed == Feed::Variable && !is_fixed) ||
                          (feed == Feed::FirstOnly && is_first && !is_fixed);
    operands.push_back(is_input && value.dtype() != DType::Shape ? main.input(value)
                                                                 : main.constant(value));
  }
  Symbols results;
  for (const TensorType& type : draft.outputs) results.push_back(main.declare(type));
  main.connect(std::string(op.name), operands, results, draft.attributes);

  const auto unit = [&] {
    return main.input(tensor_of({DType::Bool, Shape(draft.tiled.size(), 1)}, {1}));
  };
  for (const Symbol& result : results) {
    main.output(result.dtype() != DType::Shape
                    ? result
                    : main.append("TILE", {unit(), result}, {DType::Bool, draft.tiled}));
  }
  if (results.empty()) main.output(main.append("IDENTITY", {unit()}, {DType::Bool, draft.tiled}));
  return main;
}

Analysis resolve(Graph& graph) {
  Analysis analysis = analyse(graph, Variables(graph), level_8k);
  for (const CheckedBlock& block : analysis.blocks) {
    Block& source = graph.blocks[block.source - graph.blocks.data()];
    for (const CheckedValue& value : block.values) {
      if (value.declaration != nullptr)
        source.tensors[value.declaration - source.tensors.data()].type = value.tensor.type();
    }
  }
  return analysis;
}

OperatorDraft with_shapes(const Declaration& op, OperatorDraft draft, const Version& version) {
  Graph graph = one_operator(op, draft, Feed::Variable, version).build();
  resolve(graph);
  const Block& block = graph.entry();
  const Operator& own = *std::ranges::find(block.operators, op.name, &Operator::op);
  draft.outputs.clear();
  for (const TensorDeclaration* output : block.find(own.outputs))
    draft.outputs.push_back(output->type);
  if (!draft.tiled.empty()) draft.tiled = block.find(block.outputs).front()->type.shape;
  return draft;
}

}  // namespace assay
