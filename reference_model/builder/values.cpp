#include "builder/values.h"

#include "builder/literals.h"
#include "core/text.h"

namespace assay {

Tensor tensor_of(const TensorType& type, const std::vector<double>& values) {
  if (is_block_scaled(type.dtype)) {
    require_whole_blocks(type.shape);
    return tensor_of({DType::Fp32, type.shape}, values).converted(type.dtype);
  }
  if (values.empty() && type.size() > 0)
    throw mistake("there are no values to fill {}", to_string(type));
  Tensor tensor = Tensor::uninitialised(type);
  for (int64_t i = 0, size = type.size(); i < size; ++i)
    tensor.set_number(i, values[i % values.size()]);
  return tensor;
}

Tensor shape_value(const Ints& values) {
  Tensor tensor = Tensor::uninitialised({DType::Shape, {std::ssize(values)}});
  for (int64_t i = 0; i < std::ssize(values); ++i) tensor.set_integer(i, values[i]);
  return tensor;
}

std::string schema_name(DType dtype) { return upper_case(name_of(dtype)); }

}  // namespace assay
