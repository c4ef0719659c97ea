// MLIR's types, read and written.
#pragma once

#include <string>

#include "core/shape.h"
#include "io/mlir/syntax.h"

namespace assay::mlir {

struct Type {
  TensorType tensor;
  bool is_unsigned = false;
  std::string_view scales;  // The type of a block-scaled constant lists them: "1.0, 2.0".
};

// A quantised type stands for the integers that store it, and `index` for DType::Shape.
Type read_element_type(const Document& document, std::string_view text);

// A tensor or a !tosa.shape.
Type read_type(const Document& document, std::string_view text);

// These throw for DType::Unknown and for dimensions that MLIR cannot have.
std::string write_element_type(DType dtype, bool is_unsigned = false);
std::string write_tensor_type(const Type& type);  // a shape as its tensor of `index`
std::string write_type(const Type& type);

}  // namespace assay::mlir
