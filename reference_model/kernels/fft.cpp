#include "kernels/fft.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "numeric/maths.h"

namespace assay {

Fourier::Fourier(int64_t height, int64_t width, bool inverse)
    : height_(height), width_(width), sign_(inverse ? -1 : 1), circle_(std::max(height, width)) {
  for (size_t i = 0; i < circle_.size(); ++i) {
    const double half_turns = 2 * static_cast<double>(i) / static_cast<double>(circle_.size());
    circle_[i] = {maths::cos_pi(half_turns), sign_ * maths::sin_pi(half_turns)};
  }
}

Fourier::Complex Fourier::rotation(int64_t iy, int64_t ix, int64_t oy, int64_t ox) const {
  const auto turns = [](int64_t product, int64_t length) {
    return static_cast<double>(product % length) / static_cast<double>(length);
  };
  const double angle =
      sign_ * 2 * std::numbers::pi * (turns(iy * oy, height_) + turns(ix * ox, width_));
  return {maths::cos(angle), maths::sin(angle)};
}

Fourier::Complex Fourier::magnitude_sum(const double* real, const double* imag, int64_t oy,
                                        int64_t ox) const {
  constexpr double least = std::numeric_limits<float>::min();
  const int64_t steps = std::ssize(circle_);
  const int64_t step_y = oy * (steps / height_);
  const int64_t step_x = ox * (steps / width_);
  Complex sum;
  for (int64_t iy = 0, i = 0; iy < height_; ++iy) {
    for (int64_t ix = 0; ix < width_; ++ix, ++i) {
      const Complex point = circle_[(iy * step_y + ix * step_x) & (steps - 1)];
      const double cos = std::max(std::abs(point.real()), least);
      const double sin = std::max(std::abs(point.imag()), least);
      const double other = imag != nullptr ? imag[i] : 0;
      sum += Complex(real[i] * cos + other * sin, real[i] * sin + other * cos);
    }
  }
  return sum;
}

void Fourier::transform(std::span<Complex> plane) const {
  for (int64_t y = 0; y < height_; ++y) transform_axis(&plane[y * width_], width_, 1);
  transform_axis(plane.data(), height_, width_);
}

// Transforms `lanes` interleaved sequences at once.
void Fourier::transform_axis(Complex* values, int64_t length, int64_t lanes) const {
  for (int64_t i = 1, reversed = 0; i < length; ++i) {
    for (int64_t bit = length / 2; ((reversed ^= bit) & bit) == 0;) bit /= 2;
    if (i < reversed) {
      std::swap_ranges(values + i * lanes, values + (i + 1) * lanes, values + reversed * lanes);
    }
  }
  for (int64_t half = 1; half < length; half *= 2) {
    const int64_t step = std::ssize(circle_) / (2 * half);
    for (int64_t start = 0; start < length; start += 2 * half) {
      for (int64_t k = 0; k < half; ++k) {
        const double cos = circle_[k * step].real();
        const double sin = circle_[k * step].imag();
        Complex* even = values + (start + k) * lanes;
        Complex* odd = even + half * lanes;
        for (int64_t i = 0; i < lanes; ++i) {
          const Complex turned{odd[i].real() * cos + odd[i].imag() * sin,
                               odd[i].imag() * cos - odd[i].real() * sin};
          odd[i] = even[i] - turned;
          even[i] += turned;
        }
      }
    }
  }
}

}  // namespace assay
