// Cuts an elementwise operation into contiguous chunks. Broadcast operands are expanded chunk by
// chunk, so one rank-1 loop for each operator and type serves every combination of shapes.
#pragma once

#include <array>
#include <span>

#include "core/function_ref.h"
#include "kernels/call.h"
#include "kernels/checks.h"

namespace assay {

struct Chunk {
  static constexpr int64_t max_size = 2048;

  std::array<const void*, 3> inputs;
  void* output;
  int64_t first;  // offset in the whole output
  int64_t size;
};

// How a chunk holds the elements of a floating-point type that is narrower than fp32.
enum class NarrowFloats : bool { AsStored, AsFloats };

// Runs `compute` over the output, in parallel. If that fails anywhere, runs `explain` over all of
// it in order and throws what it finds. `cost` is that of one element.
void for_each_chunk(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                    NarrowFloats narrow, int64_t cost, FunctionRef<bool(const Chunk&)> compute,
                    FunctionRef<void(const Chunk&, Witness&)> explain);

// For work that cannot fail.
void for_each_chunk(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                    int64_t cost, FunctionRef<void(const Chunk&)> compute);

}  // namespace assay
