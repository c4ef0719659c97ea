// The two-dimensional discrete Fourier transform, in double.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace assay {

class Fourier {
 public:
  using Complex = std::complex<double>;

  // Both sides are powers of two.
  Fourier(int64_t height, int64_t width, bool inverse);

  // Transforms one row-major plane in place, by radix 2. Its values must be finite.
  void transform(std::span<Complex> plane) const;

  // The cosine and sine of the angle that links input (iy, ix) to output (oy, ox), computed as the
  // specification does. With pi rounded, the cosine of a right angle is not quite 0.
  Complex rotation(int64_t iy, int64_t ix, int64_t oy, int64_t ox) const;

  // One output of the direct sum, with every cosine and sine made positive. `imag` may be null.
  Complex magnitude_sum(const double* real, const double* imag, int64_t oy, int64_t ox) const;

 private:
  void transform_axis(Complex* values, int64_t length, int64_t lanes) const;

  int64_t height_;
  int64_t width_;
  double sign_;
  std::vector<Complex> circle_;  // max(height, width) equal steps around the unit circle
};

}  // namespace assay
