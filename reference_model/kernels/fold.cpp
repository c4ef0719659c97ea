#include "kernels/fold.h"

#include <algorithm>
#include <utility>

namespace assay {
namespace {

// Groups are numbered in the order of their outputs.
void run_groups(const Call& call, int64_t groups, int64_t cost,
                FunctionRef<FoldGroup(int64_t)> group_at, const FoldKernel& kernel) {
  const auto compute = [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      if (!kernel.compute(group_at(i))) return false;
    }
    return true;
  };
  if (call.context.pool().for_ranges(groups, cost, compute)) return;

  Witness witness;
  for (int64_t i = 0; i < groups; ++i) {
    FoldGroup one = group_at(i);
    for (int64_t left = std::exchange(one.lanes, 1); left > 0; --left) {
      witness.turn_to(one.first_output);
      kernel.explain(one, witness);
      one.first_input += one.lane_stride;
      ++one.first_output;
    }
  }
  witness.report(call.output().shape());
}

}  // namespace

std::array<int64_t, 3> around_axis(const Shape& shape, int64_t axis) {
  const std::span all(shape);
  return {element_count(all.first(axis)), shape[axis], element_count(all.subspan(axis + 1))};
}

void run_fold(const Call& call, const std::array<int64_t, 3>& input, const FoldKernel& kernel) {
  const int64_t before = input[0];
  const int64_t length = input[1];
  const int64_t after = input[2];
  if (after == 1) {
    // The lanes are separate rows: enough to hide each step's latency, few enough to stay cached.
    constexpr int64_t lanes = 8;
    const auto group_at = [&](int64_t i) {
      const int64_t row = i * lanes;
      return FoldGroup{row * length, row, std::min(lanes, before - row), length, 1, 0, length, 1};
    };
    return run_groups(call, ceil_divide(before, lanes), 8 * lanes * length, group_at, kernel);
  }
  const int64_t lanes = std::min(after, FoldGroup::max_lanes);
  const int64_t per_row = ceil_divide(after, lanes);
  const auto group_at = [&](int64_t i) {
    const int64_t row = i / per_row;
    const int64_t lane = i % per_row * lanes;
    return FoldGroup{.first_input = row * length * after + lane,
                     .first_output = row * after + lane,
                     .lanes = std::min(lanes, after - lane),
                     .lane_stride = 1,
                     .rows = 1,
                     .columns = length,
                     .column_stride = after};
  };
  run_groups(call, before * per_row, 2 * lanes * length, group_at, kernel);
}

void run_fold(const Call& call, const Window& window, const FoldKernel& kernel) {
  const Shape& output = call.output().shape();
  const Shape strides = strides_of(call.input().shape());
  const int64_t channels = output[3];
  const int64_t lanes = std::min(channels, FoldGroup::max_lanes);
  const int64_t per_pixel = ceil_divide(channels, lanes);
  const auto group_at = [&](int64_t i) {
    const int64_t pixel = i / per_pixel;
    const int64_t lane = i % per_pixel * lanes;
    const int64_t row = pixel / output[2];
    const Taps y = window.height.taps(row % output[1]);
    const Taps x = window.width.taps(pixel % output[2]);
    return FoldGroup{.first_input = row / output[1] * strides[0] + y.first_input * strides[1] +
                                    x.first_input * strides[2] + lane,
                     .first_output = pixel * channels + lane,
                     .lanes = std::min(lanes, channels - lane),
                     .lane_stride = 1,
                     .rows = y.count,
                     .row_stride = strides[1],
                     .columns = x.count,
                     .column_stride = strides[2]};
  };
  const int64_t cost = saturating_multiply(lanes + 16, window.taps());
  run_groups(call, output[0] * output[1] * output[2] * per_pixel, cost, group_at, kernel);
}

}  // namespace assay
