// An estimate that strayed beyond its stated error could change a result, though only rarely.
#include "numeric/estimates.h"

#include <bit>
#include <cfloat>

#include "numeric/maths.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

// Floats of every size, and many of everyday sizes.
std::vector<double> arguments(uint64_t seed) {
  Random random(seed);
  std::vector<double> values{0, -0.0, inf, -inf, nan, 1, -1, 0x1p-149, FLT_MAX};
  for (int i = 0; i < 50'000; ++i) {
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random.between(0, UINT32_MAX))));
    values.push_back(std::ldexp(random.between(-(1 << 24), 1 << 24), i % 10 - 26));
  }
  return values;
}

// At a function's limits, it is enough that both give the same float.
void check_estimates(const std::vector<double>& estimates, const std::vector<double>& exact) {
  size_t strays = 0;
  size_t known = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    if (std::isnan(estimates[i])) continue;
    ++known;
    const auto nearest = static_cast<float>(exact[i]);
    const bool is_limit = std::isinf(nearest) || nearest == 0 || std::abs(nearest) == 1;
    const double error = std::abs(estimates[i] / exact[i] - 1);
    strays += !(error < estimate::relative_error / 2) &&
              !(is_limit && std::bit_cast<uint32_t>(static_cast<float>(estimates[i])) ==
                                std::bit_cast<uint32_t>(nearest));
  }
  CHECK(strays == 0);
  CHECK(known > exact.size() / 3);
}

TEST_CASE("estimates keep within half their stated error") {
  using Function = void (*)(std::span<double>, Isa);
  const std::vector<std::pair<Function, Function>> pairs{{estimate::exp, maths::exp},
                                                         {estimate::log, maths::log},
                                                         {estimate::sigmoid, maths::sigmoid},
                                                         {estimate::tanh, maths::tanh},
                                                         {estimate::erf, maths::erf}};
  const std::vector<double> first = arguments(1);
  const std::vector<double> second = arguments(2);
  for (const Isa isa : available_isas()) {
    for (const auto& [estimate, function] : pairs) {
      std::vector<double> estimates = first;
      std::vector<double> exact = first;
      estimate(estimates, isa);
      function(exact, isa);
      check_estimates(estimates, exact);
    }
    std::vector<double> estimates = first;
    std::vector<double> exact = first;
    estimate::pow(estimates, second.data(), isa);
    maths::pow(exact, second.data(), isa);
    check_estimates(estimates, exact);
  }
}

}  // namespace
}  // namespace assay::testing
