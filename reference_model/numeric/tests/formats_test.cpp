#include "numeric/formats.h"

#include <numeric>

#include "numeric/integer.h"
#include "numeric/narrow_floats.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

// The value of a code without its sign, from the definition of the format. Past the largest finite
// code it carries on as if the exponent had no limit, which is how IEEE 754 decides overflow.
double unbounded_value(int code, int exponent_bits, int fraction_bits) {
  const int exponent = code >> fraction_bits;
  const int fraction = code & ((1 << fraction_bits) - 1);
  const int bias = (1 << (exponent_bits - 1)) - 1;
  return std::ldexp(exponent == 0 ? fraction : fraction + (1 << fraction_bits),
                    std::max(exponent, 1) - bias - fraction_bits);
}

template <class T>
void check_every_code(int exponent_bits, int fraction_bits, int largest, bool has_infinity) {
  const int sign = 1 << (exponent_bits + fraction_bits);
  int wrong = 0;
  std::vector<double> values(9, -nan);
  std::vector<Storage<T>> codes(9, T::store(nan));
  const auto expect_code = [&](double value, int code) {
    const int negated = code > largest && !has_infinity ? code : code | sign;
    wrong += T::store(T::narrow(value)) != code || T::store(T::narrow(-value)) != negated;
    wrong += std::bit_cast<uint32_t>(T::round(T::narrow(-value))) !=
             std::bit_cast<uint32_t>(T::load(negated));
    values.insert(values.end(), {value, -value});
    codes.insert(codes.end(), {static_cast<Storage<T>>(code), static_cast<Storage<T>>(negated)});
  };
  for (int code = 0; code <= largest; ++code) {
    const double value = unbounded_value(code, exponent_bits, fraction_bits);
    const double tie = (value + unbounded_value(code + 1, exponent_bits, fraction_bits)) / 2;
    wrong += T::load(code) != value || T::load(code | sign) != -value;
    expect_code(value, code);
    expect_code(tie, code + code % 2);
    expect_code(std::nextafter(tie, 0), code);
    expect_code(std::nextafter(tie, inf), code + 1);
  }
  expect_code(1e300, largest + 1);
  expect_code(inf, largest + 1);
  for (int code = largest + 1; code < sign; ++code) {
    wrong +=
        has_infinity && code == largest + 1 ? T::load(code) != inf : !std::isnan(T::load(code));
  }
  CHECK(wrong == 0);

  for (const Isa isa : available_isas()) {
    std::vector<Storage<T>> encoded(codes.size());
    auto* const bytes = reinterpret_cast<std::byte*>(encoded.data());
    encode(isa, T::dtype, values.data(), bytes, std::ssize(values));
    CHECK(encoded == codes);

    // Precise mode shows the bits of a decoded NaN, so they too must not depend on the processor.
    std::vector<Storage<T>> every(2 * sign);
    std::iota(every.begin(), every.end(), 0);
    std::vector<float> decoded(every.size());
    decode(isa, T::dtype, reinterpret_cast<const std::byte*>(every.data()), decoded.data(),
           2 * sign);
    CHECK(std::ranges::equal(decoded, every, [](float value, Storage<T> code) {
      return std::bit_cast<uint32_t>(value) == std::bit_cast<uint32_t>(T::load(code));
    }));
  }
}

TEST_CASE("narrow floats decode every code, and round once to nearest, ties to even") {
  check_every_code<Fp16>(5, 10, 0x7bff, true);
  check_every_code<Bf16>(8, 7, 0x7f7f, true);
  check_every_code<Fp8E5M2>(5, 2, 0x7b, true);
  check_every_code<Fp8E4M3>(4, 3, 0x7e, false);
  CHECK(Fp16::load(0x7bff) == 65504);
  CHECK(Fp8E5M2::load(0x7b) == 57344);
  CHECK(Fp8E4M3::load(0x7e) == 448);
}

TEST_CASE("every NaN is stored as the positive quiet one") {
  for (const uint32_t bits : {0xffc00000U, 0x7f800001U, 0xffffffffU}) {
    const auto value = std::bit_cast<float>(bits);
    CHECK(std::bit_cast<uint32_t>(Fp32::store(value)) == 0x7fc00000);
    CHECK(Fp16::store(value) == 0x7e00);
    CHECK(Bf16::store(value) == 0x7fc0);
    CHECK(Fp8E4M3::store(value) == 0x7f);
    CHECK(Fp8E5M2::store(value) == 0x7e);
  }
}

TEST_CASE("arithmetic on sizes saturates, and divides in the stated direction") {
  CHECK(saturating_multiply(1LL << 32, 1LL << 31) == INT64_MAX);
  CHECK(saturating_multiply(-(1LL << 40), 1LL << 40) == INT64_MIN);
  CHECK(saturating_add(INT64_MAX, 1) == INT64_MAX);
  CHECK(saturating_add(INT64_MIN, -1) == INT64_MIN);
  CHECK(floor_divide(-7, 2) == -4);
  CHECK(ceil_divide(-7, 2) == -3);
  CHECK(ceil_divide(7, 2) == 4);
}

}  // namespace
}  // namespace assay::testing
