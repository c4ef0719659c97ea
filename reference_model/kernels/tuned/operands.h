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

// Converts elements to the kernels' type, subtracting an offset from integers.
class Converter {
 public:
  // `width` is the size in bytes of a converted element.
  Converter(Isa isa, DType from, int64_t offset, simd::Arithmetic arithmetic, int64_t width);

  bool changes_nothing() const { return changes_nothing_; }
  void operator()(const std::byte* from, std::byte* to, int64_t count) const {
    convert_(isa_, from, to, count, offset_);
  }

 private:
  void (*convert_)(Isa, const std::byte*, std::byte*, int64_t, int32_t);
  Isa isa_;
  int32_t offset_;
  bool changes_nothing_;
};

// The same sums, of operands that a Converter takes. The input must first be read as their `input`
// type, or have its scales put inline.
DotProducts with_plain_operands(Context& context, DotProducts products);

// Floats, or doubles, in which each block of values is followed by its scale.
Tensor with_scales_inline(Context& context, const Tensor& values, const Tensor& scales);

// [batch][row][column] to [batch][column][row].
Tensor transposed(Context& context, const Tensor& matrices);

}  // namespace assay
