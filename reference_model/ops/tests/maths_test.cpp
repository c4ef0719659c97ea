// Holds the floating-point functions to MPFR, which rounds correctly at any precision.
#include <mpfr.h>

#include "testing/expectations.h"

namespace assay::testing {
namespace {

using Exact = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

class Real {
 public:
  Real(mpfr_prec_t bits, double value) {
    mpfr_init2(value_, bits);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  ~Real() { mpfr_clear(value_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_{};
};

// `compute` rounds its result into its argument, and returns the direction in which it did.
double rounded_to(DType type, FunctionRef<int(mpfr_ptr)> compute) {
  const int precision = type == fp32 ? 24 : (type == fp16 ? 11 : 8);
  const int max_exponent = type == fp16 ? 16 : 128;
  Real result(precision, 0);
  const int direction = compute(result.get());

  const mpfr_exp_t emin = mpfr_get_emin();
  const mpfr_exp_t emax = mpfr_get_emax();
  mpfr_set_emin(4 - max_exponent - precision);
  mpfr_set_emax(max_exponent);
  mpfr_subnormalize(result.get(), mpfr_check_range(result.get(), direction, MPFR_RNDN), MPFR_RNDN);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  return mpfr_get_d(result.get(), MPFR_RNDN);
}

int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  Real e(200, 0);
  mpfr_neg(e.get(), x, mode);
  mpfr_exp(e.get(), e.get(), mode);
  mpfr_add_ui(e.get(), e.get(), 1, mode);
  return mpfr_ui_div(result, 1, e.get(), mode);
}

int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_ui_div(result, 1, x, mode);
}

// The pseudocode's two steps, with an fp32 square root.
int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  Real root(mpfr_get_prec(result) == 24 ? 24 : 200, 0);
  mpfr_sqrt(root.get(), x, mode);
  return reciprocal(result, root.get(), mode);
}

int negate(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_neg(result, x, mode); }
int absolute(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_abs(result, x, mode); }

// Every code of a 16-bit type. For fp32: special values, any bits, and everyday magnitudes.
Tensor inputs_for(DType type) {
  if (type != fp32) {
    Tensor codes = tensor(type, {65536});
    for (int code = 0; code < 65536; ++code) codes.data<uint16_t>()[code] = code;
    return codes;
  }
  Random random(2);
  Tensor sample = random.tensor(fp32, {200'000});
  for (int64_t i = 0; i < sample.size(); i += 4) {
    sample.data<uint32_t>()[i] = random.between(0, UINT32_MAX);
    sample.data<float>()[i + 1] *= 30;
  }
  const Tensor special = vector(fp32, {0, -0.0, inf, -inf, nan, 1, -1, 0x1p-149, 0x1.fffffep127});
  std::copy_n(special.data<float>(), special.size(), sample.data<float>());
  return sample;
}

TEST_CASE("unary functions are correctly rounded: fp16 and bf16 everywhere, fp32 on a sample") {
  const std::vector<std::pair<std::string, Exact>> functions{
      {"EXP", mpfr_exp},        {"LOG", mpfr_log},          {"SIN", mpfr_sin},
      {"COS", mpfr_cos},        {"TANH", mpfr_tanh},        {"ERF", mpfr_erf},
      {"SIGMOID", sigmoid},     {"RECIPROCAL", reciprocal}, {"RSQRT", rsqrt},
      {"CEIL", mpfr_rint_ceil}, {"FLOOR", mpfr_rint_floor}, {"ABS", absolute},
      {"NEGATE", negate}};
  for (const DType type : {fp16, bf16, fp32}) {
    const Tensor input = inputs_for(type);
    for (const auto& function : functions) {
      std::vector<double> expected(input.size());
      for (int64_t i = 0; i < input.size(); ++i) {
        Real x(24, input.number(i));
        expected[i] = rounded_to(
            type, [&](mpfr_ptr result) { return function.second(result, x.get(), MPFR_RNDN); });
      }
      Example example{function.first, {input}};
      if (example.op == "NEGATE") example.inputs.resize(3, vector(type, {0}));
      example.gives(vector(type, expected));
    }
  }
}

TEST_CASE("POW is correctly rounded on a sample") {
  Random random(3);
  for (const DType type : {fp16, bf16, fp32}) {
    const Tensor base = random.tensor(type, {10'000}, 0.01, 4);
    const Tensor exponent = random.tensor(type, {10'000});
    std::vector<double> expected(base.size());
    for (int64_t i = 0; i < base.size(); ++i) {
      Real x(24, base.number(i));
      Real y(24, exponent.number(i));
      expected[i] = rounded_to(
          type, [&](mpfr_ptr result) { return mpfr_pow(result, x.get(), y.get(), MPFR_RNDN); });
    }
    Example{"POW", {base, exponent}}.gives(vector(type, expected));
  }
}

}  // namespace
}  // namespace assay::testing
