#include "core/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "numeric/integer.h"

namespace assay {

int64_t element_count(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t dimension : shape) count = saturating_multiply(count, dimension);
  return count;
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Shape index_of(const Shape& shape, int64_t offset) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) {
    index[axis] = offset % shape[axis];
  }
  return index;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ",")); }

int64_t TensorType::bytes() const {
  const int64_t elements = saturating_multiply(size(), static_cast<int64_t>(info(dtype).size));
  return is_block_scaled(dtype) ? saturating_add(elements, elements / scale_block_size) : elements;
}

TensorType TensorType::widened() const {
  if (is_block_scaled(dtype)) return {DType::BlockFp64, shape, unranked};
  return {info(dtype).is_float ? DType::Fp64 : dtype, shape, unranked};
}

TensorType TensorType::values() const {
  return {is_block_scaled(dtype) ? info(dtype).values : dtype, shape, unranked};
}

TensorType TensorType::scales() const {
  TensorType scales{info(dtype).scales, shape, unranked};
  if (!shape.empty() && shape.back() != dynamic) scales.shape.back() /= scale_block_size;
  return scales;
}

bool TensorType::is_static() const { return !unranked && std::ranges::count(shape, dynamic) == 0; }

bool TensorType::holds_elements() const {
  return !unranked && std::ranges::all_of(shape, [](int64_t size) { return size > 0; });
}

bool TensorType::admits(const Shape& actual) const {
  return unranked || std::ranges::equal(shape, actual, [](int64_t declared, int64_t given) {
           return declared == dynamic || declared == given;
         });
}

std::string to_string(const TensorType& type) {
  std::vector<std::string> dimensions;
  if (type.unranked) dimensions.emplace_back("*");
  for (const int64_t size : type.shape) {
    dimensions.push_back(size == dynamic ? "?" : std::to_string(size));
  }
  return fmt::format("{}[{}]", name_of(type.dtype), fmt::join(dimensions, ","));
}

}  // namespace assay
