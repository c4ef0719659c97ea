// What the convolutions and the matrix products share.
#pragma once

#include "kernels/convert.h"
#include "kernels/view.h"
#include "ops/type_rows.h"

namespace assay {

// The draft lets the two factors be any two of these, or with an fp32 result, fp32 as well.
constexpr TypeSet narrow_factors =
    fp8_types | set_of(DType::Fp16, DType::Bf16) | block_scaled_types;
using NarrowFactor = AnyOf<narrow_factors>;
using FloatFactor = AnyOf<narrow_factors | set_of(DType::Fp32)>;

namespace rule {

inline constexpr Rule matrix_batches{Rule::ErrorIf, "matmul_t.batches",
                                     "B must have one matrix, or one for each of A's"};

}  // namespace rule

inline void check_batches(Site& site, const Tensor& a, const Tensor& b) {
  site.error_if(b.dim(0) != a.dim(0) && b.dim(0) != 1, rule::matrix_batches,
                "A has {}, and B has {}", a.dim(0), b.dim(0));
}

// The format in which a definition reads a factor: for any float, the accumulator's.
template <class In, class Acc>
using Factor = std::conditional_t<Acc::is_float, Acc, In>;

// An operand in that format, viewed at `Rank`.
template <class Format, int Rank>
struct FactorView {
  FactorView(const Call& call, size_t input)
      : tensor(read_as(call.context, call.input(input), Format::dtype)),
        elements(view<Format, Rank>(tensor)) {}

  Tensor tensor;
  ConstView<Storage<Format>, Rank> elements;
};

}  // namespace assay
