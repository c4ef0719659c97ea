// Pseudo-random test data. The C++ standard fixes its engine but not its distributions, so these
// are written out, and give the same values on every host.
#pragma once

#include <initializer_list>
#include <random>

#include "core/tensor.h"

namespace assay {

// The least and greatest finite values of a type.
struct Interval {
  double low;
  double high;

  static Interval of(DType dtype);
};

class DataSource {
 public:
  explicit DataSource(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int64_t integer(int64_t low, int64_t high);
  double real(double low, double high);
  bool chance(int64_t one_in = 2) { return integer(1, one_in) == 1; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, std::ssize(choices) - 1)];
  }

  // Uniform, except that floats over a wide interval spread over its magnitudes instead.
  Tensor tensor(const TensorType& type, Interval interval);
  Tensor tensor(const TensorType& type) { return tensor(type, Interval::of(type.dtype)); }

  // Floats in [-1, 1]; integers over their type, but at most int16's range, so arithmetic has room.
  Tensor everyday(const TensorType& type);

  // Indices from 0 to `high` that are distinct along the last axis, as SCATTER needs.
  Tensor distinct_indices(const TensorType& type, int64_t high);

 private:
  double any_magnitude(Interval interval);

  std::mt19937_64 engine_;
};

// Every bit pattern in turn, from `start`.
Tensor full_range(const TensorType& type, int64_t start = 0);

}  // namespace assay
