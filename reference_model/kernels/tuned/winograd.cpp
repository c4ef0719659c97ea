// Winograd's F(4x4, 3x3), at the points 0, 1, -1, 2, -2 and infinity. A tile of 6x6 inputs and the
// kernel each become 36 values, whose products, summed over the channels, become 4x4 outputs.
//
// The matrices are scaled to integers, so the outputs come out 24 * 24 = 9 * 64 times too great,
// modulo 2^32. The 9 has an inverse there, and the 64 costs six bits of range.
#include "kernels/tuned/winograd.h"

#include <cstring>

#include "kernels/scratch.h"
#include "kernels/tuned/finisher.h"
#include "kernels/tuned/panels.h"
#include "kernels/tuned/patches.h"

namespace assay {
namespace {

template <size_t Rows, size_t Columns>
using Matrix = std::array<std::array<int, Columns>, Rows>;

// Nine-bit operands grow at most 100 and 49 times, so both fit in int16.
constexpr Matrix<6, 6> of_inputs{{{4, 0, -5, 0, 1, 0},
                                  {0, -4, -4, 1, 1, 0},
                                  {0, 4, -4, -1, 1, 0},
                                  {0, -2, -1, 2, 1, 0},
                                  {0, 2, -1, -2, 1, 0},
                                  {0, 4, 0, -5, 0, 1}}};
constexpr Matrix<6, 3> of_weights{
    {{1, 0, 0}, {1, 1, 1}, {1, -1, 1}, {1, 2, 4}, {1, -2, 4}, {0, 0, 1}}};
constexpr Matrix<4, 6> of_sums{
    {{6, -4, -4, 1, 1, 0}, {0, -4, 4, 2, -2, 0}, {0, -4, -4, 4, 4, 0}, {0, -4, 4, 8, -8, 24}}};

constexpr int64_t side = of_sums.size();
constexpr int64_t points = of_inputs.size() * of_inputs.size();
constexpr uint32_t one_ninth = 954'437'177;
static_assert(9 * one_ninth == 1);

using Shorts [[gnu::vector_size(32)]] = uint16_t;
using Words [[gnu::vector_size(32)]] = uint32_t;
using SignedWords [[gnu::vector_size(32)]] = int32_t;

// Calls store(row, that row of M times the vectors that load(column, vector) gives).
template <const auto& M, class Lanes>
void apply(const auto& load, const auto& store) {
  constexpr size_t columns = M.front().size();
  Lanes x[columns];  // NOLINT(modernize-avoid-c-arrays): a std::array would lose their alignment.
#pragma GCC unroll 6
  for (size_t j = 0; j < columns; ++j) load(j, x[j]);
#pragma GCC unroll 6
  for (size_t i = 0; i < M.size(); ++i) {
    Lanes sum{};
#pragma GCC unroll 6
    for (size_t j = 0; j < columns; ++j) {
      const Lanes term = x[j] * static_cast<uint16_t>(std::abs(M[i][j]));
      sum = M[i][j] < 0 ? sum - term : sum + term;
    }
    store(i, sum);
  }
}

// to = M * from * transpose(M), for each channel of a square of pixels. The lines of `from` start
// `pitch` pixels apart. The last vector of a pixel spills into the next, so it goes first.
template <const auto& M, class Lanes>
void transform(Isa isa, const std::byte* from, int64_t pitch, std::byte* to, int64_t pixel_bytes) {
  constexpr int64_t rows = M.size();
  constexpr int64_t columns = M.front().size();
  constexpr int64_t width = sizeof(Lanes);
  vectorised(isa, [=] {
    for (int64_t at = (pixel_bytes - 1) / width * width; at >= 0; at -= width) {
      Lanes half[rows][columns];  // NOLINT(modernize-avoid-c-arrays)
      for (int64_t x = 0; x < columns; ++x) {
        apply<M, Lanes>(
            [&](int64_t y, Lanes& v) {
              std::memcpy(&v, from + (y * pitch + x) * pixel_bytes + at, width);
            },
            [&](int64_t y, const Lanes& v) { half[y][x] = v; });
      }
      for (int64_t y = 0; y < rows; ++y) {
        apply<M, Lanes>(
            [&](int64_t x, Lanes& v) { v = half[y][x]; },
            [&](int64_t x, Lanes& v) {
              if constexpr (std::same_as<Lanes, Words>) {
                v = reinterpret_cast<Words>(reinterpret_cast<SignedWords>(v * one_ninth) >> 6);
              }
              std::memcpy(to + (y * rows + x) * pixel_bytes + at, &v, width);
            });
      }
    }
  });
}

// A window that moves by whole tiles, with more padding to fill the last.
Window by_tiles(Window window) {
  for (WindowAxis* axis : {&window.height, &window.width}) {
    axis->pad_after += round_up(axis->output(), side) - axis->output();
    axis->kernel = of_inputs.size();
    axis->stride = side;
  }
  return window;
}

Panels pack(Context& context, const Tensor& weights, SumSetup setup) {
  const int64_t columns = weights.dim(1);
  const int64_t channels = weights.dim(2) / 9;
  const int64_t pixel_bytes = 2 * channels;
  const Converter convert(context.isa(), weights.dtype(), std::exchange(setup.weight_offset, 0),
                          setup.arithmetic, 2);
  Scratch kernel;
  Tensor transformed({DType::Int16, {1, columns, points * channels}},
                     allocate(columns * points * pixel_bytes + simd::max_vector_bytes));
  for (int64_t i = 0; i < columns; ++i) {
    convert(weights.data() + i * 9 * channels, kernel.reserve(9 * pixel_bytes), 9 * channels);
    transform<of_weights, Shorts>(context.isa(), kernel.data(), 3,
                                  transformed.data() + i * points * pixel_bytes, pixel_bytes);
  }
  std::vector<Panels::Source> sources(points);
  for (int64_t p = 0; p < points; ++p) sources[p].runs = {p * channels};
  return {context, setup, transformed, Panels::Order::ByColumn, channels, sources};
}

class Winograd final : public TunedKernel {
 public:
  Winograd(Context& context, const DotProducts& products, const Tensor& weights,
           const Window& window, const SumSetup& setup)
      : height_(window.height.output()),
        width_(window.width.output()),
        columns_(weights.dim(1)),
        pixel_bytes_(2 * weights.dim(2) / 9),
        down_(ceil_divide(height_, side)),
        across_(ceil_divide(width_, side)),
        tiles_(by_tiles(window)),
        convert_(context.isa(), products.input, setup.input_offset, setup.arithmetic, 2),
        panels_(pack(context, weights, setup)),
        finisher_(make_finisher(context.isa(), setup.arithmetic, products, setup.bias)) {}

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    const int64_t tiles = output.size() / (height_ * width_ * columns_) * down_ * across_;
    const int64_t blocks = round_up(ceil_divide(tiles, most_tiles), context.pool().threads());
    const int64_t block = round_up(ceil_divide(tiles, blocks), simd::ProductBlock::tile_rows);
    // Each band converts the input under a few lines of tiles.
    const int64_t band = round_up(2 * across_, block);
    const int64_t cost = block * points * panels_.matrix_bytes() / 8;
    return context.pool().for_ranges(
        ceil_divide(tiles, block), cost, [&](int64_t first, int64_t last) {
          const int64_t end = std::min(last * block, tiles);
          for (int64_t tile = first * block; tile < end; tile += band) {
            std::vector<Patches::Place> places(std::min(band, end - tile));
            tiles_.find(tile, places);
            const int64_t origin = places.front().origin;
            const std::byte* const terms =
                tiles_.terms(*inputs.front(), convert_, pixel_bytes_, {}, origin,
                             places.back().origin + tiles_.reach());
            for (int64_t i = 0; i < std::ssize(places); i += block) {
              const auto some =
                  std::span(places).subspan(i, std::min(block, std::ssize(places) - i));
              if (!finish(context.isa(), multiply(context.isa(), some, terms, origin), tile + i,
                          std::ssize(some), output)) {
                return false;
              }
            }
          }
          return true;
        });
  }

 private:
  static constexpr int64_t most_tiles = 24;

  // Gives [tile][point][column].
  const std::byte* multiply(Isa isa, std::span<const Patches::Place> tiles, const std::byte* terms,
                            int64_t origin) const {
    thread_local Scratch inputs;
    thread_local Scratch products;
    const int64_t count = std::ssize(tiles);
    std::byte* const values = inputs.reserve(count * points * pixel_bytes_);
    std::byte* const sums = products.reserve(count * points * columns_ * 4);
    std::array<simd::ProductBlock::Row, most_tiles> rows{};
    for (int64_t i = 0; i < count; ++i) {
      std::byte* const tile = values + i * points * pixel_bytes_;
      transform<of_inputs, Shorts>(isa, terms + (tiles[i].origin - origin) * pixel_bytes_,
                                   side * across_ + 2, tile, pixel_bytes_);
      rows[i] = {tile, i * points};
    }
    for (int64_t p = 0; p < points; ++p) {
      panels_.multiply(p, std::span(rows).first(count), std::array{p * pixel_bytes_},
                       sums + p * columns_ * 4, count * points);
    }
    return sums;
  }

  bool finish(Isa isa, const std::byte* sums, int64_t first, int64_t count, Tensor& output) const {
    thread_local Scratch scratch;
    const int64_t pixel_bytes = columns_ * 4;
    std::byte* const results = scratch.reserve(side * side * pixel_bytes);
    for (int64_t tile = first; tile < first + count; ++tile, sums += points * pixel_bytes) {
      transform<of_sums, Words>(isa, sums, of_inputs.size(), results, pixel_bytes);
      const int64_t top = tile / across_ % down_ * side;
      const int64_t left = tile % across_ * side;
      for (int64_t y = 0; y < std::min(side, height_ - top); ++y) {
        const int64_t pixel = (tile / across_ / down_ * height_ + top + y) * width_ + left;
        if (!finisher_->run(results + y * side * pixel_bytes, pixel * columns_,
                            std::min(side, width_ - left) * columns_, output)) {
          return false;
        }
      }
    }
    return true;
  }

  int64_t height_;  // of the output
  int64_t width_;
  int64_t columns_;
  int64_t pixel_bytes_;  // of the input, as terms
  int64_t down_;         // tiles in an image
  int64_t across_;
  Patches tiles_;
  Converter convert_;
  Panels panels_;
  std::unique_ptr<Finisher> finisher_;
};

}  // namespace

std::unique_ptr<TunedKernel> tune_winograd(Context& context, const DotProducts& products,
                                           const Tensor& weights, const Window& window,
                                           const SumSetup& setup) {
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1 && !axis.transposed &&
           axis.output() >= side;
  };
  const bool is_exact = products.input == DType::Int8 &&
                        setup.arithmetic == simd::Arithmetic::Shorts && setup.largest_sum < 0x1p25;
  if (!is_exact || !window.depth.is_pointwise() || !is_plain(window.height) ||
      !is_plain(window.width)) {
    return nullptr;
  }
  // The weights grow four times, which only enough tiles repay.
  const int64_t channels = weights.dim(2) / 9;
  const int64_t tiles =
      ceil_divide(window.height.output(), side) * ceil_divide(window.width.output(), side);
  if (std::min(channels, weights.dim(1)) < 16 || tiles < 12 ||
      channels * weights.dim(1) > 4096 * tiles)
    return nullptr;
  return std::make_unique<Winograd>(context, products, weights, window, setup);
}

}  // namespace assay
