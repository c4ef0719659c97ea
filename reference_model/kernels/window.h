// Which input positions a sliding window reads. Convolutions and pools share it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "numeric/integer.h"

namespace assay {

// The kernel positions that fall on the input rather than on padding, in ascending order.
struct Taps {
  int64_t count;
  int64_t first_tap;
  int64_t tap_step;
  int64_t first_input;
  int64_t input_step;

  int64_t tap(int64_t i) const { return first_tap + i * tap_step; }
  int64_t input(int64_t i) const { return first_input + i * input_step; }
};

struct WindowAxis {
  int64_t input = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  bool transposed = false;

  // How far the window moves. Unless the axis is transposed, the stride must divide it.
  int64_t travel() const { return input - 1 + pad_before + pad_after - (kernel - 1) * dilation; }

  int64_t output() const {
    if (transposed) return (input - 1) * stride + pad_before + pad_after + kernel;
    return travel() / stride + 1;
  }

  bool is_pointwise() const {
    return kernel == 1 && stride == 1 && pad_before == 0 && pad_after == 0;
  }

  Taps taps(int64_t position) const {
    if (transposed) {
      // Tap k reads input (origin - k) / stride, where that is whole.
      const int64_t origin = position - pad_before;
      const int64_t highest = std::min(floor_divide(origin, stride), input - 1);
      const int64_t lowest = std::max<int64_t>(ceil_divide(origin - kernel + 1, stride), 0);
      return {std::max<int64_t>(highest - lowest + 1, 0), origin - highest * stride, stride,
              highest, -1};
    }
    const int64_t origin = position * stride - pad_before;
    const int64_t first = origin >= 0 ? 0 : ceil_divide(-origin, dilation);
    const bool ends_inside = origin + (kernel - 1) * dilation < input;
    const int64_t last = ends_inside ? kernel : ceil_divide(input - origin, dilation);
    return {std::max<int64_t>(last - first, 0), first, 1, origin + first * dilation, dilation};
  }
};

// A two-dimensional window leaves `depth` as it is.
struct Window {
  WindowAxis depth;
  WindowAxis height;
  WindowAxis width;

  int64_t taps() const { return depth.kernel * height.kernel * width.kernel; }
};

}  // namespace assay
