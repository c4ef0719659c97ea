// The number formats. Each names what a tensor stores (Storage) and what arithmetic works on
// (Value). Conversions have no branches, so that loops over them vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "numeric/dtype.h"

namespace assay {

static_assert(std::endian::native == std::endian::little, "TOSA files are little-endian");

template <DType Type, class Native, int64_t Lowest = std::numeric_limits<Native>::min(),
          int64_t Highest = std::numeric_limits<Native>::max()>
struct Integer {
  using Storage = Native;
  using Value = Native;
  static constexpr DType dtype = Type;
  static constexpr bool is_float = false;
  static constexpr Value lowest = Lowest;
  static constexpr Value highest = Highest;

  static Value load(Storage stored) { return stored; }
  static Storage store(Value value) { return value; }
  static Value round(Value value) { return value; }
};

struct Bool : Integer<DType::Bool, uint8_t, 0, 1> {};
struct Int4 : Integer<DType::Int4, int8_t, -7, 7> {};  // The specification excludes -8.
struct Int8 : Integer<DType::Int8, int8_t> {};
struct Int16 : Integer<DType::Int16, int16_t> {};
struct Int32 : Integer<DType::Int32, int32_t> {};
struct Int48 : Integer<DType::Int48, int64_t, -(1LL << 47), (1LL << 47) - 1> {};
struct Int64 : Integer<DType::Int64, int64_t> {};

// TOSA's floating-point formats compute in float. Its 24 bits are enough that rounding a sum,
// product or quotient of narrower values again gives the correctly rounded result.
template <DType Type, class Native = float>
struct Floating {
  using Value = Native;
  static constexpr DType dtype = Type;
  static constexpr bool is_float = true;
  static constexpr Value highest = std::numeric_limits<Value>::infinity();
  static constexpr Value lowest = -highest;
  static constexpr Value nan = std::numeric_limits<Value>::quiet_NaN();
};

template <DType Type, class Native>
struct NativeFloat : Floating<Type, Native> {
  using Storage = Native;

  static Native load(Native stored) { return stored; }
  // Processors disagree on the sign and payload of a computed NaN, so only one is ever stored.
  static Native store(Native value) { return std::isnan(value) ? NativeFloat::nan : value; }
  static Native round(Native value) { return value; }
  static Native narrow(double value) { return static_cast<Native>(value); }
};

struct Fp32 : NativeFloat<DType::Fp32, float> {};
struct Fp64 : NativeFloat<DType::Fp64, double> {};

// A float that rounds to any narrower format as `value` itself would. It keeps 13 bits of fraction,
// the last of which is set if any after it were.
inline float round_to_odd(double value) {
  constexpr uint64_t dropped = (uint64_t{1} << 39) - 1;
  const auto bits = std::bit_cast<uint64_t>(value);
  return static_cast<float>(
      std::bit_cast<double>((bits | ((bits & dropped) + dropped)) & ~dropped));
}

// A float narrower than fp32. `Overflow` is the code after the largest finite value: infinity or,
// in a format without one, its NaN.
template <DType Type, class Code, int ExponentBits, int FractionBits, int Overflow, int QuietNan>
struct NarrowFloat : Floating<Type> {
  using Storage = Code;

  static float load(Code code) {
    if constexpr (rebias == 0) return std::bit_cast<float>(uint32_t{code} << dropped_bits);
    const int32_t magnitude = code & ((1 << sign_position) - 1);
    const float subnormal = static_cast<float>(magnitude) * power_of_two(smallest_exponent);
    int32_t bits = (magnitude << dropped_bits) + rebias;
    bits = magnitude < (1 << FractionBits) ? std::bit_cast<int32_t>(subnormal) : bits;
    bits = magnitude >= Overflow ? fp32_nan : bits;
    bits = has_infinity && magnitude == Overflow ? fp32_infinity : bits;
    return std::bit_cast<float>(bits | (int32_t{code} >> sign_position << 31));
  }

  // Rounds to nearest, ties to even, without saturating.
  static Code store(float value) {
    const int32_t sign = static_cast<int32_t>(std::bit_cast<uint32_t>(value) >> 31);
    const int32_t bits = std::bit_cast<int32_t>(std::abs(value));
    const int32_t magnitude = std::min(bits, fp32_infinity);
    const int32_t half = (1 << (dropped_bits - 1)) - 1 + ((magnitude >> dropped_bits) & 1);
    int32_t code = std::min((magnitude - rebias + half) >> dropped_bits, Overflow);
    if constexpr (rebias != 0) {
      // The last place of `anchor` is the smallest subnormal, so the addition does the rounding.
      constexpr float anchor = power_of_two(smallest_exponent + 23);
      const int32_t subnormal =
          std::bit_cast<int32_t>(std::abs(value) + anchor) - std::bit_cast<int32_t>(anchor);
      code = magnitude < rebias + (1 << 23) ? subnormal : code;
    }
    const bool is_nan = has_infinity ? bits > fp32_infinity : code == Overflow;
    return static_cast<Code>(is_nan ? QuietNan : code | (sign << sign_position));
  }

  static float round(float value) { return load(store(value)); }

  static float narrow(double value) { return round_to_odd(value); }

 private:
  static constexpr int sign_position = ExponentBits + FractionBits;
  static constexpr int dropped_bits = 23 - FractionBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int smallest_exponent = std::max(1 - bias - FractionBits, -126);
  static constexpr int32_t rebias = (127 - bias) << 23;
  static constexpr int32_t fp32_infinity = 0x7f800000;
  static constexpr int32_t fp32_nan = 0x7fc00000;
  static constexpr bool has_infinity = Overflow != QuietNan;

  static constexpr float power_of_two(int n) { return std::bit_cast<float>((n + 127) << 23); }
};

// Sums round to these two at every step, so they do it without going through their codes.
struct Fp16 : NarrowFloat<DType::Fp16, uint16_t, 5, 10, 0x7c00, 0x7e00> {
  static float round(float value) {
    const int32_t binade = std::bit_cast<int32_t>(value) & 0x7f800000;
    // The last place of `anchor` is that of the value in fp16, so the addition does the rounding.
    const auto anchor = std::bit_cast<float>(std::clamp(binade, 113 << 23, 143 << 23) + (13 << 23));
    const float rounded = std::abs(value) + anchor - anchor;
    return std::copysign(rounded * 0x1p112F * 0x1p-112F, value);  // It overflows where fp16 does.
  }
};

struct Bf16 : NarrowFloat<DType::Bf16, uint16_t, 8, 7, 0x7f80, 0x7fc0> {
  static float round(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const auto rounded = std::bit_cast<float>((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
    return std::isnan(value) ? value : rounded;
  }
};

struct Fp8E4M3 : NarrowFloat<DType::Fp8E4M3, uint8_t, 4, 3, 0x7f, 0x7f> {};
struct Fp8E5M2 : NarrowFloat<DType::Fp8E5M2, uint8_t, 5, 2, 0x7c, 0x7e> {};

// A float with no infinity and no NaN. What is too large saturates, and a NaN becomes 0.
template <DType Type, int ExponentBits, int FractionBits>
struct FiniteFloat : NarrowFloat<Type, uint8_t, ExponentBits, FractionBits,
                                 1 << (ExponentBits + FractionBits), 0> {
  static uint8_t store(float value) {
    const float largest = FiniteFloat::load((1 << (ExponentBits + FractionBits)) - 1);
    return FiniteFloat::NarrowFloat::store(std::min(std::max(value, -largest), largest));
  }

  static float round(float value) { return FiniteFloat::load(store(value)); }
};

struct Fp6E2M3 : FiniteFloat<DType::Fp6E2M3, 2, 3> {};
struct Fp6E3M2 : FiniteFloat<DType::Fp6E3M2, 3, 2> {};
struct Fp4E2M1 : FiniteFloat<DType::Fp4E2M1, 2, 1> {};

// Sixty-fourths. It saturates too.
struct MxInt8 : Floating<DType::MxInt8> {
  using Storage = int8_t;

  static float load(int8_t code) { return static_cast<float>(code) / 64; }

  static int8_t store(float value) {
    const float units = std::isnan(value) ? 0 : std::nearbyint(value * 64);
    return static_cast<int8_t>(std::min(std::max(units, -128.0F), 127.0F));
  }

  static float round(float value) { return load(store(value)); }
  static float narrow(double value) { return round_to_odd(value); }
};

// The scale of a block: 2^(code - 127), or NaN. A value that is not positive becomes NaN.
struct Fp8UE8M0 : Floating<DType::Fp8UE8M0> {
  using Storage = uint8_t;

  static float load(uint8_t code) {
    const float power = code == 0 ? 0x1p-127F : std::bit_cast<float>(uint32_t{code} << 23);
    return code == 0xff ? nan : power;
  }

  // Rounds to nearest, ties upwards.
  static uint8_t store(float value) {
    const uint32_t nearest = (std::bit_cast<uint32_t>(value) + (1 << 22)) >> 23;
    return static_cast<uint8_t>(!(value > 0) ? 0xff : value < 0x1.8p-127F ? 0 : nearest);
  }

  static float round(float value) { return load(store(value)); }
  static float narrow(double value) {
    return round_to_odd(value > 0 ? std::max(value, 0x1p-127) : value);
  }
};

template <class Format>
using Value = typename Format::Value;
template <class Format>
using Storage = typename Format::Storage;

// The format that precise evaluation uses in its place.
template <class Format>
using Widened = std::conditional_t<Format::is_float, Fp64, Format>;

// The format in which loops see it, once narrow_floats.h has converted the narrow ones in bulk.
template <class Format>
using InFloat = std::conditional_t<std::is_same_v<Value<Format>, float>, Fp32, Format>;

// Elements of this many bytes just as they are stored, for operators that must keep every bit of a
// NaN.
template <size_t Width>
struct Unconverted {
  using Storage = std::tuple_element_t<std::countr_zero(Width),
                                       std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;
  using Value = Storage;
  static constexpr bool is_float = false;

  static Value load(Storage stored) { return stored; }
  static Storage store(Value value) { return value; }
};

// Whether visit_format() knows the type. A block-scaled one has a format for each of its parts.
constexpr bool has_format(DType dtype) {
  return dtype != DType::Unknown && !is_block_scaled(dtype);
}

// Calls `visitor` with an object of the format that `dtype` names.
template <class Visitor>
auto visit_format(DType dtype, const Visitor& visitor) {
  switch (dtype) {
    case DType::Bool:
      return visitor(Bool{});
    case DType::Int4:
      return visitor(Int4{});
    case DType::Int8:
      return visitor(Int8{});
    case DType::Int16:
      return visitor(Int16{});
    case DType::Int32:
      return visitor(Int32{});
    case DType::Int48:
      return visitor(Int48{});
    case DType::Int64:
    case DType::Shape:
      return visitor(Int64{});
    case DType::Fp64:
      return visitor(Fp64{});
    case DType::Fp32:
      return visitor(Fp32{});
    case DType::Fp16:
      return visitor(Fp16{});
    case DType::Bf16:
      return visitor(Bf16{});
    case DType::Fp8E4M3:
      return visitor(Fp8E4M3{});
    case DType::Fp8E5M2:
      return visitor(Fp8E5M2{});
    case DType::Fp6E2M3:
      return visitor(Fp6E2M3{});
    case DType::Fp6E3M2:
      return visitor(Fp6E3M2{});
    case DType::Fp4E2M1:
      return visitor(Fp4E2M1{});
    case DType::Fp8UE8M0:
      return visitor(Fp8UE8M0{});
    case DType::MxInt8:
      return visitor(MxInt8{});
    default:
      throw std::logic_error("this type has no arithmetic");
  }
}

}  // namespace assay
