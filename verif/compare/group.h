// Finds the fewest operators that fail together, when none of them fails alone.
#pragma once

#include "verif/compare/survey.h"

namespace assay {

// The vendor is thought to fail on `steps` as it did in `like`. Gives nothing if it does not.
std::optional<Suspect> smallest_group(const Trace& trace, const Steps& steps, const Failure& like,
                                      Bench& bench);

}  // namespace assay
