// Read-only bytes that keep whatever holds them, such as a mapped file, alive.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace assay {

class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const void> owner, const void* data, size_t size)
      : data_(std::move(owner), static_cast<const std::byte*>(data)), size_(size) {}
  explicit Bytes(std::string text) {
    const auto owner = std::make_shared<const std::string>(std::move(text));
    *this = Bytes(owner, owner->data(), owner->size());
  }

  const std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size_}; }
  const std::shared_ptr<const std::byte>& shared() const { return data_; }

  // The range must lie inside these bytes.
  Bytes slice(size_t offset, size_t size) const { return {data_, data() + offset, size}; }

  bool operator==(const Bytes& other) const { return text() == other.text(); }

 private:
  std::shared_ptr<const std::byte> data_;
  size_t size_ = 0;
};

}  // namespace assay
