// Composites that read or change a tensor's shape, or the order of its axes.
#include <algorithm>
#include <numeric>
#include <utility>

#include "builder/composites/steps.h"
#include "builder/literals.h"
#include "builder/values.h"

namespace assay {
namespace {

// For each of `rank` axes, whether the list names it.
std::vector<bool> named_axes(const Ints& axes, int64_t rank) {
  std::vector<bool> is_named(rank);
  for (const int64_t given : axes) {
    const int64_t axis = axis_from(given, rank);
    if (is_named[axis]) throw mistake("{} names axis {} twice", to_string(axes), axis);
    is_named[axis] = true;
  }
  return is_named;
}

void require_droppable(const Symbol& x, int64_t axis) {
  if (x.shape()[axis] == 1) return;
  throw mistake("axis {} of {} cannot be dropped: its size is not 1", axis, to_string(x.type()));
}

}  // namespace

Symbol Builder::shape_of(const Symbols& tensors, const Argument& axis) {
  if (tensors.empty()) throw mistake("there are no tensors");
  Shape shape = broadcast_shape(tensors);
  if (!axis.is_empty()) shape = {shape[axis_from(integer_from(axis, "axis"), std::ssize(shape))]};
  // No tensor is empty, but a shape_t may be.
  return shape.empty() ? constant(shape_value({})) : constant(shape, DType::Int32);
}

Symbol Builder::reshape(const Symbol& x, const Argument& shape) {
  if (fixed_type(shape) == DType::Shape) return op("RESHAPE", {x, shape});
  const Shape asked = integers_from(shape, "shape");
  Shape result = asked;
  const auto open = std::ranges::find(result, dynamic);
  if (open != result.end()) *open = 1;
  if (std::ranges::any_of(result, [](int64_t size) { return size < 1; })) {
    throw mistake("the sizes in {} must be positive, but for one -1", to_string(asked));
  }
  if (open != result.end()) *open = x.size() / element_count(result);
  // RESHAPE's own rule reports sizes that do not multiply out.
  return element_count(result) == x.size() ? with_shape(x, result) : op("RESHAPE", {x, asked});
}

Symbol Builder::broadcast_to(const Symbol& x, const Argument& shape) {
  const Shape target = integers_from(shape, "shape");
  const auto refusal = [&] {
    return mistake("{} does not broadcast to {}", to_string(x.type()), to_string(target));
  };
  if (x.rank() > std::ssize(target)) throw refusal();
  Symbol source = with_rank(x, std::ssize(target));
  Ints multiples;
  for (const int64_t size : source.shape()) {
    const int64_t wanted = target[multiples.size()];
    if (wanted < 1 || (size != wanted && size != 1)) throw refusal();
    multiples.push_back(wanted / size);
  }
  return source.shape() == target ? source : op("TILE", {source, multiples});
}

Symbol Builder::dimshuffle(const Symbol& x, const Argument& pattern) {
  const Ints entries = integers_from(pattern, "pattern");
  Ints order;
  for (const int64_t entry : entries) {
    if (entry < -1) throw mistake("a pattern holds axes and -1, not {}", entry);
    if (entry != -1) order.push_back(entry);
  }
  const std::vector<bool> is_kept = named_axes(order, x.rank());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (is_kept[axis]) continue;
    require_droppable(x, axis);
    order.push_back(axis);
  }
  Shape shape;
  for (const int64_t entry : entries) shape.push_back(entry == -1 ? 1 : x.shape()[entry]);
  return with_shape(transposed(x, order), shape);
}

Symbol Builder::add_axes(const Symbol& x, const Argument& axes) {
  const Ints added = integers_from(axes, "axes");
  Shape shape;
  auto next = x.shape().begin();
  for (const bool is_new : named_axes(added, x.rank() + std::ssize(added))) {
    shape.push_back(is_new ? 1 : *next++);
  }
  return with_shape(x, shape);
}

Symbol Builder::remove_axes(const Symbol& x, const Argument& axes) {
  const std::vector<bool> is_removed = named_axes(integers_from(axes, "axes"), x.rank());
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    is_removed[axis] ? require_droppable(x, axis) : shape.push_back(x.shape()[axis]);
  }
  return with_shape(x, shape);
}

Symbol Builder::swap_axes(const Symbol& x, int64_t a, int64_t b) {
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis_from(a, x.rank())], order[axis_from(b, x.rank())]);
  return transposed(x, order);
}

// A swap is its own inverse, and so its own adjoint.
Symbol Builder::swap_axes_backward(const Symbol& grad, int64_t a, int64_t b) {
  return swap_axes(grad, a, b);
}

}  // namespace assay
