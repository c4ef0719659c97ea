// Checks that several families of operators make.
#pragma once

#include <string_view>

#include "ops/attributes.h"
#include "ops/site.h"

namespace assay {

namespace rule {

inline constexpr Rule broadcast_rank{Rule::ErrorIf, "broadcast.rank",
                                     "the inputs must have the same rank"};
inline constexpr Rule broadcast_dimension{Rule::ErrorIf, "broadcast.dimension",
                                          "in each axis the inputs' sizes must be equal or 1"};
inline constexpr Rule output_shape{Rule::ErrorIf, "output.shape",
                                   "the output must have the shape that the inputs give it"};
inline constexpr Rule axis{Rule::ErrorIf, "axis.range", "the axis must be one of the input's"};
inline constexpr Rule zero_point{Rule::ErrorIf, "zero_point.int8_only",
                                 "only int8 may have a zero point other than 0"};
inline constexpr Rule max_kernel{Rule::LevelCheck, "level.kernel",
                                 "kernels and padding must not exceed MAX_KERNEL"};

}  // namespace rule

struct AxisAttribute {
  int64_t axis;

  void bind(AttributeBinder& bind) { bind("axis", axis); }
};

// The first `count` inputs broadcast to the output.
void check_broadcast(Site& site, size_t count);

// Returns whether the first input has this axis.
bool check_axis(Site& site, int64_t axis);

void check_zero_point(Site& site, size_t input, std::string_view name);

// A checked zero point. That of a floating-point type is 0.
inline int32_t zero_point(const Tensor& tensor) { return static_cast<int32_t>(tensor.number()); }

}  // namespace assay
