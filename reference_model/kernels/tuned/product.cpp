// The dot-product engine behind the dense convolutions and the matrix products. It converts the
// input in bands, and works through their output in blocks that stay in cache: multiply, finish.
#include <algorithm>

#include "kernels/convert.h"
#include "kernels/matrix_batches.h"
#include "kernels/scratch.h"
#include "kernels/tuned/finisher.h"
#include "kernels/tuned/panels.h"
#include "kernels/tuned/patches.h"
#include "kernels/tuned/winograd.h"

namespace assay {
namespace {

using simd::ProductBlock;

// A matrix for each phase of each batch.
std::vector<Panels::Source> sources_of(const std::vector<Patches::Phase>& phases, int64_t batches,
                                       int64_t channels) {
  std::vector<Panels::Source> sources;
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (const Patches::Phase& phase : phases) {
      for (int64_t& run : sources.emplace_back(Panels::Source{batch, phase.taps}).runs)
        run *= channels;
    }
  }
  return sources;
}

class Product final : public TunedKernel {
 public:
  // The terms of `weights` are [tap][channel]. A matrix product has one tap.
  Product(Context& context, const DotProducts& products, const Tensor& weights, Panels::Order order,
          int64_t channels, const SumSetup& setup, const Patches& patches)
      : weights_shape_(products.weights.shape()),
        batches_(weights.dim(0)),
        columns_(std::ssize(setup.bias)),
        pixel_bytes_(channels * term_size(setup.arithmetic)),
        row_bytes_(columns_ * word_size(setup.arithmetic)),
        padding_(static_cast<std::byte>(setup.input_excess)),
        input_type_(products.input),
        sums_by_block_(products.weight_scales != nullptr),
        patches_(patches),
        phases_(patches.phases()),
        convert_(context.isa(), products.input, setup.input_offset, setup.arithmetic,
                 term_size(setup.arithmetic)),
        panels_(context, setup, weights, order, patches.run_taps() * channels,
                sources_of(phases_, batches_, channels)),
        finisher_(make_finisher(context.isa(), setup.arithmetic, products, setup.bias)) {
    for (Patches::Phase& phase : phases_) {
      for (int64_t& offset : phase.offsets) offset *= pixel_bytes_;
    }
  }

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    const Tensor input = sums_by_block_ ? with_scales_inline(context, *inputs[0], *inputs[1])
                                        : read_as(context, *inputs[0], input_type_);
    // With one matrix of weights, all the rows of the input are one matrix too.
    const int64_t rows = batches_ == 1 ? output.size() / columns_ : output.shape().end()[-2];
    const int64_t batches = output.size() / columns_ / rows;
    std::optional<MatrixBatches> pairs;
    if (batches_ > 1) pairs.emplace(input.shape(), weights_shape_);

    const int64_t block = block_rows(rows, context.pool().threads());
    const int64_t blocks = ceil_divide(rows, block);
    // Bands overlap by the windows' reach, so they are several times as long.
    const int64_t band = ceil_divide(4 * patches_.reach(), block);
    const int64_t cost = block * (panels_.matrix_bytes() / 8 + 4 * columns_);
    return context.pool().for_ranges(batches * blocks, cost, [&](int64_t first, int64_t last) {
      for (int64_t count = 0; first < last; first += count) {
        count = std::min({band, last - first, blocks - first % blocks});
        const int64_t batch = first / blocks;
        const int64_t row = first % blocks * block;
        const auto [a, b] = pairs ? (*pairs)[batch] : MatrixBatches::Pair{};
        const Band work{a * rows + row, batch * rows + row, std::min(count * block, rows - row),
                        block, b};
        if (!run_band(input, work, output)) return false;
      }
      return true;
    });
  }

 private:
  struct Band {
    int64_t first_window;
    int64_t first_row;  // of the output
    int64_t rows;
    int64_t block_rows;
    int64_t batch;  // of the weights
  };

  // Every block reads all the weights, so large ones want tall blocks. Otherwise a block should fit
  // the first-level cache.
  int64_t block_rows(int64_t rows, int64_t threads) const {
    const int64_t budget = panels_.matrix_bytes() > (128 << 10) ? 256 << 10 : 16 << 10;
    const int64_t tallest = std::clamp<int64_t>(budget / (pixel_bytes_ + row_bytes_), 12, 192) *
                            std::min<int64_t>(std::ssize(phases_), 8);
    const int64_t shares = batches_ > 1 ? 1 : threads;
    const int64_t blocks = round_up(ceil_divide(rows, tallest), shares);
    return round_up(ceil_divide(rows, blocks), blocks > shares ? ProductBlock::tile_rows : 1);
  }

  bool run_band(const Tensor& input, const Band& band, Tensor& output) const {
    thread_local std::vector<Patches::Place> places;
    thread_local Scratch sum_scratch;
    if (std::ssize(places) < band.rows) places.resize(band.rows);
    const std::span windows = std::span(places).first(band.rows);
    patches_.find(band.first_window, windows);
    int64_t low = windows.front().origin;
    int64_t high = windows.back().origin;
    // Only those of a transposed convolution are out of order.
    for (const Patches::Place& window : windows.first(phases_.size() > 1 ? band.rows : 0)) {
      low = std::min(low, window.origin);
      high = std::max(high, window.origin);
    }
    // The last word of a run may reach past its end, where it meets zero weights.
    const std::byte* const terms =
        patches_.terms(input, convert_, pixel_bytes_, padding_, low, high + patches_.reach());
    std::byte* const sums = sum_scratch.reserve(band.block_rows * row_bytes_);

    for (int64_t row = 0; row < band.rows; row += band.block_rows) {
      const std::span block = windows.subspan(row, std::min(band.block_rows, band.rows - row));
      multiply(block, terms, low, band.batch, sums);
      if (!finisher_->run(sums, (band.first_row + row) * columns_, std::ssize(block) * columns_,
                          output)) {
        return false;
      }
    }
    return true;
  }

  // The rows of each phase go together.
  void multiply(std::span<const Patches::Place> block, const std::byte* terms, int64_t origin,
                int64_t batch, std::byte* sums) const {
    thread_local std::vector<ProductBlock::Row> buffer;
    const int64_t height = std::ssize(block);
    if (std::ssize(buffer) < height) buffer.resize(height);
    const std::span rows = std::span(buffer).first(height);
    for (int64_t i = 0, bytes = pixel_bytes_; i < height; ++i) {
      rows[i] = {terms + (block[i].origin - origin) * bytes, i};
    }
    for (std::span left = rows; !left.empty();) {
      const int64_t phase = block[left.front().index].phase;
      const auto in_phase = [&](const ProductBlock::Row& row) {
        return block[row.index].phase == phase;
      };
      const size_t others =
          phases_.size() == 1 ? 0 : left.end() - std::partition(left.begin(), left.end(), in_phase);
      panels_.multiply(batch * std::ssize(phases_) + phase, left.first(left.size() - others),
                       phases_[phase].offsets, sums, height);
      left = left.last(others);
    }
  }

  Shape weights_shape_;
  int64_t batches_;  // of weights
  int64_t columns_;
  int64_t pixel_bytes_;  // as terms
  int64_t row_bytes_;    // of sums
  std::byte padding_;
  DType input_type_;
  bool sums_by_block_;
  Patches patches_;
  std::vector<Patches::Phase> phases_;  // with offsets in bytes
  Converter convert_;
  Panels panels_;
  std::unique_ptr<Finisher> finisher_;
};

std::unique_ptr<TunedKernel> tune_product(Context& context, const DotProducts& products,
                                          const Tensor& weights, const Window& window = {}) {
  const Patches patches(window);
  if (patches.is_mostly_padding()) return nullptr;
  const auto setup =
      set_up_sums(context.isa(), products, weights, weights.dim(1),
                  patches.pads() ? PadsWithZeros::Yes : PadsWithZeros::No, MayUseBytes::Yes);
  if (!setup) return nullptr;
  if (auto kernel = tune_winograd(context, products, weights, window, *setup)) return kernel;
  return std::make_unique<Product>(context, products, weights, Panels::Order::ByColumn,
                                   weights.dim(2) / window.taps(), *setup, patches);
}

}  // namespace

std::unique_ptr<TunedKernel> tune_convolution(Context& context, const DotProducts& products,
                                              const Window& window) {
  const DotProducts plain = with_plain_operands(context, products);
  const Tensor& weights = plain.weights;
  return tune_product(context, plain,
                      weights.reshaped({1, weights.dim(0), weights.size() / weights.dim(0)}),
                      window);
}

std::unique_ptr<TunedKernel> tune_matmul(Context& context, const DotProducts& products) {
  const Tensor matrices = products.weights.reshaped(as_matrices(products.weights.shape()));
  if (!info(products.input).is_float)
    return tune_product(context, products, transposed(context, matrices));
  const Tensor words =
      read_as(context, matrices, products.input == DType::Fp64 ? DType::Fp64 : DType::Fp32);
  const auto setup =
      set_up_sums(context.isa(), products, words, words.dim(2), PadsWithZeros::No, MayUseBytes::No);
  return setup ? std::make_unique<Product>(context, products, words, Panels::Order::ByTerm,
                                           words.dim(1), *setup, Patches(Window{}))
               : nullptr;
}

std::unique_ptr<TunedKernel> tune_transposed_matmul(Context& context, const DotProducts& products) {
  const DotProducts plain = with_plain_operands(context, products);
  return tune_product(context, plain, plain.weights.reshaped(as_matrices(plain.weights.shape())));
}

}  // namespace assay
