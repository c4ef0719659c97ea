#include "kernels/tuned/operands.h"

#include <algorithm>
#include <cmath>

#include "kernels/convert.h"
#include "kernels/strided_copy.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

using simd::Arithmetic;

template <class From, class To>
void convert_integers(Isa isa, const std::byte* from, std::byte* to, int64_t count,
                      int32_t offset) {
  const auto* const source = reinterpret_cast<const From*>(from);
  auto* const target = reinterpret_cast<To*>(to);
  vectorised(isa, [=] {
    for (int64_t i = 0; i < count; ++i) target[i] = static_cast<To>(source[i] - offset);
  });
}

template <class From>
auto converter_from(Arithmetic arithmetic, int64_t width) {
  if (arithmetic == Arithmetic::Doubles) return convert_integers<From, double>;
  if (width == 4) return convert_integers<From, int32_t>;
  return width == 2 ? convert_integers<From, int16_t> : convert_integers<From, uint8_t>;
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

// The sum of the weights' distances from their zero point.
template <class Weight>
int64_t magnitude(Isa isa, const Weight* weights, int64_t count, int32_t zero_point) {
  return vectorised(isa, [=] {
    int64_t total = 0;
    constexpr int64_t stretch = 1 << 15;  // short enough for 32-bit sums
    for (int64_t start = 0; start < count; start += stretch) {
      int32_t part = 0;
      for (int64_t i = start; i < std::min(start + stretch, count); ++i) {
        part += std::abs(weights[i] - static_cast<Weight>(zero_point));
      }
      total += part;
    }
    return total;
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

  for (int64_t row = 0, rows = weights.size() / terms; row < rows; ++row) {
    const int64_t size =
        weights.dtype() == DType::Int16
            ? magnitude(isa, weights.data<int16_t>() + row * terms, terms, zero_point)
            : magnitude(isa, weights.data<int8_t>() + row * terms, terms, zero_point);
    const double sum = largest_input * static_cast<double>(size);
    if (sum + std::abs(setup.bias[row % setup.bias.size()]) > limit) return std::nullopt;
    setup.largest_sum = std::max(setup.largest_sum, sum);
  }
  setup.arithmetic = setup.largest_sum <= Int32::highest ? Arithmetic::Shorts : Arithmetic::Doubles;

  if (bytes == MayUseBytes::Yes && simd::sum_kernels(isa, Arithmetic::Bytes).lanes > 0 &&
      products.input == DType::Int8) {
    // The instruction wants unsigned inputs, and the weights as they are.
    setup.arithmetic = Arithmetic::Bytes;
    setup.input_offset = -128;
    setup.weight_offset = 0;
    setup.input_excess = static_cast<int32_t>(products.input_zp + 128);
    setup.weight_excess = zero_point;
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
  const Converter convert_scales(context.isa(), scales.dtype(), 0, arithmetic, word);
  context.pool().for_ranges(scales.size(), 100, [&](int64_t first, int64_t last) {
    constexpr int64_t most = 32;
    constexpr int64_t pitch = scale_block_size + 1;
    std::array<double, most * scale_block_size> buffer;
    auto* const words = reinterpret_cast<std::byte*>(buffer.data());
    for (; first < last; first += most) {
      const int64_t blocks = std::min(most, last - first);
      std::byte* const to = result.data() + first * pitch * word;
      convert_values(values.data() + first * scale_block_size * values.element_size(), words,
                     blocks * scale_block_size);
      copy_strided(words, to, word, {{blocks, scale_block_size, pitch}, {scale_block_size, 1, 1}});
      convert_scales(scales.data() + first * scales.element_size(), words, blocks);
      copy_strided(words, to + scale_block_size * word, word, {{blocks, 1, pitch}});
    }
    return true;
  });
  return result;
}

std::optional<SumSetup> set_up_sums(Isa isa, const DotProducts& products, const Tensor& weights,
                                    int64_t channels, PadsWithZeros pads, MayUseBytes bytes) {
  SumSetup setup{float_arithmetic(products), std::vector<double>(channels), products.input_zp,
                 products.weight_zp};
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
    : convert_integers_(from == DType::Int16 ? converter_from<int16_t>(arithmetic, width)
                                             : converter_from<int8_t>(arithmetic, width)),
      isa_(isa),
      from_(from),
      offset_(static_cast<int32_t>(offset)) {}

void Converter::operator()(const std::byte* from, std::byte* to, int64_t count) const {
  if (from_ == DType::Fp64) return decode(isa_, from_, from, reinterpret_cast<double*>(to), count);
  if (info(from_).is_float) return decode(isa_, from_, from, reinterpret_cast<float*>(to), count);
  convert_integers_(isa_, from, to, count, offset_);
}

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
