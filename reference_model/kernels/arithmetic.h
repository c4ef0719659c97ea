// The specification's arithmetic helpers, over the formats of numeric/formats.h. They have no
// branches and no undefined behaviour, even on values that fail their checks.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/diagnostic.h"
#include "numeric/formats.h"

namespace assay {

enum class NanMode : uint8_t { Propagate, Ignore };

template <class Signed>
Signed wrapping_add(Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  return static_cast<Signed>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
}

template <class Signed>
Signed wrapping_sub(Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  return static_cast<Signed>(static_cast<Unsigned>(a) - static_cast<Unsigned>(b));
}

template <class T>
bool fits(int64_t value) {
  return value >= T::lowest && value <= T::highest;
}

template <class T>
Value<T> apply_add(Value<T> a, Value<T> b, auto& check, const Rule& overflow) {
  if constexpr (T::is_float) {
    return T::round(a + b);
  } else {
    const Value<T> sum = wrapping_add(a, b);
    const bool wrapped = ((a ^ sum) & (b ^ sum)) < 0;
    check.require(!wrapped && fits<T>(sum), overflow, "{} + {}", a, b);
    return sum;
  }
}

template <class T>
Value<T> apply_sub(Value<T> a, Value<T> b, auto& check, const Rule& overflow) {
  if constexpr (T::is_float) {
    return T::round(a - b);
  } else {
    const Value<T> difference = wrapping_sub(a, b);
    const bool wrapped = ((a ^ b) & (a ^ difference)) < 0;
    check.require(!wrapped && fits<T>(difference), overflow, "{} - {}", a, b);
    return difference;
  }
}

// Integer products keep their low bits.
template <class T>
Value<T> apply_mul(Value<T> a, Value<T> b) {
  if constexpr (T::is_float) {
    return T::round(a * b);
  } else {
    return static_cast<Value<T>>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  }
}

// `a` or `b`: the one that `prefer_a` says, unless a NaN decides.
template <class Number>
Number choose(bool prefer_a, Number a, Number b, NanMode nan_mode) {
  if constexpr (std::is_floating_point_v<Number>) {
    prefer_a |= std::isnan(nan_mode == NanMode::Propagate ? a : b);
  }
  return prefer_a ? a : b;
}

template <class Number>
Number apply_max(Number a, Number b, NanMode nan_mode = NanMode::Propagate) {
  return choose(a >= b, a, b, nan_mode);
}

template <class Number>
Number apply_min(Number a, Number b, NanMode nan_mode = NanMode::Propagate) {
  return choose(a < b, a, b, nan_mode);
}

// The bounds are in order, and not NaN.
template <class Number>
Number apply_clip(Number value, Number low, Number high, NanMode nan_mode = NanMode::Propagate) {
  const Number raised = value >= low ? value : low;
  const Number clipped = raised < high ? raised : high;
  return nan_mode == NanMode::Propagate && std::isnan(value) ? value : clipped;
}

template <class T, class Wide>
Value<T> saturate(Wide value) {
  return static_cast<Value<T>>(apply_clip<Wide>(value, T::lowest, T::highest));
}

// What a search for the maximum starts from: the value that every other one replaces.
template <class T>
Value<T> start_of_max(NanMode nan_mode) {
  if constexpr (T::is_float) return nan_mode == NanMode::Ignore ? T::nan : T::lowest;
  return T::lowest;
}

template <class T>
Value<T> start_of_min(NanMode nan_mode) {
  if constexpr (T::is_float) return nan_mode == NanMode::Ignore ? T::nan : T::highest;
  return T::highest;
}

// The arithmetic of apply_scale_32 and apply_scale_16; their callers make the checks. The product
// must fit in 63 bits, and `shift` lie in [1, 63].
inline int64_t apply_scale(int64_t value, int64_t multiplier, int64_t shift,
                           bool double_round = false) {
  const int64_t nudge = double_round && shift > 31 ? 1 << 30 : 0;
  const int64_t product = value * multiplier + (value >= 0 ? nudge : -nudge);
  // Equal to adding 1 << (shift - 1) before the shift, which could overflow.
  return ((product >> (shift - 1)) + 1) >> 1;
}

}  // namespace assay
