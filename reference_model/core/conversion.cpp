#include "core/conversion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "numeric/narrow_floats.h"
#include "numeric/precision.h"

namespace assay {
namespace {

template <class Number>
void decode(Isa isa, const Tensor& tensor, int64_t first, int64_t count, Number* numbers) {
  assay::decode(isa, tensor.dtype(), tensor.data() + first * tensor.element_size(), numbers, count);
}

template <class Number>
void encode(Isa isa, const Number* numbers, int64_t first, int64_t count, const Tensor& tensor) {
  assay::encode(isa, tensor.dtype(), numbers, tensor.buffer().get() + first * tensor.element_size(),
                count);
}

// Magnitudes are in the order of their bits, with NaN above them all.
double largest_magnitude(const double* block) {
  int64_t largest = 0;
  for (int64_t i = 0; i < scale_block_size; ++i) {
    largest = std::max(largest, std::bit_cast<int64_t>(std::abs(block[i])));
  }
  return std::bit_cast<double>(largest);
}

void scale_block(double* block, double factor) {
  for (int64_t i = 0; i < scale_block_size; ++i) block[i] *= factor;
}

}  // namespace

void FloatConversion::run(Isa isa, int64_t first, int64_t last) const {
  constexpr int64_t most_blocks = 32;
  std::array<double, most_blocks * scale_block_size> numbers;
  std::array<double, most_blocks> scales;
  std::array<float, numbers.size()> floats;
  // A float holds every value, and a double every value times any scale.
  const bool fits_floats = !from.scales.has_data() && !to.scales.has_data() &&
                           from.values.dtype() != DType::Fp64 && to.values.dtype() != DType::Fp64;
  for (; first < last; first += std::ssize(numbers)) {
    const int64_t count = std::min(last - first, std::ssize(numbers));
    if (fits_floats) {
      decode(isa, from.values, first, count, floats.data());
      encode(isa, floats.data(), first, count, to.values);
      continue;
    }
    const int64_t blocks = count / scale_block_size;
    decode(isa, from.values, first, count, numbers.data());
    if (from.scales.has_data()) {
      decode(isa, from.scales, first / scale_block_size, blocks, scales.data());
      for (int64_t b = 0; b < blocks; ++b) scale_block(&numbers[b * scale_block_size], scales[b]);
    }
    if (to.scales.has_data()) {
      const BlockScaler scale_for(scaled_for);
      vectorised(isa, [&] {
        for (int64_t b = 0; b < blocks; ++b) {
          scales[b] = scale_for(largest_magnitude(&numbers[b * scale_block_size]));
          scale_block(&numbers[b * scale_block_size], 1 / scales[b]);
        }
      });
      encode(isa, scales.data(), first / scale_block_size, blocks, to.scales);
    }
    encode(isa, numbers.data(), first, count, to.values);
  }
}

}  // namespace assay
