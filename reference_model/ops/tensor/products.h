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
using NarrowButFp16 = AnyOf<narrow_factors & ~set_of(DType::Fp16)>;
using NarrowButBf16 = AnyOf<narrow_factors & ~set_of(DType::Bf16)>;
using FloatFactor = AnyOf<narrow_factors | set_of(DType::Fp32)>;

// The format in which a definition reads a factor: for any float, the accumulator's.
template <class In, class Acc>
using Factor = std::conditional_t<Acc::is_float, Acc, In>;

// An operand in that format, viewed at `Rank`.
template <class Format, int Rank>
struct FactorView {
  FactorView(const Call& call, const Tensor& operand)
      : tensor(read_as(call.context, operand, Format::dtype)),
        elements(view<Format, Rank>(tensor)) {}

  Tensor tensor;
  ConstView<Storage<Format>, Rank> elements;
};

}  // namespace assay
