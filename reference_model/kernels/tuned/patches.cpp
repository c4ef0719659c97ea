#include "kernels/tuned/patches.h"

#include <algorithm>

#include "kernels/scratch.h"

namespace assay {

Patches::Axis::Axis(const WindowAxis& axis)
    : WindowAxis(axis),
      outputs(output()),
      span(transposed ? ceil_divide(kernel, stride) : (kernel - 1) * dilation + 1),
      before(std::max<int64_t>(-start(0), 0)),
      size(before + std::max(input, start(outputs - 1) + span)),
      // The phases beyond the kernel's size have no taps, and are all one.
      phases(transposed ? std::min(stride, kernel + 1) : 1) {}

int64_t Patches::Axis::start(int64_t position) const {
  if (transposed) return floor_divide(position - pad_before, stride) - (span - 1);
  return position * stride - pad_before;
}

Patches::Place Patches::Axis::place(int64_t position) const {
  const int64_t first = start(position);
  const int64_t phase = transposed ? position - pad_before - (first + span - 1) * stride : 0;
  return {first + before, std::min(phase, phases - 1)};
}

Patches::Patches(const Window& window) : d_(window.depth), y_(window.height), x_(window.width) {}

bool Patches::pads() const {
  return d_.size > d_.input || y_.size > y_.input || x_.size > x_.input;
}

bool Patches::is_mostly_padding() const {
  const auto volume = [&](int64_t Axis::*side) {
    return static_cast<double>(d_.*side) * static_cast<double>(y_.*side) *
           static_cast<double>(x_.*side);
  };
  return volume(&Axis::size) >
         8 * (volume(&Axis::input) + volume(&Axis::outputs) + volume(&Axis::kernel)) + 16384;
}

int64_t Patches::run_taps() const { return x_.transposed || x_.dilation > 1 ? 1 : x_.kernel; }

int64_t Patches::reach() const {
  return ((d_.span - 1) * y_.size + y_.span - 1) * x_.size + x_.span;
}

// Each axis in turn splits the phases so far, and their runs.
std::vector<Patches::Phase> Patches::phases() const {
  std::vector<Phase> all{{{0}, {0}}};
  for (const Axis* axis : {&d_, &y_, &x_}) {
    const int64_t step = axis->transposed ? axis->stride : (axis == &x_ ? run_taps() : 1);
    std::vector<Phase> split;
    for (const Phase& outer : all) {
      for (int64_t phase = 0; phase < axis->phases; ++phase) {
        Phase& next = split.emplace_back();
        for (size_t run = 0; run < outer.taps.size(); ++run) {
          for (int64_t tap = phase; tap < axis->kernel; tap += step) {
            const int64_t offset =
                axis->transposed ? axis->span - 1 - tap / step : tap * axis->dilation;
            next.taps.push_back(outer.taps[run] * axis->kernel + tap);
            next.offsets.push_back(outer.offsets[run] * axis->size + offset);
          }
        }
      }
    }
    all = std::move(split);
  }
  return all;
}

void Patches::find(int64_t first, std::span<Place> places) const {
  if (d_.is_pointwise() && y_.is_pointwise() && x_.is_pointwise()) {
    for (Place& place : places) place = {first++, 0};
    return;
  }
  for (int64_t line = first / x_.outputs, x = first % x_.outputs; !places.empty(); ++line, x = 0) {
    const int64_t plane = line / y_.outputs;
    const Place d = d_.place(plane % d_.outputs);
    const Place y = y_.place(line % y_.outputs);
    const int64_t origin =
        ((plane / d_.outputs * d_.size + d.origin) * y_.size + y.origin) * x_.size;
    const int64_t phase = (d.phase * y_.phases + y.phase) * x_.phases;
    const int64_t count = std::min(x_.outputs - x, std::ssize(places));
    for (int64_t i = 0; i < count; ++i) {
      const Place along = x_.place(x + i);
      places[i] = {origin + along.origin, phase + along.phase};
    }
    places = places.subspan(count);
  }
}

const std::byte* Patches::terms(const Tensor& input, const Converter& convert, int64_t pixel_bytes,
                                std::byte padding, int64_t first, int64_t last) const {
  const int64_t channels = input.shape().back();
  const int64_t stored_bytes = channels * input.element_size();
  if (convert.changes_nothing() && !pads()) return input.data() + first * stored_bytes;
  thread_local Scratch scratch;
  std::byte* const terms = scratch.reserve((last - first) * pixel_bytes);
  std::byte* done = terms;
  for_each_stretch(first, last, [&](int64_t padded, int64_t pixel, int64_t count) {
    std::byte* const to = terms + (padded - first) * pixel_bytes;
    std::fill(done, to, padding);
    convert(input.data() + pixel * stored_bytes, to, count * channels);
    done = to + count * pixel_bytes;
  });
  std::fill(done, terms + (last - first) * pixel_bytes, padding);
  return terms;
}

void Patches::for_each_stretch(int64_t first, int64_t last,
                               FunctionRef<void(int64_t, int64_t, int64_t)> copy) const {
  if (!pads()) return copy(first, first, last - first);
  for (int64_t line = first / x_.size; line * x_.size < last; ++line) {
    const int64_t plane = line / y_.size;
    const int64_t d = plane % d_.size - d_.before;
    const int64_t y = line % y_.size - y_.before;
    const int64_t inside = line * x_.size + x_.before;
    const int64_t from = std::max(inside, first);
    const int64_t to = std::min(inside + x_.input, last);
    if (d < 0 || d >= d_.input || y < 0 || y >= y_.input || from >= to) continue;
    const int64_t input_line = (plane / d_.size * d_.input + d) * y_.input + y;
    copy(from, input_line * x_.input + from - inside, to - from);
  }
}

}  // namespace assay
