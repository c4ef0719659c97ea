#include "runtime/tensor_checks.h"

#include <algorithm>

#include "core/packing.h"
#include "ops/general_rules.h"

namespace assay {
namespace {

void violate(Site& site, const Rule& rule, const CheckedValue& value) {
  site.violate(rule, fmt::format("\"{}\" is {}", value.name, to_string(value.tensor.type())));
}

}  // namespace

bool check_element_type(Site& site, const CheckedValue& value, const Version& version) {
  const DType dtype = value.tensor.dtype();
  if (dtype == DType::Unknown) {
    violate(site, rule::tensor_type, value);
    return false;
  }
  return !site.error_if(dtype > DType::Fp8E5M2 && version.minor == 0, rule::tensor_type,
                        "\"{}\" is {}, which only TOSA 1.1 has, and the graph is TOSA 1.0",
                        value.name, to_string(value.tensor.type()));
}

bool check_shape(Site& site, const CheckedValue& value) {
  const TensorType& type = value.tensor.type();
  if (!type.is_static()) {
    violate(site, rule::static_shapes, value);
    return false;
  }
  if (type.dtype == DType::Shape) return true;  // It may be empty, and levels do not limit it.

  if (is_block_scaled(type.dtype) &&
      (type.shape.empty() || type.shape.back() % scale_block_size != 0)) {
    violate(site, rule::whole_blocks, value);
    return false;
  }

  const auto within = [&](int64_t amount, int64_t Level::*limit, const Rule& rule,
                          std::string_view what) {
    return amount <= level_8k.*limit ||
           site.level_check(amount, limit, rule, fmt::format("the {} of \"{}\"", what, value.name));
  };
  const int64_t rank = value.tensor.rank();
  within(rank, &Level::max_rank, rule::max_rank, "rank");
  const int64_t bytes = saturating_multiply(type.size(), ceil_divide(info(type.dtype).bits, 8));
  if (!type.holds_elements()) {
    violate(site, rule::dimension, value);
  } else if (bytes > level_none.max_tensor_bytes) {
    violate(site, rule::size, value);
  } else {
    within(bytes, &Level::max_tensor_bytes, rule::max_bytes, "size");
  }
  // Operators' checks rely on this to multiply dimensions without overflow.
  if (!std::ranges::all_of(type.shape, fits<Int32>)) {
    violate(site, rule::largest_dimension, value);
    return false;
  }
  return rank <= level_none.max_rank;
}

bool load_constant(Site& site, CheckedValue& value) {
  const TensorType& type = value.tensor.type();
  if (type.dtype != DType::Shape && !type.holds_elements()) return false;
  if (const auto fault = packing_fault(type, value.declaration->data)) {
    site.violate(rule::constant_data, *fault);
    return false;
  }
  value.tensor = unpack(type, value.declaration->data);
  return true;
}

}  // namespace assay
