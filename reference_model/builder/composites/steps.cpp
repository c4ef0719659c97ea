#include "builder/composites/steps.h"

#include <algorithm>

#include "builder/literals.h"
#include "builder/working_graph.h"
#include "ops/registry.h"

namespace assay {

Symbol symbol_from(Builder& builder, const Argument& value, DType dtype) {
  return fixed_type(value) ? builder.constant(value) : builder.constant(value, dtype);
}

Symbol with_shape(const Symbol& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  Builder builder = x.builder();
  WorkingGraph& work = WorkingGraph::of(builder);
  if (x.value().has_data() && x.dtype() != DType::Shape && element_count(shape) == x.size()) {
    return work.symbol(work.constant(x.value().reshaped(shape)));
  }

  // Going back to the source leaves a chain of reshapes as one.
  const WorkingGraph::Id id = work.local(x);
  Symbol source = work.symbol(work[id].elements_of.value_or(id));
  if (shape == source.shape()) return source;
  Symbol result = builder.op("RESHAPE", {source, shape});
  work[work.id_of(result)].elements_of = work.id_of(source);
  return result;
}

Symbol with_rank(const Symbol& x, int64_t rank) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), rank - x.rank(), 1);
  return with_shape(x, shape);
}

Symbol around_axis(const Symbol& x, int64_t axis) {
  const std::span<const int64_t> shape = x.shape();
  return with_shape(
      x, {element_count(shape.first(axis)), shape[axis], element_count(shape.subspan(axis + 1))});
}

Shape with_size(Shape shape, int64_t axis, int64_t size) {
  shape[axis] = size;
  return shape;
}

Symbol boxed(const Symbol& x, const Ints& start, const Ints& size) {
  return size == x.shape() ? x : x.builder().op("SLICE", {x, start, size});
}

Symbol sliced(const Symbol& x, int64_t axis, int64_t start, int64_t size) {
  return boxed(x, with_size(Ints(x.rank()), axis, start), with_size(x.shape(), axis, size));
}

Symbol reversed(const Symbol& x, int64_t axis) {
  return x.shape()[axis] == 1 ? x : x.builder().op("REVERSE", {x, axis});
}

Symbol zero_extended(const Symbol& x, int64_t axis, int64_t size) {
  const int64_t extra = size - x.shape()[axis];
  if (extra == 0) return x;
  return x.builder().op("PAD", {x, with_size(Ints(2 * x.rank()), 2 * axis + 1, extra)});
}

Symbol transposed(const Symbol& x, const Ints& order) {
  Shape shape;
  Ints moved;
  for (const int64_t axis : order) {
    shape.push_back(x.shape()[axis]);
    if (shape.back() > 1) moved.push_back(axis);
  }
  if (std::ranges::is_sorted(moved)) return with_shape(x, shape);
  return x.builder().op("TRANSPOSE", {x, order});
}

Shape broadcast_shape(const Symbols& tensors) {
  Shape shape;
  for (const Symbol& tensor : tensors) {
    const Shape before = shape;
    if (tensor.rank() > std::ssize(shape))
      shape.insert(shape.begin(), tensor.rank() - shape.size(), 1);
    auto size = shape.end() - tensor.rank();
    for (const int64_t own : tensor.shape()) {
      if (*size != own && *size != 1 && own != 1) {
        throw mistake("{} does not broadcast with {}", to_string(tensor.type()), to_string(before));
      }
      *size = std::max(*size, own);
      ++size;
    }
  }
  return shape;
}

Symbol converted(const Symbol& x, DType dtype) {
  return x.dtype() == dtype ? x : x.builder().op("CAST", {x, dtype});
}

DType working_type(const Builder& builder, const std::string& op, DType dtype) {
  for (const TypeRow& row : operator_named(op).rows) {
    if (row.types.front() == dtype && row.needs.since_minor() <= builder.version().minor) {
      return dtype;
    }
  }
  // The operator's own check refuses the types that would not come back as they were.
  if (info(dtype).bits > 32 || is_block_scaled(dtype)) return dtype;
  return info(dtype).is_float ? DType::Fp32 : DType::Int32;
}

}  // namespace assay
