// The few loops that are written with vector instructions, once, for every instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "numeric/isa.h"

namespace assay::simd {

// How sums of products are formed. Each vector lane holds one sum, and takes one word of either
// operand at each step. Floating-point steps multiply and then add, each with its own rounding.
enum class Arithmetic : uint8_t {
  Bytes,        // words of four uint8 by four int8, into int32; not on AVX2 or NEON
  Shorts,       // words of two int16, into int32
  Floats,       // float
  Halves,       // float, with every step rounded to fp16
  Doubles,      // double
  BrainFloats,  // float, with every step rounded to bf16
  // Each 32 words are summed apart, and then multiplied by both operands' next words: their scales.
  ScaledFloats,
  ScaledDoubles,
};

// A block of rows times a matrix of weights.
struct ProductBlock {
  static constexpr int64_t tile_rows = 6;

  struct Row {
    const std::byte* terms;
    int64_t index;  // among the rows of `sums`
  };

  std::span<const Row> rows;
  // A row's terms lie in runs, which start this many bytes from its `terms`.
  std::span<const int64_t> runs;
  int64_t run_words;
  // Panels of `panel_columns`, each laid out [word][column]. The last is padded to whole vectors.
  // With Bytes, a panel first has the value that each column's sums start from.
  const std::byte* weights;
  int64_t columns;
  std::byte* sums;  // [row][column], with room for one more vector
  // With Bytes, what to take from the sums of each row, if anything.
  const int32_t* row_excess;
};

// One row of a depthwise convolution's output. Inputs and weights hold one value in each word, and
// may be read one vector past their end.
struct DepthwiseRow {
  struct Tap {
    const std::byte* input;    // [pixel * pixel_stride + channel]
    const std::byte* weights;  // [channel]
  };

  const Tap* taps;
  int64_t tap_count;
  int64_t pixels;
  int64_t pixel_stride;
  int64_t channels;
  std::byte* sums;  // [pixel][channel], with room for one more vector
};

struct SumKernels {
  int64_t lanes = 0;  // 0 if the instruction set lacks this arithmetic
  int64_t panel_columns = 0;
  void (*multiply)(const ProductBlock&) = nullptr;
  void (*depthwise)(const DepthwiseRow&) = nullptr;
};

constexpr int64_t max_vector_bytes = 64;

const SumKernels& sum_kernels(Isa isa, Arithmetic arithmetic);

// RESCALE's parameters, prepared for 32-bit lanes. Each table has `period` entries, one for each
// element in turn, and then starts again for `step` + 1 more.
struct RescaleTables {
  static constexpr int64_t step = 32;  // the most that a kernel takes at once, and the least period

  int64_t period;
  const int32_t* bias;  // added first
  const int32_t* multiplier;
  const int32_t* shift;  // less 32
  bool has_small_shift;  // one below 32
  bool double_round;
  int32_t input_mask;  // zero-extends an unsigned input
  int32_t output_zp;
  int32_t low;
  int32_t high;
};

// Rescales `count` elements, starting at table entry `phase`. Returns false if a value does not
// fit in as many bits as its shift.
using RescaleKernel = bool (*)(const RescaleTables& tables, int64_t phase, const std::byte* input,
                               std::byte* output, int64_t count);

// Widths are 1, 2 or 4 bytes.
RescaleKernel rescale_kernel(Isa isa, size_t input_width, size_t output_width);

}  // namespace assay::simd
