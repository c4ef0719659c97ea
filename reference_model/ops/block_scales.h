// What operators on block-scaled values share.
#pragma once

#include "core/function_ref.h"
#include "kernels/call.h"
#include "ops/attributes.h"
#include "ops/general_rules.h"

namespace assay {

namespace rule {

inline constexpr Rule block_size{Rule::ErrorIf, "block_scaled.block_size",
                                 "the block size must be 32 with scales, and 1 without"};
inline constexpr Rule scale_shape{Rule::ErrorIf, "block_scaled.scale_shape",
                                  "there must be one scale for each block of the last axis"};

}  // namespace rule

// For the operators that take values and scales as separate tensors.
struct BlockSizeAttribute {
  enum class Size : uint8_t { One, ThirtyTwo } block_size;

  void bind(AttributeBinder& bind) {
    bind.enumerator("block_size", block_size, {"BLOCK_SIZE_1", "BLOCK_SIZE_32"});
  }

  void check(Site& site, bool has_scales = true) const;
};

// The shape of the scales of these values. If they are not whole blocks, it reports that.
Shape check_blocks(Site& site, const Shape& values);

// The input after `values` must hold its scales.
void check_scales(Site& site, size_t values);

// For operators that only move elements. `move` gets the call itself or, for block-scaled tensors,
// one on their values and one on their scales. `block` is how many values an element stands for.
void for_each_plane(const Call& call, FunctionRef<void(const Call& plane, int64_t block)> move);

}  // namespace assay
