// Sums of products. Vectors run across outputs, never along a sum, so each output still adds its
// terms in the specification's order.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernels/simd/kernels.h"
#include "numeric/formats.h"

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

// GCC 12 cannot inline the VNNI intrinsics into Highway's target, and would encode them in a form
// that Ice Lake and Zen 4 lack; hence the assembly.
struct Shorts {
  using Word = int32_t;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
#if HWY_TARGET == HWY_AVX3_DL
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#elif HWY_TARGET == HWY_AVX2
    // Left to itself, GCC moves each sum to another register and back, or spills it.
    asm("vpaddd %1, %0, %0" : "+x"(sum.raw) : "x"(_mm256_madd_epi16(a.raw, b.raw)));
    return sum;
#else
    const hn::ScalableTag<int32_t> d;
    const hn::Repartition<int16_t, decltype(d)> d16;
    auto odd = hn::Zero(d);
    const auto even = hn::ReorderWidenMulAccumulate(d, hn::BitCast(d16, a), hn::BitCast(d16, b),
                                                    hn::Zero(d), odd);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#endif
  }
};

// The portable target has this too, so that tests on any processor reach the code around it.
struct Bytes {
  using Word = int32_t;
  static HWY_INLINE Vector<Word> step(Vector<Word> sum, Vector<Word> a, Vector<Word> b) {
#if HWY_TARGET == HWY_AVX3_DL
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    const hn::ScalableTag<int32_t> d;
    const auto u = hn::BitCast(hn::ScalableTag<uint16_t>(), a);
    const auto s = hn::BitCast(hn::ScalableTag<int16_t>(), b);
    sum = Shorts::step(sum, hn::BitCast(d, hn::ShiftRight<8>(hn::ShiftLeft<8>(u))),
                       hn::BitCast(d, hn::ShiftRight<8>(hn::ShiftLeft<8>(s))));
    return Shorts::step(sum, hn::BitCast(d, hn::ShiftRight<8>(u)),
                        hn::BitCast(d, hn::ShiftRight<8>(s)));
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

  static HWY_INLINE Vector<Word> round(Vector<Word> x) {
#if HWY_TARGET == HWY_EMU128
    for (float& lane : x.raw) lane = Fp16::round(lane);  // Its DemoteTo truncates.
    return x;
#else
    const hn::ScalableTag<float> d;
    return hn::PromoteTo(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(d)>(), x));
#endif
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
constexpr int panel_vectors = HWY_TARGET == HWY_EMU128 ? 1 : (HWY_TARGET == HWY_AVX2 ? 2 : 4);

template <class Word>
constexpr int64_t lanes = hn::MaxLanes(hn::ScalableTag<Word>());

template <class Word, int Rows, int Vectors>
using Tile = std::array<std::array<Vector<Word>, Vectors>, Rows>;

template <class Word>
HWY_INLINE Vector<Word> broadcast_word(const std::byte* place) {
  Word word;
  std::memcpy(&word, place, sizeof word);
  return hn::Set(hn::ScalableTag<Word>(), word);
}

// Calls action(row, vector), unrolled so that a tile stays in registers.
template <int Rows, int Vectors, class Action>
HWY_INLINE void for_each_sum(const Action& action) {
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) action(r, v);
  }
}

// On NEON, braces alone would leave the vectors unset.
template <class Word, int Rows, int Vectors>
HWY_INLINE Tile<Word, Rows, Vectors> zeros() {
  Tile<Word, Rows, Vectors> tile{};
  for_each_sum<Rows, Vectors>([&](int r, int v)
                                  HWY_ATTR { tile[r][v] = hn::Zero(hn::ScalableTag<Word>()); });
  return tile;
}

// Adds the products of the words in the bytes [k, last) of each row, and moves `weights` past them.
template <class Sums, int Rows, int Vectors, class Word>
HWY_INLINE void sum_words(const std::array<const std::byte*, Rows>& rows, const Word*& weights,
                          int64_t k, int64_t last, Tile<Word, Rows, Vectors>& sums) {
  const hn::ScalableTag<Word> d;
  do {
    for_each_sum<Rows, Vectors>([&](int r, int v) HWY_ATTR {
      sums[r][v] = Sums::step(sums[r][v], broadcast_word<Word>(rows[r] + k),
                              hn::Load(d, weights + v * lanes<Word>));
    });
    weights += Vectors * lanes<Word>;
  } while ((k += sizeof(Word)) < last);
}

template <class Sums, int Rows, int Vectors, class Word>
HWY_INLINE void multiply_tile(const ProductBlock& block, const ProductBlock::Row* row,
                              int64_t first_column, const Word* weights) {
  const hn::ScalableTag<Word> d;
  std::array<const std::byte*, Rows> rows;
  auto sums = zeros<Word, Rows, Vectors>();
  for_each_sum<Rows, 1>([&](int r, int /*v*/) HWY_ATTR { rows[r] = row[r].terms; });
  if constexpr (std::is_same_v<Sums, Bytes>) {
    for_each_sum<Rows, Vectors>([&](int r, int v) HWY_ATTR {
      const Word excess = block.row_excess != nullptr ? block.row_excess[row[r].index] : 0;
      sums[r][v] = hn::Sub(hn::Load(d, weights + v * lanes<Word>), hn::Set(d, excess));
    });
    weights += Vectors * lanes<Word>;
  }

  for (int64_t k : block.runs) {
    const int64_t last = k + block.run_words * static_cast<int64_t>(sizeof(Word));
    if constexpr (requires { Sums::by_block; }) {
      for (; k < last; k += sizeof(Word), weights += Vectors * lanes<Word>) {
        auto parts = zeros<Word, Rows, Vectors>();
        const int64_t first = std::exchange(k, k + scale_block_size * sizeof(Word));
        sum_words<Sums, Rows, Vectors>(rows, weights, first, k, parts);
        for_each_sum<Rows, Vectors>([&](int r, int v) HWY_ATTR {
          const auto scale =
              hn::Mul(broadcast_word<Word>(rows[r] + k), hn::Load(d, weights + v * lanes<Word>));
          sums[r][v] = Native<Word>::step(sums[r][v], parts[r][v], scale);
        });
      }
    } else {
      sum_words<Sums, Rows, Vectors>(rows, weights, k, last, sums);
    }
  }

  const int64_t columns = block.columns;
  Word* const out = reinterpret_cast<Word*>(block.sums) + first_column;
  const int64_t in_last_vector = columns - first_column - (Vectors - 1) * lanes<Word>;
  std::array<Word*, Rows> targets;
  for_each_sum<Rows, 1>([&](int r, int /*v*/)
                            HWY_ATTR { targets[r] = out + row[r].index * columns; });
  for_each_sum<Rows, Vectors>([&](int r, int v) HWY_ATTR {
    Word* const target = targets[r] + v * lanes<Word>;
    if (v == Vectors - 1 && in_last_vector < lanes<Word>) {
      hn::BlendedStore(sums[r][v], hn::FirstN(d, in_last_vector), d, target);
    } else {
      hn::StoreU(sums[r][v], d, target);
    }
  });
}

template <class Sums, int Vectors = panel_vectors, class Word>
HWY_NOINLINE HWY_FLATTEN void multiply_panel(const ProductBlock& block, int64_t column,
                                             const Word* weights) {
  if constexpr (Vectors > 1) {
    if (block.columns - column <= (Vectors - 1) * lanes<Word>) {
      return multiply_panel<Sums, Vectors - 1>(block, column, weights);
    }
  }
  constexpr int64_t height = ProductBlock::tile_rows;
  std::array<ProductBlock::Row, height> last;
  const ProductBlock::Row* row = block.rows.data();
  int64_t left = std::ssize(block.rows);
  for (; left > 1; left -= height, row += height) {
    if (left < height) {  // The last row fills the tile.
      for (int64_t r = 0; r < height; ++r) last[r] = row[std::min(r, left - 1)];
      row = last.data();
    }
    multiply_tile<Sums, height, Vectors>(block, row, column, weights);
  }
  if (left == 1) multiply_tile<Sums, 1, Vectors>(block, row, column, weights);
}

template <class Sums>
void multiply(const ProductBlock& block) {
  using Word = typename Sums::Word;
  const int64_t depth =
      std::ssize(block.runs) * block.run_words + (std::is_same_v<Sums, Bytes> ? 1 : 0);
  for (int64_t column = 0; column < block.columns; column += panel_vectors * lanes<Word>) {
    multiply_panel<Sums>(block, column,
                         reinterpret_cast<const Word*>(block.weights) + column * depth);
  }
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

// The last vector of a pixel may spill into the following ones. So it goes first, and their own
// values then overwrite the spill.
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
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_EMU128
    products_of<Bytes>,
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
