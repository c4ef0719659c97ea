// Finds the faulty operators of a graph. Causes and reproducers are left to the caller.
#pragma once

#include "verif/compare/comparison.h"
#include "verif/compare/survey.h"

namespace assay {

Comparison locate(const Trace& trace, Bench& bench, bool all);

// From tensors that were captured, without running anything.
Comparison locate_in(const Trace& trace, const Values& seen, bool all);

}  // namespace assay
