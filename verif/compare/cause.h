// Names the faults of the catalogue that give a vendor's bits.
#pragma once

#include "verif/compare/bench.h"

namespace assay {

// If several do, and `bench` is not null, the vendor runs again on a graph that tells them apart.
std::vector<const Fault*> causes_of(const Specimen& specimen, const Mismatch& mismatch,
                                    const Options& options, Bench* bench);

}  // namespace assay
