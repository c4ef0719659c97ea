// Cases for the casts to and from block-scaled types.
#include <cmath>

#include "verif/data/special_values.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

// One NaN or infinity decides its whole block, so each special value gets a block of its own.
Tensor special_blocks(RowCases& row, DType dtype) {
  const std::vector<double> values = special_values(dtype);
  const int64_t count = std::ssize(values);
  Tensor blocks = row.source.tensor({dtype, {2, count, scale_block_size}}, {-1, 1});
  for (int64_t i = 0; i < count; ++i) {
    blocks.set_number(i * scale_block_size + i, values[i]);
    for (int64_t j = 0; j < scale_block_size; ++j) {
      blocks.set_number((count + i) * scale_block_size + j, values[i]);
    }
  }
  return blocks;
}

// Every value, under each special scale.
Tensor every_value_scaled(DType dtype) {
  const std::vector<double> scales = special_values(DType::Fp8UE8M0);
  const TensorType type{dtype, {std::ssize(scales), 256}};
  std::vector<double> repeated;
  for (const double scale : scales) repeated.insert(repeated.end(), 256 / scale_block_size, scale);
  return Tensor::with_scales(full_range(type.values()), tensor_of(type.scales(), repeated));
}

}  // namespace

bool add_block_cast_cases(RowCases& row) {
  if (!row.op.name.starts_with("CAST") || row.block() < scale_block_size) return false;
  const DType in = row.op.name == "CAST_FROM_BLOCK_SCALED" ? row.scaled("in_t") : row.type("in_t");
  for (const Shape& shape : row.shapes(1)) {
    row.add("random", {row.cases.size() % 2 == 0 ? row.moderate(in, shape) : row.any(in, shape)});
  }
  row.add("special", {is_block_scaled(in) ? every_value_scaled(in) : special_blocks(row, in)}, {},
          Feed::Variable);
  return true;
}

}  // namespace assay
