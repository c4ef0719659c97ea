// Shapes, and the types of tensors.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "numeric/dtype.h"

namespace assay {

using Shape = std::vector<int64_t>;

// A dimension that is known only once the inputs are.
constexpr int64_t dynamic = -1;

// Saturates instead of overflowing.
int64_t element_count(std::span<const int64_t> shape);

// Distances in elements between neighbours along each axis of a row-major tensor.
Shape strides_of(const Shape& shape);

// The coordinates of the element at `offset`.
Shape index_of(const Shape& shape, int64_t offset);

// Such as "[1,7,7,12]".
std::string to_string(const Shape& shape);

struct TensorType {
  DType dtype = DType::Unknown;
  Shape shape;
  bool unranked = false;  // Even the rank is dynamic; `shape` is empty.

  int64_t size() const { return element_count(shape); }
  int64_t bytes() const;  // in memory; saturates
  bool is_static() const;
  bool holds_elements() const;  // It is ranked, and every dimension is positive.

  // Whether `actual` is this shape with any dynamic parts filled in.
  bool admits(const Shape& actual) const;
  bool admits(const TensorType& actual) const {
    return dtype == actual.dtype && admits(actual.shape);
  }

  // With fp64 in place of any floating-point type, and of both parts of a block-scaled one.
  TensorType widened() const;

  // The parts of a block-scaled type. Any other is its own values.
  TensorType values() const;
  TensorType scales() const;

  bool operator==(const TensorType&) const = default;
};

// Such as "int8[?,224,224,3]".
std::string to_string(const TensorType& type);

}  // namespace assay
