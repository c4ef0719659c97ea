// Fast estimates of the functions in maths.h. An estimate is used only where everything within its
// error rounds to the same float, so it never changes a result.
#pragma once

#include <span>

#include "numeric/isa.h"

namespace assay::estimate {

// Each estimate is NaN, or within this fraction of a value that rounds as the function's does.
constexpr double relative_error = 0x1p-34;

// Each replaces `values` with the function of them.
void exp(std::span<double> values, Isa isa);
void log(std::span<double> values, Isa isa);
void sigmoid(std::span<double> values, Isa isa);
void tanh(std::span<double> values, Isa isa);
void erf(std::span<double> values, Isa isa);
void pow(std::span<double> bases, const double* exponents, Isa isa);

}  // namespace assay::estimate
