// DEPTHWISE_CONV2D, one output row at a time. Input rows are converted to words and padded once,
// into a ring that holds as many as the kernel spans.
#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/scratch.h"
#include "kernels/strided_copy.h"
#include "kernels/tuned/finisher.h"
#include "kernels/tuned/operands.h"

namespace assay {
namespace {

class Depthwise final : public TunedKernel {
 public:
  Depthwise(Isa isa, const DotProducts& products, const Window& window, const SumSetup& setup)
      : kernels_(simd::sum_kernels(isa, setup.arithmetic)),
        y_(window.height),
        x_(window.width),
        multiplier_(products.weights.dim(3)),
        channels_(products.weights.dim(2) * multiplier_),
        pixel_bytes_(channels_ * word_size(setup.arithmetic)),
        together_(x_.stride == 1 && channels_ < 32 && channels_ % kernels_.lanes != 0
                      ? kernels_.lanes
                      : 1),
        convert_(isa, products.input, setup.input_offset, setup.arithmetic,
                 word_size(setup.arithmetic)),
        finisher_(make_finisher(isa, setup.arithmetic, products, setup.bias)) {
    const int64_t size = together_ * products.weights.size();
    Tensor weights = Tensor::uninitialised({products.weights.dtype(), {size}});
    copy_strided(products.weights.data(), weights.data(), weights.element_size(),
                 {{window.taps(), channels_, together_ * channels_},
                  {together_, 0, channels_},
                  {channels_, 1, 1}});
    std::byte* const words = weights_.reserve(window.taps() * together_ * pixel_bytes_);
    Converter(isa, weights.dtype(), products.weight_zp, setup.arithmetic,
              word_size(setup.arithmetic))(weights.data(), words, size);
    if (setup.arithmetic == simd::Arithmetic::Shorts) {
      // A word is read as two shorts. A zero in the upper one cancels the input's sign extension.
      auto* const pairs = reinterpret_cast<int32_t*>(words);
      for (int64_t i = 0; i < size; ++i) pairs[i] &= 0xffff;
    }
  }

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    const Tensor& input = *inputs.front();
    const Tensor source = multiplier_ == 1 ? input : with_repeated_channels(context, input);
    const int64_t cost = x_.output() * channels_ * (y_.kernel * x_.kernel + 4);
    return context.pool().for_ranges(
        output.dim(0) * output.dim(1), cost,
        [&](int64_t first, int64_t last) { return run_rows(source, first, last, output); });
  }

 private:
  Tensor with_repeated_channels(Context& context, const Tensor& input) const {
    Tensor wide = Tensor::uninitialised({input.dtype(), {input.size(), multiplier_}});
    copy_strided(context, input.data(), wide.data(), input.element_size(),
                 {{input.size(), 1, multiplier_}, {multiplier_, 0, 1}});
    return wide;
  }

  // Rows are numbered through the whole batch.
  bool run_rows(const Tensor& input, int64_t first, int64_t last, Tensor& output) const {
    thread_local Scratch ring_scratch;
    thread_local Scratch sum_scratch;
    const int64_t pixels = x_.output();
    const int64_t slots = std::min((y_.kernel - 1) * y_.dilation + 1, y_.input);
    const int64_t slot_bytes =
        round_up((x_.pad_before + x_.input + x_.pad_after + together_ - 1) * pixel_bytes_,
                 simd::max_vector_bytes);
    std::byte* const ring = ring_scratch.reserve(slots * slot_bytes);
    std::byte* const sums = sum_scratch.reserve(round_up(pixels, together_) * pixel_bytes_);
    std::vector<int64_t> held(slots, -1);
    std::vector<simd::DepthwiseRow::Tap> taps;

    for (int64_t row = first; row < last; ++row) {
      const Taps y = y_.taps(row % output.dim(1));
      taps.clear();
      for (int64_t i = 0; i < y.count; ++i) {
        const int64_t input_row = row / output.dim(1) * y_.input + y.input(i);
        std::byte* const slot = ring + input_row % slots * slot_bytes;
        if (std::exchange(held[input_row % slots], input_row) != input_row) {
          load_row(input, input_row, slot);
        }
        for (int64_t kx = 0; kx < x_.kernel; ++kx) {
          taps.push_back(
              {slot + kx * x_.dilation * pixel_bytes_,
               weights_.data() + (y.tap(i) * x_.kernel + kx) * together_ * pixel_bytes_});
        }
      }
      kernels_.depthwise({taps.data(), std::ssize(taps), ceil_divide(pixels, together_),
                          x_.stride * together_ * channels_, together_ * channels_, sums});
      if (!finisher_->run(sums, row * pixels * channels_, pixels * channels_, output)) return false;
    }
    return true;
  }

  void load_row(const Tensor& input, int64_t row, std::byte* slot) const {
    const int64_t count = x_.input * channels_;
    std::byte* const inside = slot + x_.pad_before * pixel_bytes_;
    std::memset(slot, 0, inside - slot);
    convert_(input.data() + row * count * input.element_size(), inside, count);
    std::memset(inside + x_.input * pixel_bytes_, 0, x_.pad_after * pixel_bytes_);
  }

  const simd::SumKernels& kernels_;
  WindowAxis y_;
  WindowAxis x_;
  int64_t multiplier_;
  int64_t channels_;  // of the output
  int64_t pixel_bytes_;
  int64_t together_;  // pixels that count as one, so that few channels still fill the vectors
  Converter convert_;
  std::unique_ptr<Finisher> finisher_;
  Scratch weights_;
};

}  // namespace

std::unique_ptr<TunedKernel> tune_depthwise(Context& context, const DotProducts& products,
                                            const Window& window) {
  // The ring holds its padding, so rows that are nearly all padding would waste memory.
  const int64_t padding = window.width.pad_before + window.width.pad_after;
  if (padding > 4 * window.width.input + 64) return nullptr;

  const int64_t channels = products.weights.size() / window.taps();
  const Tensor by_channel =
      transposed(context, products.weights.reshaped({1, window.taps(), channels}));
  const auto setup =
      set_up_sums(context.isa(), products, by_channel, channels,
                  padding > 0 ? PadsWithZeros::Yes : PadsWithZeros::No, MayUseBytes::No);
  if (!setup) return nullptr;
  return std::make_unique<Depthwise>(context.isa(), products, window, *setup);
}

}  // namespace assay
