#include "kernels/strided_copy.h"

#include <algorithm>
#include <cstring>

#include "kernels/transpose.h"
#include "numeric/integer.h"

namespace assay {
namespace {

template <class Visitor>
void visit_width(int64_t width, const Visitor& visitor) {
  switch (width) {
    case 1:
      return visitor(uint8_t{});
    case 2:
      return visitor(uint16_t{});
    case 4:
      return visitor(uint32_t{});
    default:
      return visitor(uint64_t{});
  }
}

constexpr int64_t transposed_area = 4096;  // of a tile

// The source is contiguous along `rows`, and the target along `columns`. The last squares overlap
// the ones before them.
template <class Word>
void transpose_tile(const std::byte* from, std::byte* to, CopyAxis rows, CopyAxis columns) {
  constexpr int64_t width = sizeof(Word);
  constexpr int64_t side = square_side<Word>;
  const int64_t from_pitch = columns.from_stride * width;
  const int64_t to_pitch = rows.to_stride * width;
  // Lines a multiple of this apart evict each other from the cache before they are full.
  const bool collides = to_pitch % 1024 == 0 && columns.size < rows.to_stride;
  std::array<std::byte, transposed_area * width> buffer;
  std::byte* const target = collides ? buffer.data() : to;
  const int64_t pitch = collides ? columns.size * width : to_pitch;
  for (int64_t next_column = 0; next_column < columns.size; next_column += side) {
    const int64_t column = std::min(next_column, columns.size - side);
    for (int64_t next_row = 0; next_row < rows.size; next_row += side) {
      const int64_t row = std::min(next_row, rows.size - side);
      transpose_square<Word>(from + column * from_pitch + row * width, from_pitch,
                             target + row * pitch + column * width, pitch);
    }
  }
  for (int64_t row = 0; collides && row < rows.size; ++row) {
    std::memcpy(to + row * to_pitch, target + row * pitch, pitch);
  }
}

// Elements move with memcpy, as a Word may stand for a float.
template <class Word>
void copy_tile(const std::byte* from, std::byte* to, CopyAxis rows, CopyAxis columns) {
  constexpr int64_t width = sizeof(Word);

  if (rows.from_stride == 1 && columns.to_stride == 1 && columns.from_stride > 1 &&
      std::min(rows.size, columns.size) >= square_side<Word> &&
      rows.size * columns.size <= transposed_area) {
    return transpose_tile<Word>(from, to, rows, columns);
  }
  // The inner loop should be the longer one.
  if (columns.size < 8 && rows.size > columns.size) {
    return copy_tile<Word>(from, to, columns, rows);
  }
  for (int64_t row = 0; row < rows.size; ++row) {
    const std::byte* source = from + row * rows.from_stride * width;
    std::byte* target = to + row * rows.to_stride * width;
    if (columns.to_stride == 1 && columns.from_stride == 1) {
      std::memcpy(target, source, columns.size * width);
    } else if (columns.to_stride == 1 && columns.from_stride == 0) {
      fill_elements(source, target, width, columns.size);
    } else {
      for (int64_t i = 0; i < columns.size; ++i) {
        std::memcpy(target + i * columns.to_stride * width,
                    source + i * columns.from_stride * width, width);
      }
    }
  }
}

// Cuts the last two axes into tiles.
class Tiling {
 public:
  Tiling(int64_t width, std::vector<CopyAxis> axes) : width_(width), axes_(std::move(axes)) {
    merge_neighbours(axes_);
    if (axes_.size() == 1) axes_.insert(axes_.begin(), {1, 0, 0});

    // A transposition goes by small tiles over the two axes that are contiguous on either side, so
    // that it uses whole cache lines of both.
    const auto contiguous = std::find_if(
        axes_.begin(), axes_.end() - 1, [](const CopyAxis& axis) { return axis.from_stride == 1; });
    const bool transposes = contiguous != axes_.end() - 1 && axes_.back().from_stride > 1;
    if (transposes) std::rotate(contiguous, contiguous + 1, axes_.end() - 1);

    rows_ = axes_.end()[-2];
    columns_ = axes_.back();
    const int64_t area = transposes ? transposed_area : 8192;
    tile_width_ =
        std::min(columns_.size, transposes ? area / std::min<int64_t>(rows_.size, 64) : area);
    tile_height_ = std::min(rows_.size, area / tile_width_);
    const auto by_tiles = [](const CopyAxis& axis, int64_t side) {
      return CopyAxis{ceil_divide(axis.size, side), axis.from_stride * side, axis.to_stride * side};
    };
    axes_.end()[-2] = by_tiles(rows_, tile_height_);
    axes_.back() = by_tiles(columns_, tile_width_);
  }

  int64_t area() const { return tile_height_ * tile_width_; }

  int64_t tiles() const {
    int64_t count = 1;
    for (const CopyAxis& axis : axes_) count *= axis.size;
    return count;
  }

  void copy(const std::byte* from, std::byte* to, int64_t first, int64_t last) const {
    const size_t row_axis = axes_.size() - 2;
    visit_width(width_, [&]<class Word>(Word) {
      for (Odometer at(axes_, first); first < last; ++first, at.advance()) {
        CopyAxis rows = rows_;
        CopyAxis columns = columns_;
        rows.size = std::min(tile_height_, rows_.size - at.index(row_axis) * tile_height_);
        columns.size = std::min(tile_width_, columns_.size - at.index(row_axis + 1) * tile_width_);
        copy_tile<Word>(from + at.from() * width_, to + at.to() * width_, rows, columns);
      }
    });
  }

 private:
  int64_t width_;
  std::vector<CopyAxis> axes_;
  CopyAxis rows_{};
  CopyAxis columns_{};
  int64_t tile_height_ = 0;
  int64_t tile_width_ = 0;
};

}  // namespace

void merge_neighbours(std::vector<CopyAxis>& axes) {
  size_t kept = 0;
  for (const CopyAxis axis : axes) {
    if (axis.size == 1) continue;
    if (kept > 0 && axes[kept - 1].from_stride == axis.size * axis.from_stride &&
        axes[kept - 1].to_stride == axis.size * axis.to_stride) {
      axes[kept - 1] = {axes[kept - 1].size * axis.size, axis.from_stride, axis.to_stride};
    } else {
      axes[kept++] = axis;
    }
  }
  axes.resize(kept);
  if (axes.empty()) axes.push_back({1, 1, 1});
}

void fill_elements(const std::byte* element, std::byte* to, int64_t width, int64_t count) {
  visit_width(width, [&](auto word) {
    std::memcpy(&word, element, sizeof word);
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * sizeof word, &word, sizeof word);
  });
}

void copy_rows(const std::byte* from, std::byte* to, int64_t row_bytes, int64_t copied_bytes,
               std::span<const int64_t> rows, Indexed indexed) {
  const auto copy = [=](auto bytes) {
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      const int64_t source = indexed == Indexed::Source ? rows[i] * row_bytes : i * copied_bytes;
      const int64_t target = indexed == Indexed::Target ? rows[i] * row_bytes : i * copied_bytes;
      std::memcpy(to + target, from + source, bytes);
    }
  };
  // A call of memcpy costs more than moving a few bytes does.
  const bool is_short = [&]<int64_t... Less>(std::integer_sequence<int64_t, Less...>) {
    return (
        (copied_bytes == Less + 1 && (copy(std::integral_constant<size_t, Less + 1>()), true)) ||
        ...);
  }
  (std::make_integer_sequence<int64_t, 12>());
  if (!is_short) copy(copied_bytes);
}

void copy_strided(Context& context, const std::byte* from, std::byte* to, int64_t width,
                  std::vector<CopyAxis> axes) {
  const Tiling tiling(width, std::move(axes));
  context.pool().for_ranges(tiling.tiles(), 2 * tiling.area(), [&](int64_t first, int64_t last) {
    tiling.copy(from, to, first, last);
    return true;
  });
}

void copy_strided(const std::byte* from, std::byte* to, int64_t width, std::vector<CopyAxis> axes) {
  const Tiling tiling(width, std::move(axes));
  tiling.copy(from, to, 0, tiling.tiles());
}

}  // namespace assay
