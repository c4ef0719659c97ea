// Converts between floating-point types, with or without block scales. Each value is rounded once.
#pragma once

#include "core/tensor.h"
#include "numeric/isa.h"

namespace assay {

// Values, and the scales of their blocks if they have any. Some operators take these as two
// tensors.
struct ScaledValues {
  ScaledValues(const Tensor& tensor) : values(tensor.values()), scales(tensor.scales()) {}
  ScaledValues(Tensor values, Tensor scales)
      : values(std::move(values)), scales(std::move(scales)) {}

  Tensor values;
  Tensor scales;
};

struct FloatConversion {
  ScaledValues from;
  ScaledValues to;
  // The type that new scales must suit. Precise evaluation keeps it, though its values are fp64.
  DType scaled_for = to.values.dtype();

  // Converts the elements [first, last), which start at a whole block.
  void run(Isa isa, int64_t first, int64_t last) const;
};

}  // namespace assay
