#include "verif/compare/crop.h"

#include <algorithm>

#include "core/packing.h"
#include "numeric/integer.h"
#include "runtime/shapes.h"
#include "verif/compare/crop_rules.h"
#include "verif/compare/cut.h"

namespace assay {
namespace {

Tensor part_of(const Tensor& tensor, const Box& box) {
  if (box == whole_box(tensor.shape())) return tensor;
  if (is_block_scaled(tensor.dtype())) {
    Box blocks = box;
    blocks.back() = {box.back().first / scale_block_size, box.back().count / scale_block_size};
    if (box.back().count % scale_block_size != 0) throw unusable("", "a block cannot be split");
    return Tensor::with_scales(part_of(tensor.values(), box), part_of(tensor.scales(), blocks));
  }
  Shape shape;
  for (const Span& span : box) shape.push_back(span.count);
  Tensor part = Tensor::uninitialised({tensor.dtype(), shape});
  const Shape strides = strides_of(tensor.shape());
  const int64_t width = tensor.element_size();
  for (int64_t row = 0, size = part.size(); row < size; row += shape.back()) {
    const Shape index = index_of(shape, row);
    int64_t source = 0;
    for (size_t axis = 0; axis < box.size(); ++axis)
      source += (box[axis].first + index[axis]) * strides[axis];
    std::copy_n(tensor.data() + source * width, shape.back() * width, part.data() + row * width);
  }
  return part;
}

class Cropper {
 public:
  Cropper(const Trace& trace, ValueId output, const Kept& kept)
      : trace_(trace), output_(output), kept_(kept), fresh_(*trace.block().source) {}

  // Works back from the output. Returns whether every operator can give what its readers need.
  bool plan() {
    const Shape& shape = trace_.values()[output_].shape();
    Box wanted;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      wanted.push_back(choose({fmt::format("output.{}", axis), shape[axis], axis}));

    for (auto step = trace_.steps().rbegin(); step != trace_.steps().rend(); ++step) {
      const ValueId result = trace_.op(*step).outputs[0];
      const Shape& own = trace_.values()[result].shape();
      const Box box =
          boxes_.try_emplace(result, own == shape ? wanted : whole_box(own)).first->second;
      auto op = crop_operator(trace_, *step, box, [&](const std::string& name, int64_t size) {
        return choose({fmt::format("{}.{}", *step, name), size});
      });
      if (!op) return false;
      for (int64_t i = op->operands.first; i <= op->operands.last(); ++i) {
        const ValueId id = trace_.op(*step).inputs[i];
        const bool is_shared = trace_.writer(id) || trace_.block().values[id].variable;
        if (is_shared && boxes_.try_emplace(id, op->inputs[i]).first->second != op->inputs[i])
          return false;
      }
      operators_.emplace(*step, *std::move(op));
    }
    return true;
  }

  const std::vector<CropAxis>& axes() const { return axes_; }

  // The results' shapes are left open.
  Specimen build() && {
    const Block& source = *trace_.block().source;
    block_ = {.name = source.name, .region = source.region, .outputs = source.outputs};
    for (const auto& [id, box] : boxes_) {
      if (trace_.block().values[id].variable) declare_variable(id, box);
    }
    for (const auto& [step, change] : operators_) add(step, change);
    return {{.version = trace_.specimen().graph.version, .blocks{std::move(block_)}},
            std::move(inputs_)};
  }

 private:
  Span choose(const CropAxis& axis) {
    if (axis.size > 1 && std::ranges::count(axes_, axis.key, &CropAxis::key) == 0)
      axes_.push_back(axis);
    const auto entry = kept_.find(axis.key);
    return entry != kept_.end() ? entry->second : Span{0, axis.size};
  }

  void declare_variable(ValueId id, const Box& box) {
    TensorDeclaration variable = *trace_.block().values[id].declaration;
    const Tensor& initial = trace_.variables_before(0)[*trace_.block().values[id].variable];
    if (initial.has_data()) variable.data = pack(part_of(initial, box));
    for (size_t axis = 0; axis < box.size(); ++axis) variable.type.shape[axis] = box[axis].count;
    block_.tensors.push_back(std::move(variable));
  }

  void add(size_t step, const CroppedOperator& change) {
    const CheckedOperator& checked = trace_.op(step);
    if (checked.declaration->role == Role::Constant) {
      feed(checked.outputs[0], part_of(trace_.values()[checked.outputs[0]], change.output));
      return;
    }
    Operator op = trace_.source(step);
    op.attributes = change.attributes;
    for (int64_t i = change.operands.first; i <= change.operands.last(); ++i) {
      const ValueId id = checked.inputs[i];
      if (trace_.writer(id) || trace_.block().values[id].variable) continue;
      Tensor value = part_of(trace_.values()[id], change.inputs[i]);
      if (const auto shape = change.shapes.find(i); shape != change.shapes.end()) {
        value = value.clone();
        std::ranges::copy(shape->second, value.data<int64_t>());
      }
      op.inputs[i] = feed(id, value);
    }
    op.inputs.erase(op.inputs.begin(), op.inputs.begin() + change.operands.first);
    op.inputs.resize(change.operands.count);
    for (const ValueId id : trace_.results(step))
      declare(trace_.name(id), id, {.dtype = trace_.values()[id].dtype(), .unranked = true});
    block_.operators.push_back(std::move(op));
  }

  // Readers that need different parts of a tensor each get their own.
  std::string feed(ValueId id, const Tensor& value) {
    for (auto [entry, end] = fed_.equal_range(id); entry != end; ++entry) {
      const auto& [name, earlier] = entry->second;
      if (earlier.type() == value.type() && earlier.bytes() == value.bytes()) return name;
    }
    std::string name = fed_.contains(id) ? fresh_.like(trace_.name(id)) : trace_.name(id);
    fed_.emplace(id, std::pair{name, value});
    if (trace_.is_fixed(id)) {
      add_constant(block_, name, value);
    } else {
      declare(name, id, value.type());
      block_.inputs.push_back(name);
      inputs_.push_back(value);
    }
    return name;
  }

  void declare(const std::string& name, ValueId like, const TensorType& type) {
    block_.tensors.push_back({.name = name,
                              .type = type,
                              .is_unsigned = trace_.block().values[like].declaration->is_unsigned});
  }

  const Trace& trace_;
  ValueId output_;
  const Kept& kept_;
  FreshNames fresh_;
  std::vector<CropAxis> axes_;
  std::map<ValueId, Box> boxes_;
  std::map<size_t, CroppedOperator> operators_;
  std::multimap<ValueId, std::pair<std::string, Tensor>> fed_;
  Block block_;
  std::vector<Tensor> inputs_;
};

std::optional<Specimen> cropped_exactly(const Trace& trace, ValueId output, const Kept& kept) {
  Cropper cropper(trace, output, kept);
  if (!cropper.plan()) return std::nullopt;
  try {
    Specimen specimen = std::move(cropper).build();
    resolve_shapes(specimen.graph);
    Session(specimen.graph, trace.options()).run(specimen.inputs);
    return specimen;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<CropAxis> croppable_axes(const Trace& trace, ValueId output) {
  const Kept everything;
  Cropper cropper(trace, output, everything);
  cropper.plan();
  return cropper.axes();
}

std::optional<Specimen> cropped(const Trace& trace, ValueId output, const Kept& kept) {
  if (auto specimen = cropped_exactly(trace, output, kept)) return specimen;
  if (trace.specimen().graph.version.minor == 0) return std::nullopt;
  // Values that share a scale cannot be parted.
  Kept in_blocks = kept;
  for (const CropAxis& axis : croppable_axes(trace, output)) {
    const auto entry = in_blocks.find(axis.key);
    if (entry == in_blocks.end() || axis.size % scale_block_size != 0) continue;
    const int64_t first = entry->second.first / scale_block_size * scale_block_size;
    entry->second = {first, round_up(entry->second.last() + 1, scale_block_size) - first};
  }
  return cropped_exactly(trace, output, in_blocks);
}

}  // namespace assay
