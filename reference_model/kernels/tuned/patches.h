// Finds the input window of each output pixel in a padded copy of the input, so that windows are
// read where they lie. Pixels on either side are numbered through the whole batch.
#pragma once

#include <span>
#include <vector>

#include "core/function_ref.h"
#include "kernels/tuned/operands.h"

namespace assay {

class Patches {
 public:
  // The kernel positions that an output uses, as runs of `run_taps` neighbours. Only a transposed
  // convolution has more than one phase.
  struct Phase {
    std::vector<int64_t> taps;     // of the first in each run
    std::vector<int64_t> offsets;  // of the pixel that it meets, from the window's origin
  };

  struct Place {
    int64_t origin;  // a pixel of the padded input
    int64_t phase;
  };

  explicit Patches(const Window& window);

  bool pads() const;
  bool is_mostly_padding() const;
  int64_t run_taps() const;
  int64_t reach() const;  // in pixels, from a window's origin to its end
  std::vector<Phase> phases() const;

  // Of the output pixels from `first` on.
  void find(int64_t first, std::span<Place> places) const;

  // The padded pixels [first, last) as terms of `pixel_bytes` each, valid until this thread's next
  // call. Integers may be read one vector past their end.
  const std::byte* terms(const Tensor& input, const Converter& convert, int64_t pixel_bytes,
                         std::byte padding, int64_t first, int64_t last) const;

 private:
  struct Axis : WindowAxis {
    explicit Axis(const WindowAxis& axis);

    int64_t start(int64_t position) const;  // of its window, on the input
    Place place(int64_t position) const;

    int64_t outputs;
    int64_t span;    // of a window, on the input
    int64_t before;  // pixels of padding
    int64_t size;    // with the padding
    int64_t phases;
  };

  // Calls copy(padded pixel, input pixel, count) for what the input has of [first, last), in order.
  void for_each_stretch(int64_t first, int64_t last,
                        FunctionRef<void(int64_t, int64_t, int64_t)> copy) const;

  Axis d_;
  Axis y_;
  Axis x_;
};

}  // namespace assay
