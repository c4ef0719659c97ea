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
HWY_INLINE Vector high_product(Vector a, Vector b) {
  const Tag d;
  const hn::Repartition<uint64_t, Tag> d64;
  auto even = hn::BitCast(d64, hn::MulEven(a, b));
  auto odd = hn::BitCast(d64, hn::MulEven(hn::Shuffle2301(a), hn::Shuffle2301(b)));
  if constexpr (Nudge) {
    even = hn::Add(even, hn::Set(d64, 1U << 30));
    odd = hn::Add(odd, hn::Set(d64, 1U << 30));
  }
  return hn::OddEven(hn::BitCast(d, hn::Add(odd, odd)), hn::BitCast(d, hn::ShiftRight<31>(even)));
}

// Sets bits of `excess` in the lanes whose value does not fit in `shift` bits.
template <bool DoubleRound, bool SmallShifts>
HWY_INLINE Vector scale(Vector value, Vector multiplier, Vector shift, Vector& excess) {
  const Tag d;
  const auto one = hn::Set(d, 1);
  const auto sign = hn::BroadcastSignBit(value);
  auto right = hn::Sub(shift, hn::Set(d, 32));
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

// Rescales one vector, and returns its excess.
template <class In, class Out, bool DoubleRound, bool SmallShifts>
HWY_INLINE Vector rescale_vector(const RescaleTables& tables, int64_t phase, const In* input,
                                 Out* output) {
  const Tag d;
  Vector value;
  if constexpr (sizeof(In) == 4) {
    value = hn::LoadU(d, input);
  } else {
    value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<In, Tag>(), input));
    value = hn::And(value, hn::Set(d, tables.input_mask));
  }
  value = hn::Add(value, hn::LoadU(d, tables.bias + phase));

  auto excess = hn::Zero(d);
  value = scale<DoubleRound, SmallShifts>(value, hn::LoadU(d, tables.multiplier + phase),
                                          hn::LoadU(d, tables.shift + phase), excess);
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
  return excess;
}

template <class In, class Out, bool DoubleRound, bool SmallShifts>
bool rescale_all(const RescaleTables tables, int64_t phase, const In* input, Out* output,
                 int64_t count) {
  const Tag d;
  auto excess = hn::Zero(d);
  int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    excess = hn::Or(excess, rescale_vector<In, Out, DoubleRound, SmallShifts>(
                                tables, phase, input + done, output + done));
    phase += lanes;
    phase -= phase >= tables.period ? tables.period : 0;
  }
  if (const int64_t rest = count - done; rest > 0) {
    std::array<In, lanes> in{};
    std::array<Out, lanes> out;
    std::memcpy(in.data(), input + done, rest * sizeof(In));
    const auto last =
        rescale_vector<In, Out, DoubleRound, SmallShifts>(tables, phase, in.data(), out.data());
    excess = hn::Or(excess, hn::IfThenElseZero(hn::FirstN(d, rest), last));
    std::memcpy(output + done, out.data(), rest * sizeof(Out));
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
