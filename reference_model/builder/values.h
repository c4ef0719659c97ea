// Small values for graphs: tensors from numbers, and types as attributes hold them.
#pragma once

#include <string>
#include <vector>

#include "builder/argument.h"

namespace assay {

// `values` repeat to fill the shape. A block-scaled type gets them as CAST would give them.
Tensor tensor_of(const TensorType& type, const std::vector<double>& values);

inline bool has_whole_blocks(const Shape& shape) {
  return !shape.empty() && shape.back() % scale_block_size == 0;
}

// A shape_t.
Tensor shape_value(const Ints& values);

// The schema's name for a type, as attributes and descriptors hold it.
std::string schema_name(DType dtype);

}  // namespace assay
