// Reductions and pools: each output folds some input elements, strictly in order. Speed comes from
// folding for many outputs side by side, never from reordering.
//
// A Fold has three members:
//   State start()
//   State step(State state, Value<In> value, int64_t position, auto& check)
//   Value<Out> finish(State state, int64_t count, auto& check)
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
  State step(State state, State value, int64_t /*position*/, auto& check) const {
    return combine(state, value, check);
  }
  State finish(State state, int64_t /*count*/, auto& /*check*/) const { return state; }
};
template <class State, class Combine>
Accumulation(State, Combine) -> Accumulation<State, Combine>;

// Neighbouring outputs ("lanes") that fold the same pattern of rows and columns.
struct FoldGroup {
  static constexpr int64_t max_lanes = 256;

  int64_t first_input;
  int64_t first_output;
  int64_t lanes;
  int64_t lane_stride;
  int64_t rows;
  int64_t row_stride;
  int64_t columns;
  int64_t column_stride;
};

struct FoldKernel {
  FunctionRef<bool(const FoldGroup&)> compute;
  FunctionRef<void(const FoldGroup&, Witness&)> explain;
};

// The input as rank 3: everything before `axis`, the axis, and everything after it.
std::array<int64_t, 3> around_axis(const Shape& shape, int64_t axis);

// What each output folds: the middle axis of a rank-3 view, or a window of an NHWC tensor.
void run_fold(const Call& call, const std::array<int64_t, 3>& input, const FoldKernel& kernel);
void run_fold(const Call& call, const Window& window, const FoldKernel& kernel);

template <class In, class Out, class Fold>
void fold_group(const Fold& fold, const FoldGroup& group, const Storage<In>* input,
                Storage<Out>* output, auto& check) {
  std::array<decltype(fold.start()), FoldGroup::max_lanes> states;
  std::fill_n(states.begin(), group.lanes, fold.start());
  for (int64_t row = 0; row < group.rows; ++row) {
    for (int64_t column = 0; column < group.columns; ++column) {
      const Storage<In>* terms =
          input + group.first_input + row * group.row_stride + column * group.column_stride;
      for (int64_t lane = 0; lane < group.lanes; ++lane) {
        states[lane] =
            fold.step(states[lane], In::load(terms[lane * group.lane_stride]), column, check);
      }
    }
  }
  for (int64_t lane = 0; lane < group.lanes; ++lane) {
    output[group.first_output + lane] =
        Out::store(fold.finish(states[lane], group.rows * group.columns, check));
  }
}

template <class In, class Out, class Fold, class Pattern>
void fold_elements(const Call& call, const Pattern& pattern, const Fold& fold) {
  const auto* const input = call.input().data<Storage<In>>();
  auto* const output = call.output().data<Storage<Out>>();
  const auto compute = [&](const FoldGroup& group) {
    return vectorised(call.context.isa(), [fold, group, input, output] {
      Screen screen;
      fold_group<In, Out>(fold, group, input, output, screen);
      return screen.passed();
    });
  };
  const auto explain = [&](const FoldGroup& group, Witness& witness) {
    fold_group<In, Out>(fold, group, input, output, witness);
  };
  run_fold(call, pattern, {compute, explain});
}

}  // namespace assay
