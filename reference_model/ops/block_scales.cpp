#include "ops/block_scales.h"

namespace assay {

void BlockSizeAttribute::check(Site& site, bool has_scales) const {
  site.error_if((block_size == Size::ThirtyTwo) != has_scales, rule::block_size, "it is {}",
                has_scales ? "1" : "32, and there are no scales");
}

Shape check_blocks(Site& site, const Shape& values) {
  site.error_if(values.empty() || values.back() % scale_block_size != 0, rule::whole_blocks,
                "the values have shape {}", to_string(values));
  return TensorType{.shape = values}.scales().shape;
}

void check_scales(Site& site, size_t values) {
  const Shape& shape = site.input(values).shape();
  const Shape& given = site.input(values + 1).shape();
  const Shape wanted = check_blocks(site, shape);
  site.error_if(given != wanted, rule::scale_shape, "the values have shape {}, and the scales {}",
                to_string(shape), to_string(given));
}

void for_each_plane(const Call& call, FunctionRef<void(const Call&, int64_t)> move) {
  if (!is_block_scaled(call.output().dtype())) return move(call, 1);
  for (const int64_t block : {int64_t{1}, scale_block_size}) {
    const auto plane_of = [&](const Tensor& tensor) {
      return block > 1 && is_block_scaled(tensor.dtype()) ? tensor.scales() : tensor.values();
    };
    std::vector<Tensor> planes;
    planes.reserve(call.inputs.size() + 1);
    std::vector<Tensor*> operands;
    for (const Tensor* input : call.inputs)
      operands.push_back(&planes.emplace_back(plane_of(*input)));
    Tensor* const output = &planes.emplace_back(plane_of(call.output()));
    move({call.context, operands, {&output, 1}, {}}, block);
  }
}

}  // namespace assay
