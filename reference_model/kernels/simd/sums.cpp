// Sums of products. Vectors run across outputs, never along a sum, so each output still adds its
// terms in the specification's order.
#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/simd/kernels.h"
#include "numeric/dtype.h"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using Vector = hn::Vec<hn::ScalableTag<Lane>>;

// GCC 12 cannot inline the intrinsics into Highway's target, and would encode them in a form that
// Ice Lake and Zen 4 lack; hence the assembly.
#if HWY_TARGET == HWY_AVX3_DL
struct Bytes {
  using Word = int32_t;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};
#endif

struct Shorts {
  using Word = int32_t;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
#if HWY_TARGET == HWY_AVX3_DL
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    const hn::ScalableTag<int32_t> d;
    const hn::Repartition<int16_t, decltype(d)> d16;
    auto odd = hn::Zero(d);
    const auto even = hn::ReorderWidenMulAccumulate(d, hn::BitCast(d16, a), hn::BitCast(d16, b),
                                                    hn::Zero(d), odd);
    sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#if HWY_TARGET == HWY_AVX2
    // This emits nothing. Without it GCC keeps two copies of each sum, and spills half of them.
    asm("" : "+x"(sum.raw));
#endif
    return sum;
#endif
  }
};

template <class Float>
struct Native {
  using Word = Float;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
    return hn::Add(sum, hn::Mul(a, b));
  }
};

struct Halves {
  using Word = float;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
    return round(hn::Add(sum, round(hn::Mul(a, b))));
  }

  // To fp16, except that a zero loses its sign, which a sum that starts at +0 never shows.
  static HWY_INLINE Vector<Word> round(Vector<Word> x) {
    const hn::ScalableTag<float> d;
    const auto binade = hn::And(x, hn::Inf(d));
    // The last place of `anchor` is that of x in fp16, so the addition does the rounding.
    const auto anchor = hn::Mul(hn::Clamp(binade, hn::Set(d, 0x1p-14F), hn::Set(d, 0x1p16F)),
                                hn::Set(d, 0x1.8p13F));
    const auto rounded = hn::Sub(hn::Add(x, anchor), anchor);
    // This overflows just where fp16 does.
    return hn::Mul(hn::Mul(rounded, hn::Set(d, 0x1p112F)), hn::Set(d, 0x1p-112F));
  }
};

struct BrainFloats {
  using Word = float;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
    return round(hn::Add(sum, round(hn::Mul(a, b))));
  }

  // A NaN stays one: those that reach here have no low bits to carry.
  static HWY_INLINE Vector<Word> round(Vector<Word> x) {
    const hn::ScalableTag<uint32_t> d;
    const auto bits = hn::BitCast(d, x);
    const auto half = hn::Add(hn::Set(d, 0x7fff), hn::And(hn::ShiftRight<16>(bits), hn::Set(d, 1)));
    return hn::BitCast(hn::ScalableTag<float>(),
                       hn::And(hn::Add(bits, half), hn::Set(d, 0xffff0000)));
  }
};

template <class Float>
struct Scaled {
  using Word = Float;
  static constexpr bool by_block = true;

  // The factors are so narrow that their product is exact in a float, and so fusing changes
  // nothing. Doubles may hold the unrounded values of precise evaluation.
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
    if constexpr (std::is_same_v<Float, float>) return hn::MulAdd(a, b, sum);
    return Native<Float>::step(sum, a, b);
  }
};

// As wide a tile as leaves registers for the operands: x86 has 16 until AVX-512.
constexpr int panel_vectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_EMU128 ? 2 : 4;

template <class Word>
constexpr int64_t lanes = hn::MaxLanes(hn::ScalableTag<Word>());

template <class Word, int Rows, int Vectors>
using Tile = std::array<std::array<Vector<Word>, Vectors>, Rows>;

template <class Word>
HWY_INLINE Vector<Word> broadcast_word(const std::byte* row, int64_t k) {
  Word word;
  std::memcpy(&word, row + k * sizeof word, sizeof word);
  return hn::Set(hn::ScalableTag<Word>(), word);
}

// Sums the words [k, last) of each row, with weights that start at those of word k.
template <class Sums, int Rows, int Vectors, class Word>
HWY_INLINE void sum_words(const std::array<const std::byte*, Rows>& rows, const Word* weights,
                          int64_t k, int64_t last, Tile<Word, Rows, Vectors>& sums) {
  const hn::ScalableTag<Word> d;
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(d);
  }
  do {
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const auto a = broadcast_word<Word>(rows[r], k);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = Sums::step(sums[r][v], a, hn::Load(d, weights + v * lanes<Word>));
      }
    }
    weights += Vectors * lanes<Word>;
  } while (++k < last);
}

template <class Sums, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const ProductBlock& block, int64_t first_row, int64_t first_column) {
  using Word = typename Sums::Word;
  const hn::ScalableTag<Word> d;
  std::array<const std::byte*, Rows> rows;
  for (int r = 0; r < Rows; ++r) {
    rows[r] = block.rows + std::min(first_row + r, block.row_count - 1) * block.row_bytes;
  }

  const int64_t depth = block.depth;
  const int64_t columns = block.columns;
  const Word* weights = reinterpret_cast<const Word*>(block.weights) + first_column * depth;
  Tile<Word, Rows, Vectors> sums{};
  if constexpr (requires { Sums::by_block; }) {
    constexpr int64_t width = Vectors * lanes<Word>;
    for (int64_t k = 0, scale = scale_block_size; k < depth;
         k = scale + 1, scale = k + scale_block_size) {
      Tile<Word, Rows, Vectors> parts{};
      sum_words<Sums, Rows, Vectors>(rows, weights + k * width, k, scale, parts);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        const auto a = broadcast_word<Word>(rows[r], scale);
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
          const auto b = hn::Load(d, weights + scale * width + v * lanes<Word>);
          sums[r][v] = Native<Word>::step(sums[r][v], parts[r][v], hn::Mul(a, b));
        }
      }
    }
  } else {
    sum_words<Sums, Rows, Vectors>(rows, weights, 0, depth, sums);
  }

  Word* out = reinterpret_cast<Word*>(block.sums) + first_row * columns + first_column;
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      hn::StoreU(sums[r][v], d, out + r * columns + v * lanes<Word>);
  }
}

template <class Sums, int Vectors = panel_vectors>
void multiply_panel(const ProductBlock& block, int64_t column) {
  if constexpr (Vectors > 1) {
    if (block.columns - column <= (Vectors - 1) * lanes<typename Sums::Word>) {
      return multiply_panel<Sums, Vectors - 1>(block, column);
    }
  }
  int64_t row = 0;
  for (; row + 1 < block.row_count; row += ProductBlock::tile_rows) {
    multiply_tile<Sums, ProductBlock::tile_rows, Vectors>(block, row, column);
  }
  if (row < block.row_count) multiply_tile<Sums, 1, Vectors>(block, row, column);
}

// In both kernels the last vector of a row may spill into the following rows. So it goes first, and
// their own values then overwrite the spill.
template <class Sums>
void multiply(const ProductBlock& block) {
  constexpr int64_t width = panel_vectors * lanes<typename Sums::Word>;
  const int64_t last = (block.columns - 1) / width * width;
  multiply_panel<Sums>(block, last);
  for (int64_t column = 0; column < last; column += width) multiply_panel<Sums>(block, column);
}

template <class Sums, int Pixels>
HWY_INLINE void depthwise_tile(const DepthwiseRow row, int64_t pixel, int64_t channel) {
  using Word = typename Sums::Word;
  const hn::ScalableTag<Word> d;
  std::array<Vector<Word>, Pixels> sums{};
  for (int p = 0; p < Pixels; ++p) sums[p] = hn::Zero(d);
  const int64_t offset = pixel * row.pixel_stride + channel;
  for (int64_t t = 0; t < row.tap_count; ++t) {
    const Word* input = reinterpret_cast<const Word*>(row.taps[t].input) + offset;
    const auto weight = hn::LoadU(d, reinterpret_cast<const Word*>(row.taps[t].weights) + channel);
#pragma GCC unroll 8
    for (int p = 0; p < Pixels; ++p) {
      sums[p] = Sums::step(sums[p], hn::LoadU(d, input + p * row.pixel_stride), weight);
    }
  }
  Word* out = reinterpret_cast<Word*>(row.sums) + pixel * row.channels + channel;
#pragma GCC unroll 8
  for (int p = 0; p < Pixels; ++p) hn::StoreU(sums[p], d, out + p * row.channels);
}

template <class Sums, int Pixels = 7>
void depthwise(const DepthwiseRow& row) {
  if constexpr (Pixels > 1) {
    if (row.pixels < Pixels) return depthwise<Sums, Pixels / 2>(row);
  }
  constexpr int64_t width = lanes<typename Sums::Word>;
  const int64_t last = (row.channels - 1) / width * width;
  for (int64_t next = 0; next < row.pixels; next += Pixels) {
    const int64_t pixel = std::min(next, row.pixels - Pixels);  // The last tile overlaps.
    depthwise_tile<Sums, Pixels>(row, pixel, last);
    for (int64_t channel = 0; channel < last; channel += width) {
      depthwise_tile<Sums, Pixels>(row, pixel, channel);
    }
  }
}

template <class Sums>
constexpr SumKernels products_of{lanes<typename Sums::Word>,
                                 lanes<typename Sums::Word>* panel_vectors, multiply<Sums>};

template <class Sums>
constexpr SumKernels kernels_of{products_of<Sums>.lanes, products_of<Sums>.panel_columns,
                                multiply<Sums>, depthwise<Sums>};

}  // namespace

const SumKernels& sum_kernels(Arithmetic arithmetic) {
  static constexpr std::array all {
#if HWY_TARGET == HWY_AVX3_DL
    kernels_of<Bytes>,
#else
    SumKernels{},
#endif
        kernels_of<Shorts>, kernels_of<Native<float>>, kernels_of<Halves>,
        kernels_of<Native<double>>, products_of<BrainFloats>, products_of<Scaled<float>>,
        products_of<Scaled<double>>
  };
  return all.at(static_cast<size_t>(arithmetic));
}

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/simd/dispatch.h"

namespace assay::simd {

const SumKernels& sum_kernels(Isa isa, Arithmetic arithmetic) {
  return ASSAY_FOR_ISA(isa, sum_kernels)(arithmetic);
}

}  // namespace assay::simd
#endif
