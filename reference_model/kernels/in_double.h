// Elementwise functions that are computed in double and rounded once.
#pragma once

#include "kernels/call.h"

namespace assay {

// Replaces the first operands with the results. A function of one operand ignores the second.
using DoubleFunction = void (*)(std::span<double> first, const double* second, Isa isa);

using UnaryFunction = void (*)(std::span<double> values, Isa isa);

template <UnaryFunction Function>
inline constexpr DoubleFunction of_one_operand =
    [](std::span<double> first, const double* /*second*/, Isa isa) { Function(first, isa); };
template <>
inline constexpr DoubleFunction of_one_operand<nullptr> = nullptr;

// output = function(inputs...), with broadcasting. `estimate` may be null; see numeric/estimates.h.
void map_in_double(const Call& call, DoubleFunction function, DoubleFunction estimate);

}  // namespace assay
