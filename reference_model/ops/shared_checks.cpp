#include "ops/shared_checks.h"

namespace assay {

void check_broadcast(Site& site, size_t count) {
  Shape shape = site.input(0).shape();
  for (size_t i = 1; i < count; ++i) {
    const Shape& other = site.input(i).shape();
    const auto violate = [&](const Rule& rule) {
      site.violate(rule, fmt::format("{} against {}", to_string(shape), to_string(other)));
    };
    if (other.size() != shape.size()) return violate(rule::broadcast_rank);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != other[axis] && shape[axis] != 1 && other[axis] != 1) {
        return violate(rule::broadcast_dimension);
      }
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) shape[axis] = other[axis];
    }
  }
  site.expect_output(shape, rule::output_shape);
}

bool check_axis(Site& site, int64_t axis) {
  const int64_t rank = site.input().rank();
  return !site.error_if(axis < 0 || axis >= rank, rule::axis,
                        "axis is {}, and the input has rank {}", axis, rank);
}

void check_zero_point(Site& site, size_t input, std::string_view name) {
  const Tensor& zero_point = site.input(input);
  if (!zero_point.has_data() || zero_point.dtype() == DType::Int8) return;
  site.error_if(zero_point.number() != 0, rule::zero_point, "{} is {}, for {}", name,
                zero_point.number(), name_of(zero_point.dtype()));
}

}  // namespace assay
