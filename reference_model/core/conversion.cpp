#include "core/conversion.h"

#include <array>

#include "numeric/formats.h"
#include "numeric/precision.h"

namespace assay {
namespace {

// A double holds every value times any scale exactly.
void decode(Isa isa, const Tensor& tensor, int64_t first, int64_t count, double* numbers) {
  visit_format(tensor.dtype(), [&]<class T>(T) {
    if constexpr (T::is_float) {
      vectorised(isa, [codes = tensor.data<Storage<T>>() + first, count, numbers] {
        for (int64_t i = 0; i < count; ++i) numbers[i] = T::load(codes[i]);
      });
    }
  });
}

void encode(Isa isa, const double* numbers, int64_t first, int64_t count, const Tensor& tensor) {
  visit_format(tensor.dtype(), [&]<class T>(T) {
    if constexpr (T::is_float) {
      auto* const codes = reinterpret_cast<Storage<T>*>(tensor.buffer().get()) + first;
      vectorised(isa, [codes, count, numbers] {
        for (int64_t i = 0; i < count; ++i) codes[i] = T::store(T::narrow(numbers[i]));
      });
    }
  });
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
  for (; first < last; first += std::ssize(numbers)) {
    const int64_t count = std::min(last - first, std::ssize(numbers));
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
