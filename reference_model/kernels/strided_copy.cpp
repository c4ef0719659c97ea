#include "kernels/strided_copy.h"

#include <algorithm>
#include <cstring>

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

// Elements move with memcpy, as a Word may stand for a float.
template <class Word>
void copy_tile(const std::byte* from, std::byte* to, CopyAxis rows, CopyAxis columns) {
  constexpr int64_t width = sizeof(Word);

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

void copy_strided(Context& context, const std::byte* from, std::byte* to, int64_t width,
                  std::vector<CopyAxis> axes) {
  merge_neighbours(axes);
  if (axes.size() == 1) axes.insert(axes.begin(), {1, 0, 0});

  // A transposition goes by small tiles over the two axes that are contiguous on either side, so
  // that it uses whole cache lines of both.
  const auto contiguous = std::find_if(axes.begin(), axes.end() - 1,
                                       [](const CopyAxis& axis) { return axis.from_stride == 1; });
  const bool transposes = contiguous != axes.end() - 1 && axes.back().from_stride > 1;
  if (transposes) std::rotate(contiguous, contiguous + 1, axes.end() - 1);

  const size_t row_axis = axes.size() - 2;
  const CopyAxis rows = axes[row_axis];
  const CopyAxis columns = axes.back();
  const int64_t area = transposes ? 1024 : 8192;
  const int64_t tile_width =
      std::min(columns.size, transposes ? area / std::min<int64_t>(rows.size, 32) : area);
  const int64_t tile_height = std::min(rows.size, area / tile_width);
  const auto by_tiles = [](const CopyAxis& axis, int64_t side) {
    return CopyAxis{ceil_divide(axis.size, side), axis.from_stride * side, axis.to_stride * side};
  };
  axes[row_axis] = by_tiles(rows, tile_height);
  axes.back() = by_tiles(columns, tile_width);

  int64_t tiles = 1;
  for (const CopyAxis& axis : axes) tiles *= axis.size;
  visit_width(width, [&]<class Word>(Word) {
    context.pool().for_ranges(
        tiles, 2 * tile_height * tile_width, [&](int64_t first, int64_t last) {
          for (Odometer at(axes, first); first < last; ++first, at.advance()) {
            CopyAxis tile_rows = rows;
            CopyAxis tile_columns = columns;
            tile_rows.size = std::min(tile_height, rows.size - at.index(row_axis) * tile_height);
            tile_columns.size =
                std::min(tile_width, columns.size - at.index(row_axis + 1) * tile_width);
            copy_tile<Word>(from + at.from() * width, to + at.to() * width, tile_rows,
                            tile_columns);
          }
          return true;
        });
  });
}

}  // namespace assay
