// Seeded inputs that are the same on every host.
#pragma once

#include <random>

#include "core/tensor.h"

namespace assay {

// Floats are uniform in [-1, 1]. Integers cover their type, but at most int16's range, so that
// arithmetic on them has room.
Tensor random_tensor(const TensorType& type, std::mt19937_64& engine);

}  // namespace assay
