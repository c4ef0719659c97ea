#include "kernels/tuned/operands.h"

#include <algorithm>
#include <cmath>

#include "kernels/convert.h"
#include "kernels/strided_copy.h"

namespace assay {
namespace {

using simd::Arithmetic;

template <class From, class To>
void convert_words(Isa isa, const std::byte* from, std::byte* to, int64_t count, int32_t offset) {
  const auto* const source = reinterpret_cast<const Storage<From>*>(from);
  auto* const target = reinterpret_cast<To*>(to);
  vectorised(isa, [=] {
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (From::is_float) {
        target[i] = From::load(source[i]);
      } else {
        target[i] = static_cast<To>(source[i] - offset);
      }
    }
  });
}

template <class T>
auto converter_from(Arithmetic arithmetic, int64_t width) {
  if constexpr (T::is_float) {
    return convert_words<T, Value<T>>;
  } else if constexpr (sizeof(Storage<T>) <= 2) {
    if (arithmetic == Arithmetic::Doubles) return convert_words<T, double>;
    if (width == 4) return convert_words<T, int32_t>;
    return width == 2 ? convert_words<T, int16_t> : convert_words<T, uint8_t>;
  } else {
    return decltype(&convert_words<Int8, uint8_t>){};
  }
}

bool all_finite(Isa isa, const Tensor& tensor) {
  return visit_format(tensor.dtype(), [&]<class T>(T) {
    return vectorised(isa, [values = tensor.data<Storage<T>>(), size = tensor.size()] {
      unsigned others = 0;
      if constexpr (T::is_float) {
        for (int64_t i = 0; i < size; ++i) others |= !std::isfinite(T::load(values[i]));
      }
      return others == 0;
    });
  });
}

// Of the weights of one sum, less their zero point.
struct WeightSummary {
  int64_t total = 0;
  int64_t magnitude = 0;  // the sum of absolute values
  int32_t bits = 0;       // the OR of all values, each complemented if negative
};

template <class Weight>
WeightSummary summarise(Isa isa, const Weight* weights, int64_t count, int32_t zero_point) {
  return vectorised(isa, [=] {
    WeightSummary summary;
    constexpr int64_t stretch = 1 << 15;  // short enough for 32-bit sums
    for (int64_t start = 0; start < count; start += stretch) {
      int32_t total = 0;
      int32_t magnitude = 0;
      for (int64_t i = start; i < std::min(start + stretch, count); ++i) {
        const int32_t weight = weights[i] - zero_point;
        total += weight;
        magnitude += std::abs(weight);
        summary.bits |= weight ^ (weight >> 31);
      }
      summary.total += total;
      summary.magnitude += magnitude;
    }
    return summary;
  });
}

// Integer sums may run unchecked, and in any order, if even the worst input cannot overflow them.
std::optional<SumSetup> set_up_integer_sums(Isa isa, const DotProducts& products,
                                            const Tensor& weights, SumSetup setup,
                                            MayUseBytes bytes) {
  const int64_t terms = weights.shape().back();
  const auto zero_point = static_cast<int32_t>(products.weight_zp);
  const double largest_input = products.input == DType::Int8
                                   ? 128 + std::abs(static_cast<double>(products.input_zp))
                                   : 32768;
  const double limit = products.output == DType::Int32 ? Int32::highest : Int48::highest;

  std::vector<WeightSummary> summaries(weights.size() / terms);
  double largest_sum = 0;
  int32_t bits = 0;
  for (int64_t row = 0; row < std::ssize(summaries); ++row) {
    summaries[row] = weights.dtype() == DType::Int16
                         ? summarise(isa, weights.data<int16_t>() + row * terms, terms, zero_point)
                         : summarise(isa, weights.data<int8_t>() + row * terms, terms, zero_point);
    const double sum = largest_input * static_cast<double>(summaries[row].magnitude);
    if (sum + std::abs(setup.bias[row % setup.bias.size()]) > limit) return std::nullopt;
    largest_sum = std::max(largest_sum, sum);
    bits |= summaries[row].bits;
  }
  setup.arithmetic = largest_sum <= Int32::highest ? Arithmetic::Shorts : Arithmetic::Doubles;

  if (bytes == MayUseBytes::Yes && simd::sum_kernels(isa, Arithmetic::Bytes).lanes > 0 &&
      products.input == DType::Int8 && bits <= Int8::highest &&
      summaries.size() == setup.bias.size()) {
    // The instruction wants unsigned inputs. The bias takes back what that adds to each sum.
    setup.arithmetic = Arithmetic::Bytes;
    setup.input_offset = -128;
    for (size_t i = 0; i < summaries.size(); ++i) {
      setup.bias[i] -= static_cast<double>((products.input_zp + 128) * summaries[i].total);
    }
  }
  return setup;
}

Arithmetic float_arithmetic(const DotProducts& products) {
  const bool by_block = products.weight_scales != nullptr;
  if (products.input == DType::Fp64)
    return by_block ? Arithmetic::ScaledDoubles : Arithmetic::Doubles;
  if (products.accumulator == DType::Fp16) return Arithmetic::Halves;
  if (products.accumulator == DType::Bf16) return Arithmetic::BrainFloats;
  return by_block ? Arithmetic::ScaledFloats : Arithmetic::Floats;
}

}  // namespace

DotProducts with_plain_operands(Context& context, DotProducts products) {
  if (products.weight_scales != nullptr) {
    products.weights = with_scales_inline(context, products.weights, *products.weight_scales);
    products.input = products.weights.dtype();
    return products;
  }
  // Any other value is exact in the accumulator's type.
  const auto plain = [&](DType dtype) {
    if (dtype == DType::BlockFp64) return DType::Fp64;
    const bool rounds = dtype == DType::Fp16 && products.accumulator == DType::Bf16;
    return is_block_scaled(dtype) || rounds ? products.accumulator : dtype;
  };
  products.input = plain(products.input);
  products.weights = read_as(context, products.weights, plain(products.weights.dtype()));
  return products;
}

Tensor with_scales_inline(Context& context, const Tensor& values, const Tensor& scales) {
  const bool is_wide = values.dtype() == DType::Fp64;
  Shape shape = values.shape();
  shape.back() += scales.shape().back();
  Tensor result = Tensor::uninitialised({is_wide ? DType::Fp64 : DType::Fp32, shape});
  const Arithmetic arithmetic = is_wide ? Arithmetic::Doubles : Arithmetic::Floats;
  const int64_t word = word_size(arithmetic);
  const Converter convert_values(context.isa(), values.dtype(), 0, arithmetic, word);
  const Converter convert_scale(context.isa(), scales.dtype(), 0, arithmetic, word);
  context.pool().for_ranges(scales.size(), 100, [&](int64_t block, int64_t last) {
    for (; block < last; ++block) {
      std::byte* const to = result.data() + block * (scale_block_size + 1) * word;
      convert_values(values.data() + block * scale_block_size * values.element_size(), to,
                     scale_block_size);
      convert_scale(scales.data() + block * scales.element_size(), to + scale_block_size * word, 1);
    }
    return true;
  });
  return result;
}

std::optional<SumSetup> set_up_sums(Isa isa, const DotProducts& products, const Tensor& weights,
                                    int64_t channels, PadsWithZeros pads, MayUseBytes bytes) {
  SumSetup setup{float_arithmetic(products), std::vector<double>(channels), products.input_zp};
  if (const Tensor* bias = products.bias) {
    for (int64_t i = 0; i < channels; ++i) setup.bias[i] = bias->number(bias->size() == 1 ? 0 : i);
  }
  if (!info(products.input).is_float) {
    return set_up_integer_sums(isa, products, weights, std::move(setup), bytes);
  }
  // Padding adds no terms. Zeros can stand in for it, unless they would meet an infinity or a NaN.
  if (pads == PadsWithZeros::Yes && !all_finite(isa, weights)) return std::nullopt;
  return setup;
}

Converter::Converter(Isa isa, DType from, int64_t offset, Arithmetic arithmetic, int64_t width)
    : convert_(
          visit_format(from, [&]<class T>(T) { return converter_from<T>(arithmetic, width); })),
      isa_(isa),
      offset_(static_cast<int32_t>(offset)),
      changes_nothing_(from == DType::Fp32 || from == DType::Fp64) {}

Tensor transposed(Context& context, const Tensor& matrices) {
  const int64_t batches = matrices.dim(0);
  const int64_t rows = matrices.dim(1);
  const int64_t columns = matrices.dim(2);
  Tensor result = Tensor::uninitialised({matrices.dtype(), {batches, columns, rows}});
  copy_strided(context, matrices.data(), result.data(), matrices.element_size(),
               {{batches, rows * columns, rows * columns}, {columns, 1, rows}, {rows, columns, 1}});
  return result;
}

}  // namespace assay
