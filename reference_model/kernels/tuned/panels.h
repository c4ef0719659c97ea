// Matrices of weights, laid out as the vector kernels read them.
#pragma once

#include <span>
#include <vector>

#include "kernels/tuned/operands.h"

namespace assay {

class Panels {
 public:
  // A matrix takes these runs of terms from each column of one batch.
  struct Source {
    int64_t batch;
    std::vector<int64_t> runs;  // the first term of each
  };

  // By column, `weights` is [batch][column][term]. By term, it is [batch][term][column], has words
  // already, and has one run.
  enum class Order : bool { ByColumn, ByTerm };

  Panels(Context& context, const SumSetup& setup, const Tensor& weights, Order order,
         int64_t run_terms, std::span<const Source> sources);

  // Multiplies `rows` by a matrix, into the first `height` rows of `sums`. See simd::ProductBlock.
  void multiply(int64_t matrix, std::span<const simd::ProductBlock::Row> rows,
                std::span<const int64_t> runs, std::byte* sums, int64_t height) const;

  int64_t matrix_bytes() const { return offsets_[1]; }  // of the first

 private:
  void pack(const Tensor& weights, const Converter& convert, const Source& source, int64_t column,
            std::byte* matrix) const;
  void copy(const Tensor& weights, int64_t batch, int64_t column, std::byte* matrix) const;
  int64_t column_bytes(size_t runs) const;

  const simd::SumKernels& kernels_;
  int64_t columns_;
  int64_t run_terms_;
  int64_t word_size_;
  int64_t run_words_;
  bool has_starts_;
  int32_t input_excess_;
  int32_t weight_excess_;
  std::vector<int64_t> offsets_;
  Buffer packed_;
};

}  // namespace assay
