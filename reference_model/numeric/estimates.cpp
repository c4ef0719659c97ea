// The arguments are values of floats. No function here branches, so that its loop vectorises.
#include "numeric/estimates.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace assay::estimate {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// Estrin's scheme: terms pair up again and again, so few steps wait for each other.
template <size_t N>
double polynomial(const std::array<double, N>& coefficients, double x) {
  if constexpr (N == 1) {
    return coefficients[0];
  } else {
    std::array<double, (N + 1) / 2> pairs{};
    pairs.back() = coefficients.back();
#pragma GCC unroll 16
    for (size_t i = 0; i < N / 2; ++i) pairs[i] = coefficients[2 * i] + coefficients[2 * i + 1] * x;
    return polynomial(pairs, x * x);
  }
}

// A NaN stays one.
double limited(double x, double limit) { return std::copysign(std::abs(x) > limit ? limit : x, x); }

// exp(x) = scale * (1 + excess), with an error below 2^-40 of the excess. Beyond 128, where it
// stops, no float can tell the difference.
struct Exponential {
  explicit Exponential(double x) {
    constexpr std::array taylor{1.0,       1.0 / 2,    1.0 / 6,     1.0 / 24,     1.0 / 120,
                                1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800};
    constexpr double rounder = 0x1.8p52 + 1023;  // leaves a biased exponent in the low bits
    x = limited(x, 128);
    const double biased = x * std::numbers::log2e + rounder;
    const double rest = x - (biased - rounder) * std::numbers::ln2;
    scale = std::bit_cast<double>(std::bit_cast<uint64_t>(biased) << 52);
    excess = rest * polynomial(taylor, rest);
  }

  double value() const { return scale * (1 + excess); }
  double less_one() const { return scale * excess + (scale - 1); }

  double scale;
  double excess;
};

// log(2^k * m) = k * ln 2 + 2 * atanh((m - 1) / (m + 1)), with m near 1. The error is below 2^-44.
double logarithm(double x) {
  constexpr std::array series{2.0,     2.0 / 3,  2.0 / 5,  2.0 / 7,
                              2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15};
  constexpr auto least = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = std::bit_cast<uint64_t>(x);
  const uint64_t biased = (bits - least + (1023ULL << 52)) >> 52;
  const double k =
      std::bit_cast<double>(biased | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>(bits - ((biased - 1023) << 52));
  const double s = (m - 1) / (m + 1);
  const double result = k * std::numbers::ln2 + s * polynomial(series, s * s);
  return ((x > 0) & (x < HUGE_VAL)) != 0 ? result : unknown;
}

// The Chebyshev interpolant of erf(x) / x on [0, 4], in powers of x * x / 8 - 1. The error is below
// 2^-38, and from 4 on every float is 1.
double error_function(double x) {
  constexpr std::array fit{
      0.353530995644097,    -0.176576233301588,    0.131675116727175,    -0.107710442476158,
      0.0902090007998718,   -0.0747278678383607,   0.0598868010406377,   -0.0457650778784992,
      0.0330614593974702,   -0.022473827344932,    0.0143457734963019,   -0.00860502261366477,
      0.00486454448511243,  -0.00258166723878853,  0.00127244116398042,  -0.000606629705621115,
      0.000299081442637968, -0.000125089453465895, 3.11212894080648e-05, -1.32603809269201e-05,
      1.32461331416748e-05, -4.46724267094982e-06};
  x = limited(x, 4);
  return x * polynomial(fit, x * x / 8 - 1);
}

template <class Function>
void apply(std::span<double> values, Isa isa, Function function) {
  vectorised(isa, [=] {
    for (double& x : values) x = function(x);
  });
}

}  // namespace

void exp(std::span<double> values, Isa isa) {
  apply(values, isa, [](double x) { return Exponential(x).value(); });
}

void log(std::span<double> values, Isa isa) {
  apply(values, isa, [](double x) { return logarithm(x); });
}

void sigmoid(std::span<double> values, Isa isa) {
  apply(values, isa, [](double x) { return 1 / (1 + Exponential(-x).value()); });
}

void tanh(std::span<double> values, Isa isa) {
  apply(values, isa, [](double x) {
    const double e = Exponential(2 * x).less_one();
    return std::copysign(e / (e + 2), x);
  });
}

void erf(std::span<double> values, Isa isa) {
  apply(values, isa, [](double x) { return error_function(x); });
}

// The exponential multiplies the logarithm's error by at most 128.
void pow(std::span<double> bases, const double* exponents, Isa isa) {
  log(bases, isa);
  for (size_t i = 0; i < bases.size(); ++i) bases[i] *= exponents[i];
  exp(bases, isa);
}

}  // namespace assay::estimate
