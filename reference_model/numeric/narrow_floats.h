// Converts runs of elements to and from float or double. Loops then need only those two, which
// keeps them few and lets the conversions use the processor's own instructions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "numeric/dtype.h"
#include "numeric/isa.h"

namespace assay {

inline bool is_narrow_float(DType dtype) { return info(dtype).is_float && info(dtype).size < 4; }

// With floats, the type may not be fp64. Encoding rounds once, and stores the one quiet NaN.
void decode(Isa isa, DType from, const std::byte* elements, float* values, int64_t count);
void decode(Isa isa, DType from, const std::byte* elements, double* values, int64_t count);
void encode(Isa isa, DType to, const float* values, std::byte* elements, int64_t count);
void encode(Isa isa, DType to, const double* values, std::byte* elements, int64_t count);

}  // namespace assay
