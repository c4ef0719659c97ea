// The one kernel behind all data movement. It copies bits, so only the element width matters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/context.h"
#include "core/level.h"

namespace assay {

// Strides are in elements. The source's may be zero, to repeat, or negative, to reverse.
struct CopyAxis {
  int64_t size;
  int64_t from_stride;
  int64_t to_stride;
};

// `width` is the size of an element: 1, 2, 4 or 8 bytes.
void copy_strided(Context& context, const std::byte* from, std::byte* to, int64_t width,
                  std::vector<CopyAxis> axes);

// The same on this thread, for copies within a parallel loop.
void copy_strided(const std::byte* from, std::byte* to, int64_t width, std::vector<CopyAxis> axes);

enum class Indexed : bool { Source, Target };

// Copies `copied_bytes` for each of `rows`. On the indexed side they start at that row, and on the
// other they follow each other.
void copy_rows(const std::byte* from, std::byte* to, int64_t row_bytes, int64_t copied_bytes,
               std::span<const int64_t> rows, Indexed indexed);

void fill_elements(const std::byte* element, std::byte* to, int64_t width, int64_t count);

// Drops axes of size 1 and joins those that read and write as one. Leaves at least one axis.
void merge_neighbours(std::vector<CopyAxis>& axes);

// Walks the positions of some axes in row-major order, without dividing at each step.
class Odometer {
 public:
  Odometer(std::span<const CopyAxis> axes, int64_t position) : axes_(axes) {
    for (size_t i = axes.size(); i-- > 0; position /= axes[i].size) {
      index_.at(i) = position % axes[i].size;
      move(i, index_[i]);
    }
  }

  void advance() {
    for (size_t i = axes_.size(); i-- > 0;) {
      move(i, 1);
      if (++index_[i] < axes_[i].size) return;
      move(i, -index_[i]);
      index_[i] = 0;
    }
  }

  int64_t index(size_t axis) const { return index_[axis]; }
  int64_t from() const { return from_; }
  int64_t to() const { return to_; }

 private:
  void move(size_t axis, int64_t steps) {
    from_ += steps * axes_[axis].from_stride;
    to_ += steps * axes_[axis].to_stride;
  }

  std::span<const CopyAxis> axes_;
  std::array<int64_t, 2 * level_none.max_rank> index_;  // TILE splits each axis in two
  int64_t from_ = 0;
  int64_t to_ = 0;
};

}  // namespace assay
