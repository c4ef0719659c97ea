// Composites that cut a tensor into several, or join several into one.
#include <algorithm>

#include "builder/composites/steps.h"
#include "builder/literals.h"
#include "core/level.h"
#include "numeric/integer.h"

namespace assay {
namespace {

Ints part_sizes(const Argument& parts_or_sizes, int64_t size) {
  if (const auto* partition = parts_or_sizes.as<Partition>()) return (*partition)(size);
  if (is_list(parts_or_sizes)) return integers_from(parts_or_sizes, "the sizes");

  const int64_t parts = integer_from(parts_or_sizes, "the number of parts");
  if (parts < 1 || parts > size) throw mistake("{} entries cannot make {} parts", size, parts);
  Ints sizes(parts, size / parts);
  for (int64_t i = 0; i < size % parts; ++i) ++sizes[i];
  return sizes;
}

// Where each tensor starts in a pack. `offsets` has a start and an end for each, or only the
// starts; without any, the tensors follow one another.
Ints starts_in_pack(const Argument& offsets, const Ints& sizes) {
  const Ints given = integers_from(offsets, "offsets");
  const bool has_ends = given.size() == 2 * sizes.size();
  if (!offsets.is_empty() && !has_ends && given.size() != sizes.size()) {
    throw mistake("{} tensors take {} offsets, a start and an end for each, not {}", sizes.size(),
                  2 * sizes.size(), given.size());
  }
  Ints starts;
  int64_t end = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const int64_t start = offsets.is_empty() ? end : given[has_ends ? 2 * i : i];
    if (start < end) throw mistake("tensor {} cannot start at {}, before {}", i, start, end);
    end = saturating_add(start, sizes[i]);
    if (has_ends && given[2 * i + 1] != end) {
      throw mistake("tensor {} has {} elements, but runs from {} to {}", i, sizes[i], start,
                    given[2 * i + 1]);
    }
    starts.push_back(start);
  }
  return starts;
}

}  // namespace

Symbols Builder::split(const Symbol& x, const Argument& parts_or_sizes, int64_t axis) {
  axis = axis_from(axis, x.rank());
  const int64_t whole = x.shape()[axis];
  const Ints sizes = part_sizes(parts_or_sizes, whole);
  int64_t total = 0;
  for (const int64_t size : sizes) total = saturating_add(total, std::max<int64_t>(size, 0));
  if (total != whole || std::ranges::min(sizes) < 1) {
    throw mistake("the sizes {} must be positive, and add up to {}", to_string(sizes), whole);
  }
  Symbols parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(sliced(x, axis, start, size));
    start += size;
  }
  return parts;
}

Symbol Builder::concat(const Symbols& tensors, int64_t axis) {
  if (tensors.size() == 1) {
    axis_from(axis, tensors.front().rank());
    return tensors.front();
  }
  // Level 8K limits a list, so a long one is joined in stages.
  constexpr int64_t longest = level_8k.max_tensor_list_size;
  if (std::ssize(tensors) <= longest) return op("CONCAT", {tensors, axis});
  Symbols groups;
  for (auto first = tensors.begin(); first != tensors.end();) {
    const auto last = first + std::min<int64_t>(longest, tensors.end() - first);
    groups.push_back(concat({first, last}, axis));
    first = last;
  }
  return concat(groups, axis);
}

Symbol Builder::param_pack_concat(const Symbols& tensors, const Argument& offsets) {
  Ints sizes;
  for (const Symbol& tensor : tensors) sizes.push_back(tensor.size());
  const Ints starts = starts_in_pack(offsets, sizes);
  Symbols pieces;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const int64_t gap = starts[i] - (i == 0 ? 0 : starts[i - 1] + sizes[i - 1]);
    pieces.push_back(pad(with_shape(tensors[i], {sizes[i]}), {gap, 0}));
  }
  return concat(pieces);
}

Symbols Builder::param_pack_split(const Symbol& x, const Argument& offsets,
                                  const Argument& shapes) {
  if (x.rank() != 1) throw mistake("a pack has rank 1, and this is {}", to_string(x.type()));
  std::vector<Shape> wanted;
  Ints sizes;
  for (const Argument& entry : items_from(shapes, "shapes")) {
    const Shape& shape = wanted.emplace_back(integers_from(entry, "shapes"));
    if (!TensorType{.shape = shape}.holds_elements()) {
      throw mistake("the sizes in {} must be positive", to_string(shape));
    }
    sizes.push_back(element_count(shape));
  }
  Symbols parts;
  for (const int64_t start : starts_in_pack(offsets, sizes)) {
    const size_t i = parts.size();
    if (sizes[i] > x.size() - start) {
      throw mistake("tensor {} runs past the pack's {} elements", i, x.size());
    }
    parts.push_back(with_shape(sliced(x, 0, start, sizes[i]), wanted[i]));
  }
  return parts;
}

}  // namespace assay
