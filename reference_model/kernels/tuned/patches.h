// Lays out the input window of each output pixel as one row, in the order of the weights.
#pragma once

#include <vector>

#include "core/tensor.h"
#include "kernels/window.h"

namespace assay {

class Patches {
 public:
  // Positions off the input get `fill` in every byte.
  Patches(const Window& window, int64_t pixel_bytes, std::byte fill);

  // Output pixels are numbered through the whole batch.
  void gather(const Tensor& input, int64_t first_pixel, int64_t pixels, std::byte* rows) const;

 private:
  void gather_one(const std::byte* image, const Taps& d, const Taps& y, const Taps& x,
                  std::byte* row) const;

  Window window_;
  int64_t pixel_bytes_;
  std::byte fill_;
  std::vector<Taps> columns_;
};

}  // namespace assay
