// Turns a block of finished sums into output elements: the cast, the bias and the epilogue.
#pragma once

#include <memory>

#include "kernels/simd/kernels.h"
#include "kernels/tuned/tuned.h"

namespace assay {

class Finisher {
 public:
  virtual ~Finisher() = default;

  // `sums` holds the elements from `first` on, where `first` is the start of a row of channels.
  // It may be overwritten.
  [[nodiscard]] virtual bool run(std::byte* sums, int64_t first, int64_t count,
                                 Tensor& output) const = 0;
};

// `bias` has one entry for each channel. Adding it to integer sums is known not to overflow.
std::unique_ptr<Finisher> make_finisher(Isa isa, simd::Arithmetic arithmetic,
                                        const DotProducts& products,
                                        const std::vector<double>& bias);

}  // namespace assay
