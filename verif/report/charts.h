// The figures of a comparison, as inline SVG. Each mark says what it stands for when pointed at.
#pragma once

#include "verif/compare/comparison.h"

namespace assay {

// The vendor's distance from the reference after each operator, and each operator's standing.
std::string network_plot(const Comparison& comparison);

// Where the wrong elements lie: by position, if the tensor has more than channels, and by channel.
std::string heat_maps(const WrongElements& wrong);

// How many elements differ by how much.
std::string error_histogram(const WrongElements& wrong);

}  // namespace assay
