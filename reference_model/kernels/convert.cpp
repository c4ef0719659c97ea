#include "kernels/convert.h"

#include <algorithm>

#include "numeric/integer.h"

namespace assay {

void convert(Context& context, const FloatConversion& conversion) {
  const int64_t size = conversion.from.values.size();
  const auto convert_blocks = [&](int64_t first, int64_t last) {
    conversion.run(context.isa(), first * scale_block_size,
                   std::min(last * scale_block_size, size));
    return true;
  };
  context.pool().for_ranges(ceil_divide(size, scale_block_size), 8 * scale_block_size,
                            convert_blocks);
}

Tensor read_as(Context& context, const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor result = Tensor::uninitialised({dtype, tensor.shape()});
  convert(context, {tensor, result});
  return result;
}

}  // namespace assay
