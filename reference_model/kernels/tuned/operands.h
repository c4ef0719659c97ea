// Gets the operands of sums of products ready for the vector kernels.
#pragma once

#include <optional>
#include <vector>

#include "kernels/simd/kernels.h"
#include "kernels/tuned/tuned.h"

namespace assay {

struct SumSetup {
  simd::Arithmetic arithmetic;
  std::vector<double> bias;  // one for each channel
  int64_t input_offset;      // to subtract from each input
  int64_t weight_offset;
  // What is left of the zero points after that. Only Bytes leave any.
  int32_t input_excess = 0;
  int32_t weight_excess = 0;
  double largest_sum = 0;  // of integers, without the bias
};

enum class PadsWithZeros : bool { No, Yes };
enum class MayUseBytes : bool { No, Yes };

// The fastest arithmetic that gives the definition's bits for every input, if there is one.
// `weights` is [sum][term]. Its rows take the `channels` biases in turn.
std::optional<SumSetup> set_up_sums(Isa isa, const DotProducts& products, const Tensor& weights,
                                    int64_t channels, PadsWithZeros pads, MayUseBytes bytes);

// Bytes in a word, which is what a vector lane takes at each step.
inline int64_t word_size(simd::Arithmetic arithmetic) {
  return arithmetic == simd::Arithmetic::Doubles || arithmetic == simd::Arithmetic::ScaledDoubles
             ? 8
             : 4;
}

// Bytes in one of the terms that a word of a matrix product holds.
inline int64_t term_size(simd::Arithmetic arithmetic) {
  if (arithmetic == simd::Arithmetic::Bytes) return 1;
  return arithmetic == simd::Arithmetic::Shorts ? 2 : word_size(arithmetic);
}

// Converts elements to the kernels' type, subtracting an offset from integers.
class Converter {
 public:
  // `width` is the size in bytes of a converted element.
  Converter(Isa isa, DType from, int64_t offset, simd::Arithmetic arithmetic, int64_t width);

  bool changes_nothing() const { return from_ == DType::Fp32 || from_ == DType::Fp64; }
  void operator()(const std::byte* from, std::byte* to, int64_t count) const;

 private:
  void (*convert_integers_)(Isa, const std::byte*, std::byte*, int64_t, int32_t);
  Isa isa_;
  DType from_;
  int32_t offset_;
};

// The same sums, of operands that a Converter takes. The input must first be read as their `input`
// type, or have its scales put inline.
DotProducts with_plain_operands(Context& context, DotProducts products);

// Floats, or doubles, in which each block of values is followed by its scale.
Tensor with_scales_inline(Context& context, const Tensor& values, const Tensor& scales);

// [batch][row][column] to [batch][column][row].
Tensor transposed(Context& context, const Tensor& matrices);

}  // namespace assay
