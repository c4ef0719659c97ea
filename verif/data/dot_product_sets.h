// The specification's test data for floating-point dot products (its Appendix A).
#pragma once

#include <string>

#include "core/tensor.h"

namespace assay {

struct DotProductSet {
  static constexpr int count = 6;

  int number;
  std::string op;
  int64_t ks;  // terms in each sum
  DType input;
  DType output;
  Shape kernel = {};          // of a convolution or a pool
  int64_t axis = 0;           // of REDUCE_SUM
  DType other_input = input;  // if the two factors differ

  // The operand at `position`. Throws if the operator has no such data, or the shapes do not suit
  // it. Block-scaled data is made in fp32 and cast; an operator that takes its parts as two tensors
  // counts them as one position.
  Tensor operand(int position, const TensorType& type) const;
};

// The specification's set_data(set, index), for each index below `count`.
std::vector<float> set_data(uint32_t set, int64_t count);

}  // namespace assay
