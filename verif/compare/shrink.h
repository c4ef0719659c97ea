// Makes a failing specimen smaller and plainer, for as long as it still fails.
#pragma once

#include "verif/compare/comparison.h"

namespace assay {

// A reproducer with no more elements than this is small enough to read.
constexpr int64_t readable_elements = 64;

// Those of its inputs, its outputs, and the constants that are not parameters.
int64_t elements_of(const Specimen& specimen, const Options& options);

// Stops once `bench` has run `runs` times in all, unless the specimen is not yet readable.
Reproducer shrink(Reproducer start, Bench& bench, size_t runs);

}  // namespace assay
