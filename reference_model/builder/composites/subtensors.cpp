// Reading and writing the part of a tensor that a Python index selects. TOSA has no strided slice,
// so a step is made by viewing the axis as [count, step] and keeping the first column.
#include <algorithm>

#include "builder/composites/steps.h"
#include "builder/literals.h"

namespace assay {
namespace {

// The entries that an index takes along one axis, lowest first.
struct Run {
  int64_t first = 0;
  int64_t count = 1;
  int64_t step = 1;
  bool is_reversed = false;
  std::optional<Symbol> position;  // instead of `first`, if only a run will tell

  int64_t extent() const { return (count - 1) * step + 1; }
};

struct Selection {
  std::vector<Run> runs;  // one for each axis
  Shape shape;            // as NumPy gives it

  Shape counts() const {
    Shape sizes;
    for (const Run& run : runs) sizes.push_back(run.count);
    return sizes;
  }
};

Run run_of(const Slice& slice, int64_t size, int64_t axis) {
  if (slice.step == 0) throw mistake("the step on axis {} is 0", axis);
  const int64_t step = std::clamp(slice.step, -size, size);
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](std::optional<int64_t> given, bool defaults_to_lowest) {
    if (!given) return defaults_to_lowest ? lowest : lowest + size;
    return std::clamp(*given < 0 ? *given + size : *given, lowest, lowest + size);
  };
  const int64_t start = bound(slice.start, step > 0);
  const int64_t distance = (bound(slice.stop, step < 0) - start) * (step > 0 ? 1 : -1);
  if (distance <= 0) {
    throw mistake("the slice takes none of the {} entries of axis {}, and no tensor may be empty",
                  size, axis);
  }
  const int64_t count = (distance - 1) / std::abs(step) + 1;
  return {std::min(start, start + (count - 1) * step), count, count > 1 ? std::abs(step) : 1,
          step < 0};
}

Run run_at(const Argument& entry, int64_t size, int64_t axis) {
  const auto* symbol = entry.as<Symbol>();
  if (entry.as<Argument::List>() != nullptr || natural_type(entry) == DType::Bool ||
      (symbol != nullptr ? symbol->size() != 1 : is_list(entry))) {
    throw mistake("an index holds integers, slices, ... and None, but no arrays or masks");
  }
  if (symbol != nullptr && !symbol->value().has_data()) {
    Builder builder = symbol->builder();
    const Symbol given = with_shape(*symbol, {1, 1});
    const Symbol offset = builder.op("SELECT", {builder.op("GREATER", {0, given}), size, 0});
    return {.position = builder.op("ADD", {given, offset})};
  }
  const int64_t index = integer_from(entry, "an index");
  if (index < -size || index >= size) {
    throw mistake("axis {} has {} entries, so there is no index {}", axis, size, index);
  }
  return {index < 0 ? index + size : index};
}

Selection selection_of(const Symbol& x, const Argument& index) {
  const auto* list = index.as<Argument::List>();
  Arguments entries = list != nullptr ? *list : Arguments(1, index);
  const auto is_ellipsis = [](const Argument& entry) { return entry.as<Ellipsis>() != nullptr; };
  if (std::ranges::none_of(entries, is_ellipsis)) entries.emplace_back(Ellipsis{});
  if (std::ranges::count_if(entries, is_ellipsis) > 1)
    throw mistake("an index has one ... at most");
  const int64_t named =
      std::ssize(entries) - 1 - std::ranges::count_if(entries, &Argument::is_empty);
  if (named > x.rank()) throw mistake("{} cannot take {} indices", to_string(x.type()), named);
  entries.insert(entries.erase(std::ranges::find_if(entries, is_ellipsis)), x.rank() - named,
                 Slice{});

  Selection selection;
  for (const Argument& entry : entries) {
    const int64_t axis = std::ssize(selection.runs);
    if (entry.is_empty()) {
      selection.shape.push_back(1);
    } else if (const auto* slice = entry.as<Slice>()) {
      selection.runs.push_back(run_of(*slice, x.shape()[axis], axis));
      selection.shape.push_back(selection.runs.back().count);
    } else {
      selection.runs.push_back(run_at(entry, x.shape()[axis], axis));
    }
  }
  return selection;
}

// `span` has just the run's extent along the axis. The result is [before, count, step * after].
Symbol in_steps(const Symbol& span, int64_t axis, const Run& run) {
  const Symbol whole = zero_extended(around_axis(span, axis), 1, run.count * run.step);
  return with_shape(whole, {whole.shape()[0], run.count, run.step * whole.shape()[2]});
}

// GATHER, or with a `row` SCATTER, at the run's position. They take no bool.
Symbol at_position(const Symbol& x, int64_t axis, const Run& run,
                   const std::optional<Symbol>& row) {
  Builder builder = x.builder();
  const std::string op = row ? "SCATTER" : "GATHER";
  const DType dtype = x.dtype() == DType::Bool ? DType::Int8 : x.dtype();
  const Symbol rows = around_axis(converted(x, dtype), axis);
  const Symbol position = dtype == DType::Int64 ? converted(*run.position, dtype) : *run.position;
  Arguments operands{rows, builder.broadcast_to(position, {rows.shape()[0], 1})};
  if (row) operands.emplace_back(around_axis(converted(*row, dtype), axis));
  return with_shape(converted(builder.op(op, operands), x.dtype()),
                    row ? x.shape() : with_size(x.shape(), axis, 1));
}

// Finishes the job for an axis that has been cut to the run's extent.
Symbol thinned(Symbol span, int64_t axis, const Run& run) {
  if (run.position) return at_position(span, axis, run, {});
  if (run.step > 1) {
    const Symbol steps = in_steps(span, axis, run);
    span = with_shape(sliced(steps, 2, 0, steps.shape()[2] / run.step),
                      with_size(span.shape(), axis, run.count));
  }
  return run.is_reversed ? reversed(span, axis) : span;
}

// The result keeps every axis.
Symbol taken(const Symbol& x, const std::vector<Run>& runs) {
  Ints start;
  Ints size;
  for (const Run& run : runs) {
    size.push_back(run.position ? x.shape()[start.size()] : run.extent());
    start.push_back(run.first);
  }
  Symbol part = boxed(x, start, size);
  for (int64_t axis = 0; axis < x.rank(); ++axis) part = thinned(part, axis, runs[axis]);
  return part;
}

// `x` with `value` in the run along one axis.
Symbol replaced_along(const Symbol& x, int64_t axis, const Run& run, Symbol value) {
  if (run.position) return at_position(x, axis, run, value);
  Builder builder = x.builder();
  if (run.is_reversed) value = reversed(value, axis);
  if (run.step > 1) {
    const Symbol span = sliced(x, axis, run.first, run.extent());
    const Symbol steps = in_steps(span, axis, run);
    const Symbol column = around_axis(value, axis);
    const int64_t after = column.shape()[2];
    const Symbol mixed =
        builder.concat({column, sliced(steps, 2, after, steps.shape()[2] - after)}, 2);
    const Symbol whole = with_shape(mixed, {mixed.shape()[0], run.count * run.step, after});
    value = with_shape(sliced(whole, 1, 0, run.extent()), span.shape());
  }
  const int64_t end = run.first + run.extent();
  Symbols pieces{value};
  if (run.first > 0) pieces.insert(pieces.begin(), sliced(x, axis, 0, run.first));
  if (end < x.shape()[axis]) pieces.push_back(sliced(x, axis, end, x.shape()[axis] - end));
  return builder.concat(pieces, axis);
}

// Takes the run along this axis, replaces within it along the later ones, and puts it back.
Symbol replaced(const Symbol& x, const std::vector<Run>& runs, const Symbol& value, int64_t axis) {
  if (axis == x.rank()) return value;
  const Run& run = runs[axis];
  const Symbol span = run.position ? x : sliced(x, axis, run.first, run.extent());
  return replaced_along(x, axis, run, replaced(thinned(span, axis, run), runs, value, axis + 1));
}

// As in NumPy's assignments, it may have more axes than the selection if those have size 1.
Symbol value_for(const Symbol& x, const Selection& selection, const Argument& given) {
  Builder builder = x.builder();
  const Symbol value = symbol_from(builder, given, x.dtype());
  if (value.dtype() != x.dtype()) {
    throw mistake("the value is {}, and the tensor {}", to_string(value.type()),
                  to_string(x.type()));
  }
  Shape shape = value.shape();
  while (shape.size() > selection.shape.size() && shape.front() == 1) shape.erase(shape.begin());
  return with_shape(builder.broadcast_to(with_shape(value, shape), selection.shape),
                    selection.counts());
}

}  // namespace

Symbol Builder::subtensor(const Symbol& x, const Argument& index) {
  const Selection selection = selection_of(x, index);
  return with_shape(taken(x, selection.runs), selection.shape);
}

Symbol Builder::index_at(const Symbol& x, const Argument& axis, const Argument& index) {
  const Arguments pairs =
      index.is_empty() ? items_from(axis, "without an index, axis") : Arguments(1, {axis, index});
  Arguments entries(x.rank(), Slice{});
  for (const Argument& pair : pairs) {
    const Arguments parts = items_from(pair, "each (axis, index)");
    if (parts.size() != 2 || parts[1].is_empty() || parts[1].as<Slice>() != nullptr) {
      throw mistake("each pair is an axis and one index");
    }
    const int64_t chosen = axis_from(integer_from(parts[0], "axis"), x.rank());
    if (entries[chosen].as<Slice>() == nullptr) throw mistake("axis {} is named twice", chosen);
    entries[chosen] = parts[1];
  }
  return subtensor(x, entries);
}

Symbol Builder::set_subtensor(const Symbol& x, const Argument& index, const Argument& value) {
  const Selection selection = selection_of(x, index);
  return replaced(x, selection.runs, value_for(x, selection, value), 0);
}

Symbol Builder::incr_subtensor(const Symbol& x, const Argument& index, const Argument& value) {
  const Selection selection = selection_of(x, index);
  const std::string adder = x.dtype() == DType::Bool ? "LOGICAL_OR" : "ADD";
  const DType working = working_type(*this, adder, x.dtype());
  const Symbol sum = op(adder, {converted(taken(x, selection.runs), working),
                                converted(value_for(x, selection, value), working)});
  return replaced(x, selection.runs, converted(sum, x.dtype()), 0);
}

}  // namespace assay
