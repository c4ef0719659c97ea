// Reductions and pools: each output folds some input elements, strictly in order. Speed comes from
// folding for many outputs side by side, never from reordering.
//
// A Fold has three members:
//   State start()
//   State step(State state, Value<In> value, auto& check)
//   Value<Out> finish(State state, int64_t count, auto& check)
// A search has no `finish`. Its result is the position of the last term that changed its state.
#pragma once

#include <array>

#include "core/function_ref.h"
#include "kernels/call.h"
#include "kernels/checks.h"
#include "kernels/window.h"
#include "numeric/formats.h"
#include "numeric/isa.h"

namespace assay {

// The usual Fold, whose state is its result: state = combine(state, value, check).
template <class State, class Combine>
struct Accumulation {
  State initial;
  Combine combine;

  State start() const { return initial; }
  State step(State state, State value, auto& check) const { return combine(state, value, check); }
  State finish(State state, int64_t /*count*/, auto& /*check*/) const { return state; }
};
template <class State, class Combine>
Accumulation(State, Combine) -> Accumulation<State, Combine>;

// Neighbouring outputs ("lanes") that fold the same pattern of neighbouring terms.
struct FoldGroup {
  static constexpr int64_t max_lanes = 256;

  const std::byte* input;
  std::byte* output;
  int64_t lanes;
  int64_t columns;
  int64_t column_stride;  // in elements
  int64_t rows = 1;
  int64_t row_stride = 0;
};

// It sees narrow floating-point types as fp32.
struct FoldKernel {
  FunctionRef<bool(const FoldGroup&)> compute;
  FunctionRef<void(const FoldGroup&, Witness&)> explain;  // its first lane
};

// The input as rank 3: everything before `axis`, the axis, and everything after it.
std::array<int64_t, 3> around_axis(const Shape& shape, int64_t axis);

// What each output folds: the middle axis of a rank-3 view, or a window of an NHWC tensor.
void run_fold(const Call& call, const std::array<int64_t, 3>& input, const FoldKernel& kernel);
void run_fold(const Call& call, const Window& window, const FoldKernel& kernel);

namespace detail {

// `Size` is 1, or the most lanes that a group may have.
template <class In, class Out, size_t Size, class Fold>
void fold_lanes(const Fold& fold, const FoldGroup& group, auto& check) {
  using State = decltype(fold.start());
  constexpr bool is_search = !requires { fold.finish(fold.start(), 0, check); };
  std::array<State, Size> states;
  const int64_t lanes = Size == 1 ? 1 : group.lanes;
  std::array<int32_t, Size> positions;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    states[lane] = fold.start();
    positions[lane] = 0;
  }
  for (int64_t row = 0; row < group.rows; ++row) {
    for (int64_t column = 0; column < group.columns; ++column) {
      const auto* terms = reinterpret_cast<const Storage<In>*>(group.input) +
                          row * group.row_stride + column * group.column_stride;
      for (int64_t lane = 0; lane < lanes; ++lane) {
        const State before = states[lane];
        const State after = fold.step(before, In::load(terms[lane]), check);
        states[lane] = after;
        if constexpr (is_search) {
          const bool changed = (after != before) != (std::isnan(after) && std::isnan(before));
          positions[lane] = changed ? static_cast<int32_t>(column) : positions[lane];
        }
      }
    }
  }
  auto* const output = reinterpret_cast<Storage<Out>*>(group.output);
  for (int64_t lane = 0; lane < lanes; ++lane) {
    if constexpr (is_search) {
      output[lane] = positions[lane];
    } else {
      output[lane] = Out::store(fold.finish(states[lane], group.rows * group.columns, check));
    }
  }
}

}  // namespace detail

template <class In, class Out, class Fold, class Pattern>
void fold_elements(const Call& call, const Pattern& pattern, const Fold& fold) {
  using Term = InFloat<In>;
  using Result = InFloat<Out>;
  const auto compute = [&](const FoldGroup& group) {
    return vectorised(call.context.isa(), [fold, group] {
      Screen screen;
      if (group.lanes == 1) {
        detail::fold_lanes<Term, Result, 1>(fold, group, screen);  // Its state stays in a register.
      } else {
        detail::fold_lanes<Term, Result, FoldGroup::max_lanes>(fold, group, screen);
      }
      return screen.passed();
    });
  };
  const auto explain = [&](const FoldGroup& group, Witness& witness) {
    detail::fold_lanes<Term, Result, 1>(fold, group, witness);
  };
  run_fold(call, pattern, {compute, explain});
}

}  // namespace assay
