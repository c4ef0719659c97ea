#include "core/tensor.h"

#include <sys/mman.h>

#include <new>

#include "core/conversion.h"
#include "numeric/formats.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

template <class Result>
Result element_as(const Tensor& tensor, int64_t offset) {
  return visit_format(tensor.dtype(), [&]<class T>(T) {
    return static_cast<Result>(T::load(tensor.data<Storage<T>>()[offset]));
  });
}

}  // namespace

Buffer allocate(int64_t bytes) {
  // Touching small pages for the first time costs more than most operators do.
  constexpr int64_t huge_page = 2 << 20;
  const bool is_large = bytes >= huge_page;
  const auto alignment = static_cast<std::align_val_t>(is_large ? huge_page : 64);
  Buffer buffer(static_cast<std::byte*>(operator new(bytes, alignment)),
                [alignment](std::byte* memory) { operator delete(memory, alignment); });
#ifdef MADV_HUGEPAGE
  if (is_large) madvise(buffer.get(), bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
  return buffer;
}

Tensor Tensor::uninitialised(TensorType type) {
  Buffer elements = allocate(type.bytes());
  return {std::move(type), std::move(elements)};
}

Tensor Tensor::from_bytes(TensorType type, const Bytes& elements) {
  const Tensor shared(std::move(type), std::const_pointer_cast<std::byte>(elements.shared()));
  const bool aligned = reinterpret_cast<uintptr_t>(elements.data()) % shared.element_size() == 0;
  return aligned && shared.has_data() ? shared : shared.clone();
}

Tensor Tensor::with_scales(const Tensor& values, const Tensor& scales) {
  Tensor joined =
      uninitialised({block_scaled_type(values.dtype(), scales.dtype()), values.shape()});
  joined.values().copy_from(values);
  joined.scales().copy_from(scales);
  return joined;
}

Tensor Tensor::scales() const {
  if (!has_data() || !is_block_scaled(dtype())) return Tensor(type_.scales());
  return {type_.scales(), Buffer(data_, data_.get() + size() * element_size())};
}

double Tensor::number(int64_t offset) const {
  if (!is_block_scaled(dtype())) return element_as<double>(*this, offset);
  return values().number(offset) * scales().number(offset / scale_block_size);
}

int64_t Tensor::integer(int64_t offset) const { return element_as<int64_t>(*this, offset); }

std::vector<int64_t> Tensor::integers() const {
  std::vector<int64_t> values(size());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = integer(i);
  return values;
}

void Tensor::set_number(int64_t offset, double value) {
  visit_format(dtype(), [&]<class T>(T) {
    if constexpr (T::is_float) {
      data<Storage<T>>()[offset] = T::store(T::narrow(value));
    } else {
      const double held = std::isnan(value) ? 0 : std::max(value, -0x1p63);
      set_integer(offset, held < 0x1p63 ? static_cast<int64_t>(held) : INT64_MAX);
    }
  });
}

void Tensor::set_integer(int64_t offset, int64_t value) {
  std::copy_n(reinterpret_cast<const std::byte*>(&value), element_size(),
              data() + offset * element_size());
}

Tensor Tensor::clone() const {
  Tensor copy = uninitialised(type_);
  copy.copy_from(*this);
  return copy;
}

Tensor Tensor::widened() const {
  if (!has_data() || type_.widened() == type_) return {type_.widened(), data_};
  if (is_block_scaled(dtype())) return with_scales(values().widened(), scales().widened());
  Tensor wide = uninitialised(type_.widened());
  decode(available_isas().front(), dtype(), data(), wide.data<double>(), size());
  return wide;
}

Tensor Tensor::converted(DType dtype) const {
  if (dtype == type_.dtype) return *this;
  Tensor result = uninitialised({dtype, shape()});
  FloatConversion{*this, result}.run(available_isas().front(), 0, size());
  return result;
}

void Tensor::copy_from(const Tensor& source) { std::copy_n(source.data(), type_.bytes(), data()); }

}  // namespace assay
