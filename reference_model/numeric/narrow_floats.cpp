#include "numeric/narrow_floats.h"

#include <array>

#include "numeric/formats.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace assay {
namespace {

template <class From, class To, class Convert>
void convert_each(Isa isa, const void* from, void* to, int64_t count, Convert convert) {
  vectorised(isa, [=, source = static_cast<const From*>(from), target = static_cast<To*>(to)] {
    for (int64_t i = 0; i < count; ++i) target[i] = convert(source[i]);
  });
}

// Compilers do not find these instructions by themselves. Each function returns how many it did.
#ifdef __x86_64__
[[gnu::target("f16c")]] __m128i with_nans_as(__m128i nan, __m128i codes) {
  const __m128i magnitudes = _mm_and_si128(codes, _mm_set1_epi16(0x7fff));
  return _mm_blendv_epi8(codes, nan, _mm_cmpgt_epi16(magnitudes, _mm_set1_epi16(0x7c00)));
}

// As in Fp16::load, a NaN keeps only its sign.
[[gnu::target("f16c")]] int64_t decode_halves(const std::byte* from, float* to, int64_t count) {
  for (int64_t i = 0; i + 8 <= count; i += 8) {
    const __m128i codes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + 2 * i));
    const __m128i nan =
        _mm_or_si128(_mm_andnot_si128(_mm_set1_epi16(0x7fff), codes), _mm_set1_epi16(0x7e00));
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(with_nans_as(nan, codes)));
  }
  return count / 8 * 8;
}

[[gnu::target("f16c")]] int64_t encode_halves(const float* from, std::byte* to, int64_t count) {
  for (int64_t i = 0; i + 8 <= count; i += 8) {
    const __m128i codes = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + 2 * i),
                     with_nans_as(_mm_set1_epi16(0x7e00), codes));
  }
  return count / 8 * 8;
}
#endif

constexpr int64_t stretch = 1024;  // of doubles that pass through floats

}  // namespace

void decode(Isa isa, DType from, const std::byte* elements, float* values, int64_t count) {
  int64_t done = 0;
#ifdef __x86_64__
  if (from == DType::Fp16 && isa != Isa::Portable) done = decode_halves(elements, values, count);
#endif
  visit_format(from, [&]<class T>(T) {
    if constexpr (std::is_same_v<Value<T>, float>) {
      convert_each<Storage<T>, float>(isa, elements + done * sizeof(Storage<T>), values + done,
                                      count - done, [](Storage<T> code) { return T::load(code); });
    }
  });
}

void encode(Isa isa, DType to, const float* values, std::byte* elements, int64_t count) {
  int64_t done = 0;
#ifdef __x86_64__
  if (to == DType::Fp16 && isa != Isa::Portable) done = encode_halves(values, elements, count);
#endif
  visit_format(to, [&]<class T>(T) {
    if constexpr (std::is_same_v<Value<T>, float>) {
      convert_each<float, Storage<T>>(isa, values + done, elements + done * sizeof(Storage<T>),
                                      count - done, [](float value) { return T::store(value); });
    }
  });
}

void decode(Isa isa, DType from, const std::byte* elements, double* values, int64_t count) {
  const auto widen = [](float value) -> double { return value; };
  if (from == DType::Fp64) {
    std::copy_n(reinterpret_cast<const double*>(elements), count, values);
  } else if (from == DType::Fp32) {
    convert_each<float, double>(isa, elements, values, count, widen);
  } else {
    std::array<float, stretch> floats;
    for (int64_t i = 0; i < count; i += stretch) {
      const int64_t size = std::min(stretch, count - i);
      decode(isa, from, elements + i * info(from).size, floats.data(), size);
      convert_each<float, double>(isa, floats.data(), values + i, size, widen);
    }
  }
}

void encode(Isa isa, DType to, const double* values, std::byte* elements, int64_t count) {
  if (to == DType::Fp64) {
    convert_each<double, double>(isa, values, elements, count,
                                 [](double value) { return Fp64::store(value); });
  } else if (to == DType::Fp32) {
    convert_each<double, float>(isa, values, elements, count,
                                [](double value) { return Fp32::store(Fp32::narrow(value)); });
  } else {
    std::array<float, stretch> floats;
    for (int64_t i = 0; i < count; i += stretch) {
      const int64_t size = std::min(stretch, count - i);
      convert_each<double, float>(isa, values + i, floats.data(), size,
                                  [](double value) { return round_to_odd(value); });
      encode(isa, to, floats.data(), elements + i * info(to).size, size);
    }
  }
}

}  // namespace assay
