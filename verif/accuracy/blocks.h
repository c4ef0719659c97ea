// The draft's allowance for block-scaled results.
#pragma once

#include "numeric/dtype.h"

namespace assay {

// What tosa_reference_check_scale allows the values of a block.
inline int block_value_ulps(DType values) { return values == DType::Fp8E4M3 ? 2 : 1; }

}  // namespace assay
