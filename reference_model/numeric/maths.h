// Transcendental functions in double that give the same bits on every processor.
#pragma once

#include <span>

#include "numeric/isa.h"

namespace assay::maths {

// Each replaces `values` with the function of them, within one unit in the last place.
void exp(std::span<double> values, Isa isa);
void log(std::span<double> values, Isa isa);
void sin(std::span<double> values, Isa isa);
void cos(std::span<double> values, Isa isa);
void sigmoid(std::span<double> values, Isa isa);
void tanh(std::span<double> values, Isa isa);
void erf(std::span<double> values, Isa isa);
void pow(std::span<double> bases, const double* exponents, Isa isa);

double exp(double x);
double log(double x);
double sin(double x);
double cos(double x);
double expm1(double x);
double pow(double base, double exponent);

// The sine and cosine of pi * x, exact where they are 0 or 1.
double sin_pi(double x);
double cos_pi(double x);

}  // namespace assay::maths
