// Prepares a RESCALE, and the CLAMP after it, for the vector kernel.
#pragma once

#include <span>
#include <vector>

#include "kernels/simd/kernels.h"
#include "kernels/tuned/tuned.h"

namespace assay {

class Rescaler {
 public:
  // `bias` is added to the input, wrapping. It has one entry, or one for each channel.
  Rescaler(Isa isa, DType input, const Epilogue& epilogue, std::span<const int64_t> bias);
  Rescaler(const Rescaler&) = delete;
  Rescaler& operator=(const Rescaler&) = delete;

  // `input` holds the elements from `first` on; `output` is the whole tensor.
  [[nodiscard]] bool run(const std::byte* input, int64_t first, int64_t count,
                         Tensor& output) const;

 private:
  simd::RescaleKernel kernel_;
  std::vector<int32_t> bias_;
  std::vector<int32_t> multiplier_;
  std::vector<int32_t> shift_;
  simd::RescaleTables tables_{};
};

}  // namespace assay
