// Transposes in vector registers. Sixteen bytes wide, it needs no more than any processor has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace assay {

template <class Word>
constexpr int64_t square_side = 16 / sizeof(Word);

// Reads `square_side` rows that are `from_pitch` bytes apart, and writes their columns as rows.
template <class Word>
void transpose_square(const std::byte* from, int64_t from_pitch, std::byte* to, int64_t to_pitch) {
  constexpr int side = square_side<Word>;
  using Row [[gnu::vector_size(16)]] = Word;
  const auto zip = []<int Start, int... I>(Row a, Row b, std::integer_sequence<int, I...>) {
    return __builtin_shufflevector(a, b, (Start + I / 2 + I % 2 * side)...);
  };
  constexpr std::make_integer_sequence<int, side> lanes;

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument, Row would lose its size.
  Row rows[2][side];
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) std::memcpy(&rows[0][i], from + i * from_pitch, sizeof(Row));
  // Each round rotates the bits of an element's position by one place.
  int now = 0;
#pragma GCC unroll 4
  for (int round = 1; round < side; round *= 2, now ^= 1) {
#pragma GCC unroll 8
    for (int i = 0; i < side / 2; ++i) {
      const Row a = rows[now][i];
      const Row b = rows[now][i + side / 2];
      rows[now ^ 1][2 * i] = zip.template operator()<0>(a, b, lanes);
      rows[now ^ 1][2 * i + 1] = zip.template operator()<side / 2>(a, b, lanes);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) std::memcpy(to + i * to_pitch, &rows[now][i], sizeof(Row));
}

}  // namespace assay
