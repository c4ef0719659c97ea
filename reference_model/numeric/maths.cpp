// SLEEF's "cinz" functions use no fused multiply-add, so their scalar and vector forms agree.
#include "numeric/maths.h"

#include <sleef.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace assay::maths {
namespace {

// Each function below applies one form to as many values as it can and returns the rest.
#ifdef __x86_64__
template <auto Function>
[[gnu::target("avx")]] std::span<double> by_fours(std::span<double> values) {
  for (; values.size() >= 4; values = values.subspan(4)) {
    _mm256_storeu_pd(values.data(), Function(_mm256_loadu_pd(values.data())));
  }
  return values;
}

template <auto Function>
[[gnu::target("avx512f")]] std::span<double> by_eights(std::span<double> values) {
  for (; values.size() >= 8; values = values.subspan(8)) {
    _mm512_storeu_pd(values.data(), Function(_mm512_loadu_pd(values.data())));
  }
  return values;
}

// sleef.h declares the wide forms only to code that is compiled for them throughout.
#define ASSAY_DECLARE_WIDE_FORMS(f)                                             \
  extern "C" [[gnu::target("avx")]] __m256d Sleef_cinz_##f##d4_u10avx(__m256d); \
  extern "C" [[gnu::target("avx512f")]] __m512d Sleef_cinz_##f##d8_u10avx512fnofma(__m512d);
#define ASSAY_APPLY_WIDE_FORMS(f)                                                         \
  if (isa == Isa::Avx512) values = by_eights<Sleef_cinz_##f##d8_u10avx512fnofma>(values); \
  if (isa == Isa::Avx2) values = by_fours<Sleef_cinz_##f##d4_u10avx>(values);
#else
#define ASSAY_DECLARE_WIDE_FORMS(f)
#define ASSAY_APPLY_WIDE_FORMS(f)
#endif

}  // namespace

#define ASSAY_DEFINE(f)                                                      \
  ASSAY_DECLARE_WIDE_FORMS(f)                                                \
  void f(std::span<double> values, [[maybe_unused]] Isa isa) {               \
    ASSAY_APPLY_WIDE_FORMS(f)                                                \
    for (double& value : values) value = Sleef_cinz_##f##d1_u10purec(value); \
  }

ASSAY_DEFINE(exp)
ASSAY_DEFINE(log)
ASSAY_DEFINE(sin)
ASSAY_DEFINE(cos)
ASSAY_DEFINE(tanh)
ASSAY_DEFINE(erf)

void sigmoid(std::span<double> values, Isa isa) {
  for (double& x : values) x = -x;
  exp(values, isa);
  for (double& e : values) e = 1 / (1 + e);
}

void pow(std::span<double> bases, const double* exponents, Isa /*isa*/) {
  for (size_t i = 0; i < bases.size(); ++i) bases[i] = pow(bases[i], exponents[i]);
}

double exp(double x) { return Sleef_cinz_expd1_u10purec(x); }
double log(double x) { return Sleef_cinz_logd1_u10purec(x); }
double sin(double x) { return Sleef_cinz_sind1_u10purec(x); }
double cos(double x) { return Sleef_cinz_cosd1_u10purec(x); }
double expm1(double x) { return Sleef_cinz_expm1d1_u10purec(x); }
double pow(double base, double exponent) { return Sleef_cinz_powd1_u10purec(base, exponent); }
double sin_pi(double x) { return Sleef_cinz_sinpid1_u05purec(x); }
double cos_pi(double x) { return Sleef_cinz_cospid1_u05purec(x); }

}  // namespace assay::maths
