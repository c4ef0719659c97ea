// Padding with a constant, a mirror image or the edge, and the adjoint of each.
#include <algorithm>

#include "builder/composites/steps.h"
#include "builder/literals.h"
#include "core/text.h"

namespace assay {
namespace {

enum class PadMode : uint8_t { Constant, Reflect, Replicate };

PadMode pad_mode_named(const std::string& name) {
  const std::string mode = lower_case(name);
  if (mode == "constant") return PadMode::Constant;
  if (mode == "reflect") return PadMode::Reflect;
  if (mode == "replicate" || mode == "edge") return PadMode::Replicate;
  throw mistake(R"(the mode is "constant", "reflect" or "replicate", not "{}")", name);
}

Ints amounts_from(const Argument& pairs, const Symbol& x) {
  Ints amounts = integers_from(pairs, "pairs");
  if (std::ssize(amounts) != 2 * x.rank()) {
    throw mistake("{} takes a (before, after) pair for each axis, not {}", to_string(x.type()),
                  to_string(amounts));
  }
  if (std::ranges::any_of(amounts, [](int64_t n) { return n < 0 || n > INT32_MAX; })) {
    throw mistake("the amounts in {} must be from 0 to 2^31 - 1", to_string(amounts));
  }
  return amounts;
}

// Adds entries to both ends of one axis, as copies of entries that it has.
struct Extension {
  int64_t axis;
  int64_t size;  // without them
  int64_t before;
  int64_t after;
  bool mirrors;  // or else repeats the edge

  // The entries that make the margin at one end.
  Slice source(bool is_front) const {
    const int64_t count = mirrors ? (is_front ? before : after) : 1;
    const int64_t skipped = mirrors ? 1 : 0;
    const int64_t start = is_front ? skipped : size - skipped - count;
    return {start, start + count};
  }
};

// A mirror reaches one entry short of the axis, so a wider margin takes several extensions. All
// but the last add whole periods, so that the next mirror stands in the right place.
std::vector<Extension> extensions_of(const Shape& shape, const Ints& amounts, PadMode mode) {
  std::vector<Extension> extensions;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const int64_t period = shape[axis] - 1;
    Extension next{axis, shape[axis], 0, 0, mode == PadMode::Reflect && period > 0};
    const auto share = [&](int64_t wanted) {
      return !next.mirrors || wanted < next.size ? wanted : (next.size - 1) / period * period;
    };
    for (int64_t before = amounts[2 * axis], after = amounts[2 * axis + 1]; before + after > 0;) {
      next.before = share(before);
      next.after = share(after);
      extensions.push_back(next);
      before -= next.before;
      after -= next.after;
      next.size += next.before + next.after;
    }
  }
  return extensions;
}

Argument index_along(const Extension& extension, bool is_front) {
  Arguments index(extension.axis, Slice{});
  index.emplace_back(extension.source(is_front));
  return index;
}

Symbol extended(const Symbol& x, const Extension& extension) {
  Builder builder = x.builder();
  const auto margin = [&](bool is_front, int64_t count) {
    const Symbol source = x[index_along(extension, is_front)];
    return extension.mirrors
               ? reversed(source, extension.axis)
               : builder.broadcast_to(source, with_size(x.shape(), extension.axis, count));
  };
  Symbols pieces{x};
  if (extension.before > 0) pieces.insert(pieces.begin(), margin(true, extension.before));
  if (extension.after > 0) pieces.push_back(margin(false, extension.after));
  return builder.concat(pieces, extension.axis);
}

// Adds each margin of the gradient to the entries that it was copied from.
Symbol folded_back(const Symbol& grad, const Extension& extension) {
  Builder builder = grad.builder();
  const auto [axis, size, before, after, mirrors] = extension;
  Symbol core = sliced(grad, axis, before, size);
  for (const bool is_front : {true, false}) {
    const int64_t count = is_front ? before : after;
    if (count == 0) continue;
    const Symbol margin = sliced(grad, axis, is_front ? 0 : before + size, count);
    const Symbol share =
        mirrors || count == 1 ? reversed(margin, axis) : builder.op("REDUCE_SUM", {margin, axis});
    core = builder.incr_subtensor(core, index_along(extension, is_front), share);
  }
  return core;
}

}  // namespace

Symbol Builder::pad(const Symbol& x, const Argument& pairs, const std::string& mode,
                    const Argument& value) {
  const Ints amounts = amounts_from(pairs, x);
  if (pad_mode_named(mode) == PadMode::Constant) {
    if (std::ranges::count(amounts, 0) == std::ssize(amounts)) return x;
    return op("PAD", {x, fixed_type(pairs) == DType::Shape ? pairs : amounts, value});
  }
  if (!value.is_empty()) throw mistake("only the mode \"constant\" takes a value");
  Symbol result = x;
  for (const Extension& extension : extensions_of(x.shape(), amounts, pad_mode_named(mode))) {
    result = extended(result, extension);
  }
  return result;
}

Symbol Builder::pad_backward(const Symbol& grad, const Argument& pairs, const std::string& mode) {
  const Ints amounts = amounts_from(pairs, grad);
  Ints start;
  Shape shape;
  for (int64_t axis = 0; axis < grad.rank(); ++axis) {
    start.push_back(amounts[2 * axis]);
    shape.push_back(grad.shape()[axis] - amounts[2 * axis] - amounts[2 * axis + 1]);
    if (shape.back() < 1) {
      throw mistake("the padding {} leaves nothing of axis {} of {}", to_string(amounts), axis,
                    to_string(grad.type()));
    }
  }
  if (pad_mode_named(mode) == PadMode::Constant || shape == grad.shape()) {
    return boxed(grad, start, shape);
  }

  std::vector<Extension> extensions = extensions_of(shape, amounts, pad_mode_named(mode));
  std::ranges::reverse(extensions);
  Symbol result = converted(grad, working_type(*this, "REDUCE_SUM", grad.dtype()));
  for (const Extension& extension : extensions) result = folded_back(result, extension);
  return converted(result, grad.dtype());
}

}  // namespace assay
