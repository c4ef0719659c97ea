// A row-major array. Copies of a Tensor share its elements. A block-scaled one holds all its
// values, and then all its scales.
#pragma once

#include <cstddef>
#include <memory>

#include "core/bytes.h"
#include "core/shape.h"

namespace assay {

// Uninitialised memory, aligned to a cache line.
using Buffer = std::shared_ptr<std::byte>;
Buffer allocate(int64_t bytes);

class Tensor {
 public:
  Tensor() = default;

  // A type without elements: all that is known of an operand before it is computed.
  explicit Tensor(TensorType type) : type_(std::move(type)) {}
  Tensor(TensorType type, Buffer elements) : type_(std::move(type)), data_(std::move(elements)) {}

  static Tensor uninitialised(TensorType type);

  // Shares `elements` if they are aligned and copies them if not. The result must not be written.
  static Tensor from_bytes(TensorType type, const Bytes& elements);

  // A block-scaled copy of these parts, which must be those of such a type.
  static Tensor with_scales(const Tensor& values, const Tensor& scales);

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  int64_t rank() const { return std::ssize(type_.shape); }
  int64_t dim(int64_t axis) const { return type_.shape[axis]; }
  int64_t size() const { return type_.size(); }
  int64_t element_size() const { return static_cast<int64_t>(info(type_.dtype).size); }

  bool has_data() const { return data_ != nullptr; }
  const Buffer& buffer() const { return data_; }
  void set_buffer(Buffer elements) { data_ = std::move(elements); }
  Bytes bytes() const { return {data_, data_.get(), static_cast<size_t>(type_.bytes())}; }

  template <class T = std::byte>
  const T* data() const {
    return reinterpret_cast<const T*>(data_.get());
  }
  template <class T = std::byte>
  T* data() {
    return reinterpret_cast<T*>(data_.get());
  }

  // The parts of a block-scaled tensor, which share its elements. Any other is its own values.
  Tensor values() const { return {type_.values(), data_}; }
  Tensor scales() const;

  // One element of any type, with its scale applied; for parameters and messages, not for loops.
  double number(int64_t offset = 0) const;
  int64_t integer(int64_t offset = 0) const;  // of an integer tensor
  std::vector<int64_t> integers() const;
  void set_number(int64_t offset, double value);    // rounds to nearest; not if block-scaled
  void set_integer(int64_t offset, int64_t value);  // stores the low bits

  Tensor reshaped(Shape shape) const { return {{dtype(), std::move(shape)}, data_}; }
  Tensor clone() const;

  // The same values, if there are any yet, in type().widened().
  Tensor widened() const;

  // A floating-point tensor in another such type, as CAST gives it.
  Tensor converted(DType dtype) const;

  // `source` has the same size in bytes.
  void copy_from(const Tensor& source);

 private:
  TensorType type_;
  Buffer data_;
};

}  // namespace assay
