// RESCALE in 32-bit lanes.
//
// For a shift above 31, (value * multiplier + round) >> shift equals this, with no overflow:
//   high = (value * multiplier + nudge) >> 31
//   result = (((high - borrow) >> (shift - 32)) + 1) >> 1
// Single rounding has no nudge and no borrow. Double rounding nudges by 1 << 30, and borrows 1 for
// a negative value. A smaller shift first moves the value left, which its REQUIRE leaves room for.
#include <array>
#include <bit>
#include <cstring>

#include "kernels/simd/kernels.h"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/rescale.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<int32_t>;
using Vector = hn::Vec<Tag>;
constexpr int64_t lanes = hn::MaxLanes(Tag());

template <bool Nudge>
HWY_INLINE Vector high_product(Vector a, const int32_t* b) {
  const Tag d;
  const hn::Repartition<uint64_t, Tag> d64;
  auto even = hn::BitCast(d64, hn::MulEven(a, hn::LoadU(d, b)));
  auto odd = hn::BitCast(d64, hn::MulEven(hn::Shuffle2301(a), hn::LoadU(d, b + 1)));
  if constexpr (Nudge) {
    even = hn::Add(even, hn::Set(d64, 1U << 30));
    odd = hn::Add(odd, hn::Set(d64, 1U << 30));
  }
  return hn::OddEven(hn::BitCast(d, hn::Add(odd, odd)), hn::BitCast(d, hn::ShiftRight<31>(even)));
}

// Sets bits of `excess` in the lanes whose value does not fit in `shift` bits.
template <bool DoubleRound, bool SmallShifts>
HWY_INLINE Vector scale(Vector value, const int32_t* multiplier, Vector right, Vector& excess) {
  const Tag d;
  const auto one = hn::Set(d, 1);
  const auto sign = hn::BroadcastSignBit(value);
  const auto is_small = hn::Lt(right, hn::Zero(d));
  if constexpr (SmallShifts) {
    const auto left = hn::IfThenElseZero(is_small, hn::Neg(right));
    right = hn::IfThenZeroElse(is_small, right);
    excess = hn::Or(excess, hn::Xor(hn::Shr(value, hn::Sub(hn::Set(d, 31), left)), sign));
    // With the nudge, the high product of a value moved one place less is already the result.
    value = hn::Shl(value, DoubleRound ? hn::Add(left, hn::VecFromMask(d, is_small)) : left);
  }
  const auto high = high_product<DoubleRound>(value, multiplier);
  const auto halves = hn::Shr(DoubleRound ? hn::Add(high, sign) : high, right);
  const auto result = hn::ShiftRight<1>(hn::Add(halves, one));
  return DoubleRound && SmallShifts ? hn::IfThenElse(is_small, high, result) : result;
}

// All but the output's zero point and limits.
template <bool DoubleRound, bool SmallShifts, class In>
HWY_INLINE Vector scale_vector(const RescaleTables& tables, int64_t phase, const In* input,
                               Vector& excess) {
  const Tag d;
  Vector value;
  if constexpr (sizeof(In) == 4) {
    value = hn::LoadU(d, input);
  } else {
    value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<In, Tag>(), input));
    value = hn::And(value, hn::Set(d, tables.input_mask));
  }
  return scale<DoubleRound, SmallShifts>(hn::Add(value, hn::LoadU(d, tables.bias + phase)),
                                         tables.multiplier + phase,
                                         hn::LoadU(d, tables.shift + phase), excess);
}

template <class Out>
HWY_INLINE void store_vector(const RescaleTables& tables, Vector value, Out* output) {
  const Tag d;
  value = hn::Add(value, hn::Set(d, tables.output_zp));
  value = hn::Clamp(value, hn::Set(d, tables.low), hn::Set(d, tables.high));
  const auto bits = hn::RebindToUnsigned<Tag>();
  if constexpr (sizeof(Out) == 4) {
    hn::StoreU(hn::BitCast(bits, value), bits, output);
#if HWY_TARGET == HWY_AVX3_DL
  } else if constexpr (sizeof(Out) == 1) {
    // For this target, Highway 1.0.3's TruncateTo permutes words where it should permute bytes.
    _mm512_mask_cvtepi32_storeu_epi8(output, 0xFFFF, value.raw);
#endif
  } else {
    const hn::Rebind<Out, Tag> narrow;
    hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(bits, value)), narrow, output);
  }
}

// AVX2 narrows four vectors to bytes at little more than the cost of one.
template <class Out>
constexpr int together = HWY_TARGET == HWY_AVX2 && sizeof(Out) == 1 ? 4 : 1;

template <class Out>
HWY_INLINE void store(const RescaleTables& tables, const std::array<Vector, together<Out>>& values,
                      Out* output) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (together<Out> == 4) {
    const hn::Repartition<int16_t, Tag> d;
    const auto bytes_of = [&](Vector a, Vector b) HWY_ATTR {
      const auto sum = hn::SaturatedAdd(hn::Vec<decltype(d)>{_mm256_packs_epi32(a.raw, b.raw)},
                                        hn::Set(d, tables.output_zp));
      return hn::And(hn::Clamp(sum, hn::Set(d, tables.low), hn::Set(d, tables.high)),
                     hn::Set(d, 0xff));
    };
    const __m256i mixed =
        _mm256_packus_epi16(bytes_of(values[0], values[1]).raw, bytes_of(values[2], values[3]).raw);
    return _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(output),
        _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
#endif
  store_vector(tables, values[0], output);
}

template <class In, class Out, bool DoubleRound, bool SmallShifts>
HWY_FLATTEN bool rescale_all(const RescaleTables tables, int64_t phase, const In* input,
                             Out* output, int64_t count) {
  constexpr int64_t step = together<Out> * lanes;
  const Tag d;
  auto excess = hn::Zero(d);
  const auto rescale_steps = [&](const In* from, Out* to, int64_t size) HWY_ATTR {
    for (int64_t done = 0; done < size; done += step) {
      std::array<Vector, together<Out>> values{};
#pragma GCC unroll 4
      for (int i = 0; i < together<Out>; ++i) {
        values[i] = scale_vector<DoubleRound, SmallShifts>(tables, phase + i * lanes,
                                                           from + done + i * lanes, excess);
      }
      store(tables, values, to + done);
      phase += step;
      phase -= phase >= tables.period ? tables.period : 0;
    }
  };
  const int64_t whole = count / step * step;
  rescale_steps(input, output, whole);
  if (const int64_t rest = count - whole; rest > 0) {
    // The spare lanes get values that cancel their bias, so that they cannot fail.
    std::array<In, step> in;
    std::array<Out, step> out;
    for (int64_t i = 0; i < step; ++i) {
      in[i] = i < rest ? input[whole + i] : static_cast<In>(0U - tables.bias[phase + i]);
    }
    rescale_steps(in.data(), out.data(), step);
    std::memcpy(output + whole, out.data(), rest * sizeof(Out));
  }
  return hn::AllTrue(d, hn::Eq(excess, hn::Zero(d)));
}

template <class In, class Out>
bool rescale(const RescaleTables& tables, int64_t phase, const std::byte* input, std::byte* output,
             int64_t count) {
  constexpr std::array variants{
      rescale_all<In, Out, false, false>, rescale_all<In, Out, false, true>,
      rescale_all<In, Out, true, false>, rescale_all<In, Out, true, true>};
  return variants[(tables.double_round ? 2 : 0) + (tables.has_small_shift ? 1 : 0)](
      tables, phase, reinterpret_cast<const In*>(input), reinterpret_cast<Out*>(output), count);
}

template <class In>
constexpr std::array<RescaleKernel, 3> kernels_from{rescale<In, uint8_t>, rescale<In, uint16_t>,
                                                    rescale<In, uint32_t>};

}  // namespace

RescaleKernel rescale_kernel(size_t input_width, size_t output_width) {
  constexpr std::array all{kernels_from<int8_t>, kernels_from<int16_t>, kernels_from<int32_t>};
  return all.at(std::countr_zero(input_width)).at(std::countr_zero(output_width));
}

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/simd/dispatch.h"

namespace assay::simd {

RescaleKernel rescale_kernel(Isa isa, size_t input_width, size_t output_width) {
  return ASSAY_FOR_ISA(isa, rescale_kernel)(input_width, output_width);
}

}  // namespace assay::simd
#endif
