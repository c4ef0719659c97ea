#include "kernels/fold.h"

#include <algorithm>

#include "kernels/convert.h"
#include "kernels/scratch.h"
#include "kernels/strided_copy.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

// Fewer neighbours than this fill no vector, so others are brought beside them.
constexpr int64_t few_lanes = 16;

class Folding {
 public:
  Folding(const Call& call, const FoldKernel& kernel)
      : call_(call), kernel_(kernel), input_(call.input()), output_(call.output()) {
    if (is_narrow_float(input_.dtype())) input_ = read_as(call.context, input_, DType::Fp32);
    if (is_narrow_float(output_.dtype())) {
      output_ = Tensor::uninitialised({DType::Fp32, output_.shape()});
    }
    term_size = input_.element_size();
    result_size = output_.element_size();
  }

  const std::byte* term(int64_t offset) const { return input_.data() + offset * term_size; }
  std::byte* result(int64_t offset) { return output_.data() + offset * result_size; }

  // Any number of lanes.
  bool fold(FoldGroup group) const {
    const int64_t step = group.lanes < 4 ? 1 : FoldGroup::max_lanes;
    for (int64_t left = group.lanes; left > 0; left -= step) {
      group.lanes = std::min(left, step);
      if (!kernel_.compute(group)) return false;
      group.input += group.lanes * term_size;
      group.output += group.lanes * result_size;
    }
    return true;
  }

  // `part` folds one of `parts`. If any fails, each output is folded alone to find the cause.
  void run(int64_t parts, int64_t cost, FunctionRef<bool(int64_t)> part,
           FunctionRef<FoldGroup(int64_t)> one_output) {
    const auto compute = [&](int64_t first, int64_t last) {
      while (first < last && part(first)) ++first;
      return first == last;
    };
    if (!call_.context.pool().for_ranges(parts, cost, compute)) {
      Witness witness;
      for (int64_t i = 0, size = output_.size(); i < size; ++i) {
        witness.turn_to(i);
        kernel_.explain(one_output(i), witness);
      }
      // A pool also folds windows that it then drops, and only those may have failed.
      if (!witness.passed()) witness.report(output_.shape());
    }
    if (output_.dtype() != call_.output().dtype())
      convert(call_.context, {output_, call_.output()});
  }

  int64_t term_size;
  int64_t result_size;

 private:
  const Call& call_;
  const FoldKernel& kernel_;
  Tensor input_;
  Tensor output_;
};

}  // namespace

std::array<int64_t, 3> around_axis(const Shape& shape, int64_t axis) {
  const std::span all(shape);
  return {element_count(all.first(axis)), shape[axis], element_count(all.subspan(axis + 1))};
}

void run_fold(const Call& call, const std::array<int64_t, 3>& input, const FoldKernel& kernel) {
  const int64_t before = input[0];
  const int64_t length = input[1];
  const int64_t after = input[2];
  Folding folding(call, kernel);
  const auto group_at = [&](int64_t output) {
    return FoldGroup{folding.term(output / after * length * after + output % after),
                     folding.result(output), 1, length, after};
  };

  if (after >= few_lanes || before < 8) {
    const int64_t lanes = std::min(after, FoldGroup::max_lanes);
    const int64_t per_row = ceil_divide(after, lanes);
    const auto fold_in_place = [&](int64_t i) {
      FoldGroup group = group_at(i / per_row * after + i % per_row * lanes);
      group.lanes = std::min(lanes, after - i % per_row * lanes);
      return folding.fold(group);
    };
    return folding.run(before * per_row, 2 * (lanes + 8) * length, fold_in_place, group_at);
  }

  const int64_t rows = std::clamp<int64_t>(8192 / length, 64, FoldGroup::max_lanes) / after;
  const auto fold_transposed = [&](int64_t i) {
    const int64_t count = std::min(rows, before - i * rows);
    const int64_t lanes = count * after;
    thread_local Scratch scratch;
    std::byte* const terms = scratch.reserve(length * lanes * folding.term_size);
    copy_strided(folding.term(i * rows * length * after), terms, folding.term_size,
                 {{length, after, lanes}, {count, length * after, after}, {after, 1, 1}});
    return folding.fold({terms, folding.result(i * rows * after), lanes, length, lanes});
  };
  folding.run(ceil_divide(before, rows), 4 * rows * after * length, fold_transposed, group_at);
}

void run_fold(const Call& call, const Window& window, const FoldKernel& kernel) {
  const Shape& output = call.output().shape();
  const Shape strides = strides_of(call.input().shape());
  const int64_t width = output[2];
  const int64_t channels = output[3];
  const WindowAxis& across = window.width;
  Folding folding(call, kernel);
  const auto group_at = [&](int64_t row, int64_t column, int64_t channel) {
    const Taps y = window.height.taps(row % output[1]);
    const Taps x = across.taps(column);
    return FoldGroup{
        .input = folding.term(row / output[1] * strides[0] + y.first_input * strides[1] +
                              x.first_input * channels + channel),
        .output = folding.result((row * width + column) * channels + channel),
        .lanes = channels,
        .columns = x.count,
        .column_stride = channels,
        .rows = y.count,
        .row_stride = strides[1]};
  };

  // Whole windows in a row fold as one run of lanes, which includes those that the stride skips.
  const bool joins = across.stride == 1 || (across.stride <= 4 && channels < few_lanes);
  const int64_t whole_end = width - ceil_divide(across.pad_after, across.stride);
  const auto fold_row = [&](int64_t row) {
    for (int64_t column = 0, pixels = 0; column < width; column += pixels) {
      FoldGroup group = group_at(row, column, 0);
      pixels = joins && group.columns == across.kernel ? whole_end - column : 1;
      group.lanes = ((pixels - 1) * across.stride + 1) * channels;
      std::byte* const results = group.output;
      thread_local Scratch scratch;
      const bool skips = group.lanes > pixels * channels;
      if (skips) group.output = scratch.reserve(group.lanes * folding.result_size);
      if (!folding.fold(group)) return false;
      if (!skips) continue;
      copy_strided(group.output, results, folding.result_size,
                   {{pixels, across.stride * channels, channels}, {channels, 1, 1}});
    }
    return true;
  };
  folding.run(output[0] * output[1], saturating_multiply(width * channels, window.taps()), fold_row,
              [&](int64_t i) {
                return group_at(i / channels / width, i / channels % width, i % channels);
              });
}

}  // namespace assay
