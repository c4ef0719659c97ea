#include "kernels/tuned/patches.h"

#include <algorithm>
#include <cstring>

namespace assay {

Patches::Patches(const Window& window, int64_t pixel_bytes, std::byte fill)
    : window_(window), pixel_bytes_(pixel_bytes), fill_(fill), columns_(window.width.output()) {
  for (int64_t x = 0; x < std::ssize(columns_); ++x) columns_[x] = window.width.taps(x);
}

void Patches::gather(const Tensor& input, int64_t first_pixel, int64_t pixels,
                     std::byte* rows) const {
  const int64_t depth = window_.depth.output();
  const int64_t height = window_.height.output();
  const int64_t width = std::ssize(columns_);
  const int64_t image_bytes = input.type().bytes() / input.dim(0);
  for (int64_t line = first_pixel / width, x = first_pixel % width; pixels > 0; ++line, x = 0) {
    const std::byte* image = input.data() + line / height / depth * image_bytes;
    const Taps d = window_.depth.taps(line / height % depth);
    const Taps y = window_.height.taps(line % height);
    for (; x < width && pixels > 0; ++x, --pixels, rows += window_.taps() * pixel_bytes_) {
      gather_one(image, d, y, columns_[x], rows);
    }
  }
}

void Patches::gather_one(const std::byte* image, const Taps& d, const Taps& y, const Taps& x,
                         std::byte* row) const {
  if (d.count * y.count * x.count < window_.taps()) {
    std::fill_n(row, window_.taps() * pixel_bytes_, fill_);
  }
  // Neighbouring taps usually read neighbouring pixels, and then move as one.
  const int64_t together = x.input_step == 1 ? x.count : 1;
  for (int64_t i = 0; i < d.count; ++i) {
    for (int64_t j = 0; j < y.count; ++j) {
      const int64_t from = (d.input(i) * window_.height.input + y.input(j)) * window_.width.input;
      const int64_t to = (d.tap(i) * window_.height.kernel + y.tap(j)) * window_.width.kernel;
      for (int64_t k = 0; k < x.count; k += together) {
        std::memcpy(row + (to + x.tap(k)) * pixel_bytes_,
                    image + (from + x.input(k)) * pixel_bytes_, together * pixel_bytes_);
      }
    }
  }
}

}  // namespace assay
