// The dot-product engine behind the dense convolutions and the matrix products. It works through
// the output in blocks of rows that stay in cache: gather, convert, multiply, finish.
#include <algorithm>
#include <cstring>

#include "kernels/convert.h"
#include "kernels/matrix_batches.h"
#include "kernels/tuned/finisher.h"
#include "kernels/tuned/operands.h"
#include "kernels/tuned/patches.h"
#include "kernels/tuned/scratch.h"

namespace assay {
namespace {

using simd::Arithmetic;
using simd::ProductBlock;

int64_t term_size(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::Bytes) return 1;
  return arithmetic == Arithmetic::Shorts ? 2 : word_size(arithmetic);
}

class Product final : public TunedKernel {
 public:
  // `weights` is [batch][column][term]. Without patches, the input already has rows of terms.
  Product(Context& context, const DotProducts& products, const Tensor& weights,
          const SumSetup& setup, std::optional<Patches> patches)
      : kernels_(simd::sum_kernels(context.isa(), setup.arithmetic)),
        weights_shape_(products.weights.shape()),
        batches_(weights.dim(0)),
        columns_(weights.dim(1)),
        terms_(weights.dim(2)),
        word_size_(word_size(setup.arithmetic)),
        term_size_(term_size(setup.arithmetic)),
        depth_(ceil_divide(terms_ * term_size_, word_size_)),
        matrix_bytes_(round_up(columns_, kernels_.lanes) * depth_ * word_size_),
        input_type_(products.input),
        sums_by_block_(products.weight_scales != nullptr),
        patches_(std::move(patches)),
        convert_(context.isa(), products.input, setup.input_offset, setup.arithmetic, term_size_),
        finisher_(make_finisher(context.isa(), setup.arithmetic, products, setup.bias)),
        packed_(allocate(batches_ * matrix_bytes_)) {
    const Converter convert(context.isa(), weights.dtype(), products.weight_zp, setup.arithmetic,
                            term_size_);
    const int64_t panels = ceil_divide(columns_, kernels_.panel_columns);
    const int64_t cost = 8 * kernels_.panel_columns * terms_;
    context.pool().for_ranges(batches_ * panels, cost, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        pack_panel(weights, convert, i / panels, i % panels * kernels_.panel_columns);
      }
      return true;
    });
  }

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    const Tensor input = sums_by_block_ ? with_scales_inline(context, *inputs[0], *inputs[1])
                                        : read_as(context, *inputs[0], input_type_);
    // With one matrix of weights, all the rows of the input are one matrix too.
    const int64_t rows = batches_ == 1 ? output.size() / columns_ : output.shape().end()[-2];
    const int64_t batches = output.size() / columns_ / rows;
    const MatrixBatches pairs(batches_ == 1 ? Shape{1, 1} : input.shape(),
                              batches_ == 1 ? Shape{1, 1} : weights_shape_);
    const int64_t block = block_rows(rows, context.pool().threads());
    const int64_t blocks = ceil_divide(rows, block);
    const int64_t cost = block * columns_ * (depth_ / 2 + 4);
    return context.pool().for_ranges(batches * blocks, cost, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        const int64_t batch = i / blocks;
        const int64_t row = i % blocks * block;
        const auto [a, b] = pairs[batch];
        if (!run_block(input, a * rows + row, b, std::min(block, rows - row), output,
                       batch * rows + row)) {
          return false;
        }
      }
      return true;
    });
  }

 private:
  // Terms past the end of a row, and columns past the last, are zero.
  void pack_panel(const Tensor& weights, const Converter& convert, int64_t batch, int64_t column) {
    const int64_t count = std::min(kernels_.panel_columns, columns_ - column);
    const int64_t width = round_up(count, kernels_.lanes);
    const int64_t row_bytes = depth_ * word_size_;
    thread_local Scratch scratch;
    std::byte* const rows = scratch.reserve(width * row_bytes);
    std::memset(rows, 0, width * row_bytes);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t first = (batch * columns_ + column + i) * terms_;
      convert(weights.data() + first * weights.element_size(), rows + i * row_bytes, terms_);
    }

    std::byte* const panel = packed_.get() + batch * matrix_bytes_ + column * row_bytes;
    const auto interleave = [&, depth = depth_](auto word) {
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t i = 0; i < width; ++i) {
          std::memcpy(panel + (k * width + i) * sizeof word, rows + (i * depth + k) * sizeof word,
                      sizeof word);
        }
      }
    };
    word_size_ == 8 ? interleave(uint64_t{}) : interleave(uint32_t{});
  }

  // Every block reads all the weights, so large ones want tall blocks. Otherwise a block should fit
  // the first-level cache.
  int64_t block_rows(int64_t rows, int64_t threads) const {
    const int64_t row_bytes = (depth_ + columns_) * word_size_;
    const int64_t budget = matrix_bytes_ > (128 << 10) ? 512 << 10 : 16 << 10;
    const int64_t tallest = std::clamp<int64_t>(budget / row_bytes, 12, 192);
    const int64_t blocks = round_up(ceil_divide(rows, tallest), batches_ > 1 ? 1 : threads);
    return round_up(ceil_divide(rows, blocks), ProductBlock::tile_rows);
  }

  bool run_block(const Tensor& input, int64_t first_row, int64_t matrix, int64_t row_count,
                 Tensor& output, int64_t output_row) const {
    thread_local Scratch gathered;
    thread_local Scratch converted;
    thread_local Scratch sums;
    const int64_t elements = row_count * terms_;
    const std::byte* rows = nullptr;
    if (patches_) {
      patches_->gather(input, first_row, row_count,
                       gathered.reserve(elements * input.element_size()));
      rows = gathered.data();
    } else {
      rows = input.data() + first_row * terms_ * input.element_size();
    }
    if (!convert_.changes_nothing()) {
      // The last word of a row may reach into the next row, where it meets zero weights.
      convert_(rows, converted.reserve(elements * term_size_), elements);
      rows = converted.data();
    }
    const int64_t sum_bytes = round_up(row_count, ProductBlock::tile_rows) * columns_ * word_size_;
    kernels_.multiply({.rows = rows,
                       .row_count = row_count,
                       .row_bytes = terms_ * term_size_,
                       .depth = depth_,
                       .weights = packed_.get() + matrix * matrix_bytes_,
                       .columns = columns_,
                       .sums = sums.reserve(sum_bytes)});
    return finisher_->run(sums.data(), output_row * columns_, row_count * columns_, output);
  }

  const simd::SumKernels& kernels_;
  Shape weights_shape_;
  int64_t batches_;  // of weights
  int64_t columns_;
  int64_t terms_;
  int64_t word_size_;
  int64_t term_size_;
  int64_t depth_;  // words in a row
  int64_t matrix_bytes_;
  DType input_type_;
  bool sums_by_block_;
  std::optional<Patches> patches_;
  Converter convert_;
  std::unique_ptr<Finisher> finisher_;
  Buffer packed_;
};

std::unique_ptr<TunedKernel> tune_product(Context& context, const DotProducts& products,
                                          const Tensor& weights, std::optional<Patches> patches) {
  const auto setup =
      set_up_sums(context.isa(), products, weights, weights.dim(1),
                  patches ? PadsWithZeros::Yes : PadsWithZeros::No, MayUseBytes::Yes);
  if (!setup) return nullptr;
  return std::make_unique<Product>(context, products, weights, *setup, std::move(patches));
}

}  // namespace

std::unique_ptr<TunedKernel> tune_convolution(Context& context, const DotProducts& given,
                                              const Window& window) {
  const DotProducts products = with_plain_operands(context, given);
  const Tensor& weights = products.weights;
  std::optional<Patches> patches;
  if (!window.depth.is_pointwise() || !window.height.is_pointwise() ||
      !window.width.is_pointwise()) {
    // Only int8 has a zero point, so one byte describes the padding of every type.
    const auto pixel_bytes =
        weights.shape().back() * static_cast<int64_t>(info(products.input).size);
    patches.emplace(window, pixel_bytes, static_cast<std::byte>(products.input_zp));
  }
  const Tensor matrix = weights.reshaped({1, weights.dim(0), weights.size() / weights.dim(0)});
  return tune_product(context, products, matrix, std::move(patches));
}

std::unique_ptr<TunedKernel> tune_matmul(Context& context, const DotProducts& products) {
  const Tensor matrices = products.weights.reshaped(as_matrices(products.weights.shape()));
  return tune_product(context, products, transposed(context, matrices), std::nullopt);
}

std::unique_ptr<TunedKernel> tune_transposed_matmul(Context& context, const DotProducts& given) {
  const DotProducts products = with_plain_operands(context, given);
  const Tensor matrices = products.weights.reshaped(as_matrices(products.weights.shape()));
  return tune_product(context, products, matrices, std::nullopt);
}

}  // namespace assay
