// Tensors as Eigen sees them.
#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "core/tensor.h"
#include "numeric/formats.h"

namespace assay {

template <class Element, int Rank>
using View = Eigen::TensorMap<Eigen::Tensor<Element, Rank, Eigen::RowMajor, int64_t>>;

template <class Element, int Rank>
using ConstView = Eigen::TensorMap<const Eigen::Tensor<Element, Rank, Eigen::RowMajor, int64_t>>;

template <int Rank>
using Index = std::array<int64_t, Rank>;

// A tensor of lower rank gains axes of size 1 after its first, so that NHWC reads as NDHWC.
template <int Rank>
Index<Rank> dimensions(const Tensor& tensor) {
  Index<Rank> sizes{};
  sizes.fill(1);
  std::copy_backward(tensor.shape().begin() + 1, tensor.shape().end(), sizes.end());
  sizes[0] = tensor.dim(0);
  return sizes;
}

template <class T, int Rank>
ConstView<Storage<T>, Rank> view(const Tensor& tensor) {
  return {tensor.data<Storage<T>>(), dimensions<Rank>(tensor)};
}

template <class T, int Rank>
View<Storage<T>, Rank> mutable_view(Tensor& tensor) {
  return {tensor.data<Storage<T>>(), dimensions<Rank>(tensor)};
}

}  // namespace assay
