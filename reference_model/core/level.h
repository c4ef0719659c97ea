// The specification's levels: the ranges that an implementation must support.
#pragma once

#include <cstdint>
#include <string_view>

namespace assay {

struct Level {
  std::string_view name;
  int64_t max_rank;
  int64_t max_kernel;
  int64_t max_stride;
  int64_t max_scale;
  int64_t max_tensor_bytes;  // (1 << MAX_LOG2_SIZE) - 1
  int64_t max_nesting;
  int64_t max_tensor_list_size;
  int64_t max_shape_length;
};

// Its size limit is one short of the specification's, so that a saturated size exceeds it.
inline constexpr Level level_none{"none",        32,  2147483647, 2147483647, 2048,
                                  INT64_MAX - 1, 256, 256,        64};
inline constexpr Level level_8k{"8k", 6, 8192, 8192, 256, 2147483647, 6, 64, 16};

}  // namespace assay
