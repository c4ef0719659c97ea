// Which two matrices make each matrix of a product's output. The axes before the last two
// broadcast, as in NumPy.
#pragma once

#include <algorithm>
#include <optional>

#include "core/shape.h"

namespace assay {

class MatrixBatches {
 public:
  struct Pair {
    int64_t a;
    int64_t b;
  };

  // Both have rank 2 or more.
  MatrixBatches(const Shape& a, const Shape& b)
      : a_(a.begin(), a.end() - 2), b_(b.begin(), b.end() - 2) {
    const size_t rank = std::max(a_.size(), b_.size());
    a_.insert(a_.begin(), rank - a_.size(), 1);
    b_.insert(b_.begin(), rank - b_.size(), 1);
  }

  // The output's leading axes, if those of the operands do broadcast.
  std::optional<Shape> shape() const {
    Shape shape(a_.size());
    for (size_t i = 0; i < shape.size(); ++i) {
      if (a_[i] != b_[i] && a_[i] != 1 && b_[i] != 1) return std::nullopt;
      shape[i] = std::max(a_[i], b_[i]);
    }
    return shape;
  }

  Pair operator[](int64_t batch) const {
    Pair pair{0, 0};
    Pair step{1, 1};
    for (size_t i = a_.size(); i-- > 0; batch /= std::max(a_[i], b_[i])) {
      const int64_t position = batch % std::max(a_[i], b_[i]);
      pair = {pair.a + position % a_[i] * step.a, pair.b + position % b_[i] * step.b};
      step = {step.a * a_[i], step.b * b_[i]};
    }
    return pair;
  }

 private:
  Shape a_;
  Shape b_;
};

// [...,rows,columns] as [batch,rows,columns].
inline Shape as_matrices(const Shape& shape) {
  return {element_count(std::span{shape}.first(shape.size() - 2)), shape.end()[-2], shape.back()};
}

}  // namespace assay
