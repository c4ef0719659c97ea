// Conversions of whole tensors between floating-point types.
#pragma once

#include "core/context.h"
#include "core/conversion.h"

namespace assay {

void convert(Context& context, const FloatConversion& conversion);

// tensor_read<in_t, acc_t>: the values in `dtype`, with any scales applied. It copies nothing if
// they have that type already.
Tensor read_as(Context& context, const Tensor& tensor, DType dtype);

}  // namespace assay
