// Working memory that a thread keeps between kernels, so that it stays in cache.
#pragma once

#include <cstring>

#include "core/tensor.h"
#include "kernels/simd/kernels.h"

namespace assay {

class Scratch {
 public:
  // Leaves room for the vector that kernels may read or write past the end.
  std::byte* reserve(int64_t bytes) {
    bytes += simd::max_vector_bytes;
    if (bytes > size_) {
      buffer_ = allocate(bytes);
      size_ = bytes;
      std::memset(buffer_.get(), 0, bytes);
    }
    return buffer_.get();
  }

  const std::byte* data() const { return buffer_.get(); }

 private:
  Buffer buffer_;
  int64_t size_ = 0;
};

}  // namespace assay
