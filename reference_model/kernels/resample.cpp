#include "kernels/resample.h"

#include <functional>
#include <utility>

#include "kernels/convert.h"
#include "kernels/strided_copy.h"
#include "kernels/tuned/rescaler.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

std::vector<int64_t> positions(const std::vector<Sample>& samples, auto position) {
  std::vector<int64_t> all(samples.size());
  std::ranges::transform(samples, all.begin(), position);
  return all;
}

// Rows are numbered through the whole batch.
void gather_pixels(const Tensor& input, int64_t row, std::span<const int64_t> columns, void* to) {
  const int64_t pixel_bytes = input.dim(3) * input.element_size();
  copy_rows(input.data() + row * input.dim(2) * pixel_bytes, static_cast<std::byte*>(to),
            pixel_bytes, pixel_bytes, columns, Indexed::Source);
}

// The weights of the input positions before and after a sample.
template <class Sum>
std::array<Value<Sum>, 2> weights(const Sample& sample) {
  if constexpr (Sum::is_float) {
    const Value<Sum> fraction = Sum::round(Sum::round(static_cast<Value<Sum>>(sample.remainder)) /
                                           Sum::round(static_cast<Value<Sum>>(sample.unit)));
    return {Sum::round(1 - fraction), fraction};
  } else {
    return {sample.unit - sample.remainder, sample.remainder};
  }
}

// Interpolates rows of the output. Integers cannot overflow: the weights sum to at most 2048 *
// 2048.
template <class Term, class Sum>
class Interpolation {
 public:
  using Number = Value<Sum>;

  Interpolation(Isa isa, const Tensor& input, const Samples& samples)
      : isa_(isa),
        input_(input),
        rows_(samples.rows),
        columns_{positions(samples.columns, std::mem_fn(&Sample::before)),
                 positions(samples.columns, std::mem_fn(&Sample::after))} {
    for (const Sample& x : samples.columns) {
      for (size_t side = 0; side < 2; ++side) {
        weights_[side].insert(weights_[side].end(), input.dim(3), weights<Sum>(x)[side]);
      }
    }
  }

  void run(int64_t row, Number* output) {
    const Sample& y = rows_[row % rows_.size()];
    const int64_t image = row / std::ssize(rows_) * input_.dim(1);
    if (below_.row == image + y.before) std::swap(above_, below_);
    load(image + y.before, above_);
    load(image + y.after, below_);
    const auto [top, bottom] = weights<Sum>(y);
    vectorised(isa_, [output, top = top, bottom = bottom, size = weights_[0].size(),
                      left = weights_[0].data(), right = weights_[1].data(),
                      v00 = above_.pixels[0].data(), v01 = above_.pixels[1].data(),
                      v10 = below_.pixels[0].data(), v11 = below_.pixels[1].data(),
                      upper = above_.blend.data(), lower = below_.blend.data()] {
      for (size_t i = 0; i < size; ++i) {
        if constexpr (Sum::is_float) {
          const auto term = [](Number value, Number dy, Number dx) {
            return apply_mul<Sum>(apply_mul<Sum>(value, dy), dx);
          };
          Number acc = term(v00[i], top, left[i]);
          acc = Sum::round(acc + term(v01[i], top, right[i]));
          acc = Sum::round(acc + term(v10[i], bottom, left[i]));
          acc = Sum::round(acc + term(v11[i], bottom, right[i]));
          output[i] = InFloat<Sum>::store(acc);
        } else {
          output[i] = upper[i] * top + lower[i] * bottom;
        }
      }
    });
  }

 private:
  // What the output's columns take from one row of the input.
  struct Line {
    int64_t row = -1;
    std::array<std::vector<Term>, 2> pixels;  // on their left and on their right
    std::vector<Number> blend;                // Exact sums may be grouped in any way.
  };

  void load(int64_t row, Line& line) const {
    if (std::exchange(line.row, row) == row) return;
    const size_t size = weights_[0].size();
    for (size_t side = 0; side < 2; ++side) {
      line.pixels[side].resize(size);
      gather_pixels(input_, row, columns_[side], line.pixels[side].data());
    }
    if constexpr (!Sum::is_float) {
      line.blend.resize(size);
      vectorised(
          isa_, [size, to = line.blend.data(), a = line.pixels[0].data(), b = line.pixels[1].data(),
                 left = weights_[0].data(), right = weights_[1].data()] {
            for (size_t i = 0; i < size; ++i) to[i] = a[i] * left[i] + b[i] * right[i];
          });
    }
  }

  Isa isa_;
  const Tensor& input_;
  const std::vector<Sample>& rows_;
  std::array<std::vector<int64_t>, 2> columns_;
  std::array<std::vector<Number>, 2> weights_;  // of each element in a row
  Line above_;
  Line below_;
};

// Returns false if the rescaler, which may be null, does.
template <class Term, class Sum>
bool interpolate(Context& context, const Tensor& input, const Samples& samples, Tensor& output,
                 const Rescaler* rescaler = nullptr) {
  const int64_t size = output.dim(2) * output.dim(3);
  const bool is_final = rescaler == nullptr && !is_narrow_float(output.dtype());
  return context.pool().for_ranges(
      output.dim(0) * output.dim(1), 8 * size, [&](int64_t row, int64_t last) {
        Interpolation<Term, Sum> interpolation(context.isa(), input, samples);
        std::vector<Value<Sum>> sums(is_final ? 0 : size);
        for (; row < last; ++row) {
          interpolation.run(row, is_final ? output.data<Value<Sum>>() + row * size : sums.data());
          if (is_final) continue;
          if constexpr (Sum::is_float) {
            encode(context.isa(), output.dtype(), sums.data(),
                   output.data() + row * size * output.element_size(), size);
          } else if (!rescaler->run(reinterpret_cast<const std::byte*>(sums.data()), row * size,
                                    size, output)) {
            return false;
          }
        }
        return true;
      });
}

class RescaledBilinear final : public TunedKernel {
 public:
  RescaledBilinear(Isa isa, Samples samples, const Epilogue& epilogue)
      : samples_(std::move(samples)),
        rescaler_(isa, DType::Int32, epilogue, std::array<int64_t, 1>{}) {}

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    return interpolate<int8_t, Int32>(context, *inputs.front(), samples_, output, &rescaler_);
  }

 private:
  Samples samples_;
  Rescaler rescaler_;
};

}  // namespace

void resample_nearest(Context& context, const Tensor& input, const Samples& samples,
                      Tensor& output) {
  const std::vector<int64_t> columns = positions(samples.columns, std::mem_fn(&Sample::nearest));
  const int64_t height = output.dim(1);
  const int64_t row_bytes = output.dim(2) * output.dim(3) * output.element_size();
  context.pool().for_ranges(output.dim(0) * height, row_bytes, [&](int64_t row, int64_t last) {
    for (int64_t previous = -1; row < last; ++row) {
      const int64_t source = row / height * input.dim(1) + samples.rows[row % height].nearest();
      std::byte* const to = output.data() + row * row_bytes;
      if (std::exchange(previous, source) == source) {
        std::copy_n(to - row_bytes, row_bytes, to);
      } else {
        gather_pixels(input, source, columns, to);
      }
    }
    return true;
  });
}

void resample_bilinear(Context& context, const Tensor& input, const Samples& samples, DType sums,
                       Tensor& output) {
  const Tensor image =
      is_narrow_float(input.dtype()) ? read_as(context, input, DType::Fp32) : input;
  const auto run = [&] {
    switch (sums) {
      case DType::Int32:
        return interpolate<int8_t, Int32>;
      case DType::Int48:
        return interpolate<int16_t, Int48>;
      case DType::Fp16:
        return interpolate<float, Fp16>;
      case DType::Bf16:
        return interpolate<float, Bf16>;
      case DType::Fp64:
        return interpolate<double, Fp64>;
      default:
        return interpolate<float, Fp32>;
    }
  }();
  run(context, image, samples, output, nullptr);
}

std::unique_ptr<TunedKernel> tune_bilinear(Context& context, Samples samples,
                                           const Epilogue& epilogue) {
  return std::make_unique<RescaledBilinear>(context.isa(), std::move(samples), epilogue);
}

}  // namespace assay
