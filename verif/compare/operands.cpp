#include "verif/compare/operands.h"

#include <algorithm>

#include "core/packing.h"
#include "numeric/formats.h"

namespace assay {
namespace {

Block& entry_of(Graph& graph) { return graph.blocks[&graph.entry() - graph.blocks.data()]; }

}  // namespace

ValueIds data_operands(const Trace& trace) {
  ValueIds ids;
  for (ValueId id = 0; id < trace.values().size(); ++id) {
    const CheckedValue& value = trace.block().values[id];
    const auto takes_as_parameter = [&](size_t step) {
      const CheckedOperator& op = trace.op(step);
      const size_t i = std::ranges::find(op.inputs, id) - op.inputs.begin();
      return operand_at(op.declaration->inputs, i, op.inputs.size())->kind == Operand::Constant;
    };
    if ((value.is_input || value.is_constant) && has_format(value.tensor.dtype()) &&
        value.tensor.dtype() != DType::Shape &&
        std::ranges::none_of(trace.readers(id), takes_as_parameter)) {
      ids.push_back(id);
    }
  }
  return ids;
}

Specimen with_value(Specimen specimen, const std::string& name, const Tensor& value) {
  if (const auto input = specimen.graph.find_input(name)) {
    specimen.inputs[*input] = value;
  } else {
    std::ranges::find(entry_of(specimen.graph).tensors, name, &TensorDeclaration::name)->data =
        pack(value);
  }
  return specimen;
}

Specimen with_constants_fed(const Trace& trace) {
  Specimen specimen = trace.specimen();
  Block& entry = entry_of(specimen.graph);
  for (const ValueId id : data_operands(trace)) {
    if (trace.block().values[id].is_input) continue;
    const std::string name = trace.name(id);
    std::ranges::find(entry.tensors, name, &TensorDeclaration::name)->data = {};
    std::erase_if(entry.operators,
                  [&](const Operator& op) { return op.outputs == std::vector{name}; });
    entry.inputs.push_back(name);
    specimen.inputs.push_back(trace.values()[id]);
  }
  return specimen;
}

}  // namespace assay
