// Bytes cannot have zero points taken from them first. With x and w too great by X and W:
//   sum((x - X) * (w - W)) = sum(x * w) - X * sum(w - W) - sum(x * W)
// The second part is where a column's sums start. The third is a row's product with one more
// column, which holds W and follows the others.
#include "kernels/tuned/panels.h"

#include <cstring>
#include <numeric>

#include "kernels/scratch.h"
#include "kernels/strided_copy.h"

namespace assay {

Panels::Panels(Context& context, const SumSetup& setup, const Tensor& weights, Order order,
               int64_t run_terms, std::span<const Source> sources)
    : kernels_(simd::sum_kernels(context.isa(), setup.arithmetic)),
      columns_(weights.dim(order == Order::ByColumn ? 1 : 2)),
      run_terms_(run_terms),
      word_size_(word_size(setup.arithmetic)),
      run_words_(ceil_divide(run_terms * term_size(setup.arithmetic), word_size_)),
      has_starts_(setup.arithmetic == simd::Arithmetic::Bytes),
      input_excess_(setup.input_excess),
      weight_excess_(setup.weight_excess),
      offsets_{0} {
  const int64_t width = round_up(columns_, kernels_.lanes);
  const int64_t stored_width = width + (weight_excess_ != 0 ? kernels_.lanes : 0);
  for (const Source& source : sources) {
    offsets_.push_back(offsets_.back() + stored_width * column_bytes(source.runs.size()));
  }
  packed_ = allocate(offsets_.back());

  const Converter convert(context.isa(), weights.dtype(), setup.weight_offset, setup.arithmetic,
                          term_size(setup.arithmetic));
  const int64_t panels = ceil_divide(columns_, kernels_.panel_columns);
  const int64_t cost = 4 * kernels_.panel_columns * column_bytes(sources.front().runs.size());
  context.pool().for_ranges(std::ssize(sources) * panels, cost, [&](int64_t i, int64_t last) {
    for (; i < last; ++i) {
      const Source& source = sources[i / panels];
      std::byte* const matrix = packed_.get() + offsets_[i / panels];
      const int64_t column = i % panels * kernels_.panel_columns;
      order == Order::ByColumn ? pack(weights, convert, source, column, matrix)
                               : copy(weights, source.batch, column, matrix);
      if (weight_excess_ != 0 && column == 0) pack(weights, convert, source, width, matrix);
    }
    return true;
  });
}

int64_t Panels::column_bytes(size_t runs) const {
  return (static_cast<int64_t>(runs) * run_words_ + (has_starts_ ? 1 : 0)) * word_size_;
}

// Terms past the end of a run, and columns past the last, are zero.
void Panels::pack(const Tensor& weights, const Converter& convert, const Source& source,
                  int64_t column, std::byte* matrix) const {
  const bool is_excess = column >= columns_;
  const int64_t count = is_excess ? 1 : std::min(kernels_.panel_columns, columns_ - column);
  const int64_t width = round_up(count, kernels_.lanes);
  const int64_t bytes = column_bytes(source.runs.size());
  if (bytes == 0) return;
  thread_local Scratch scratch;
  std::byte* const columns = scratch.reserve(width * bytes);
  std::memset(columns, 0, width * bytes);
  for (int64_t i = 0; i < count; ++i) {
    std::byte* const start = columns + i * bytes;
    std::byte* const terms = start + column_bytes(0);
    const int64_t first = (source.batch * columns_ + column + i) * weights.dim(2);
    for (std::byte* to = terms; const int64_t run : source.runs) {
      if (is_excess) {
        std::memset(to, weight_excess_, run_terms_);
      } else {
        convert(weights.data() + (first + run) * weights.element_size(), to, run_terms_);
      }
      to += run_words_ * word_size_;
    }
    if (!has_starts_ || is_excess) continue;
    // It may wrap, as the sums may on their way.
    const auto* const values = reinterpret_cast<const int8_t*>(terms);
    const uint32_t total =
        std::accumulate(values, values + (start + bytes - terms), 0U) -
        static_cast<uint32_t>(std::ssize(source.runs) * run_terms_ * weight_excess_);
    const uint32_t value = 0U - static_cast<uint32_t>(input_excess_) * total;
    std::memcpy(start, &value, sizeof value);
  }
  const int64_t depth = bytes / word_size_;
  copy_strided(columns, matrix + column * bytes, word_size_,
               {{depth, 1, width}, {width, depth, 1}});
}

void Panels::copy(const Tensor& weights, int64_t batch, int64_t column, std::byte* matrix) const {
  const int64_t count = std::min(kernels_.panel_columns, columns_ - column);
  const int64_t width = round_up(count, kernels_.lanes);
  std::byte* const panel = matrix + column * column_bytes(1);
  if (count < width) std::memset(panel, 0, width * column_bytes(1));
  copy_strided(weights.data() + (batch * run_terms_ * columns_ + column) * word_size_, panel,
               word_size_, {{run_terms_, columns_, width}, {count, 1, 1}});
}

void Panels::multiply(int64_t matrix, std::span<const simd::ProductBlock::Row> rows,
                      std::span<const int64_t> runs, std::byte* sums, int64_t height) const {
  const std::byte* const weights = packed_.get() + offsets_[matrix];
  std::byte* excess = nullptr;
  if (weight_excess_ != 0) {
    thread_local Scratch scratch;
    excess = scratch.reserve(height * word_size_);
    const int64_t skipped = round_up(columns_, kernels_.lanes) * column_bytes(runs.size());
    kernels_.multiply({rows, runs, run_words_, weights + skipped, 1, excess, nullptr});
  }
  kernels_.multiply(
      {rows, runs, run_words_, weights, columns_, sums, reinterpret_cast<const int32_t*>(excess)});
}

}  // namespace assay
