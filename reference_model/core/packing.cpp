#include "core/packing.h"

#include <fmt/core.h>

#include <cstring>

#include "numeric/integer.h"

namespace assay {
namespace {

constexpr size_t int48_bytes = 6;

int8_t int4_at(const Bytes& packed, int64_t i) {
  const auto pair = static_cast<uint8_t>(packed.data()[i / 2]);
  return static_cast<int8_t>(static_cast<int8_t>(i % 2 == 0 ? pair << 4 : pair) >> 4);
}

}  // namespace

size_t packed_size(const TensorType& type) {
  return ceil_divide(saturating_multiply(type.size(), info(type.dtype).bits), 8);
}

std::optional<std::string> packing_fault(const TensorType& type, const Bytes& packed) {
  const size_t needed = packed_size(type);
  const std::string_view all = packed.text();
  const auto wrong_length = [&] {
    return fmt::format("{} takes {} bytes, but {} are stored", to_string(type), needed, all.size());
  };
  if (all.size() < needed) return wrong_length();

  const std::string_view surplus = all.substr(needed);
  const bool zeros = surplus.find_first_not_of('\0') == std::string_view::npos;
  const bool repeats = needed > 0 && all.size() % needed == 0 && all.starts_with(surplus);
  if (!zeros && !repeats) return wrong_length();

  for (int64_t i = 0, size = type.dtype == DType::Int4 ? type.size() : 0; i < size; ++i) {
    if (int4_at(packed, i) == -8) {
      return fmt::format("element {} is -8, but int4 runs from -7 to 7",
                         to_string(index_of(type.shape, i)));
    }
  }
  return std::nullopt;
}

Tensor unpack(const TensorType& type, const Bytes& packed) {
  const auto decode = [&]<class Element>(Element (*element)(const Bytes&, int64_t)) {
    Tensor tensor = Tensor::uninitialised(type);
    for (int64_t i = 0, size = type.size(); i < size; ++i) {
      tensor.data<Element>()[i] = element(packed, i);
    }
    return tensor;
  };
  switch (type.dtype) {
    case DType::Bool:
      return decode(+[](const Bytes& bytes, int64_t i) { return bytes.text()[i] != 0; });
    case DType::Int4:
      return decode(int4_at);
    case DType::Int48:
      return decode(+[](const Bytes& bytes, int64_t i) {
        int64_t low_bits = 0;
        std::memcpy(&low_bits, bytes.data() + i * int48_bytes, int48_bytes);
        return low_bits << 16 >> 16;
      });
    default:
      return Tensor::from_bytes(type, packed);
  }
}

Bytes pack(const Tensor& tensor) {
  if (tensor.dtype() != DType::Int4 && tensor.dtype() != DType::Int48) return tensor.bytes();
  std::string packed(packed_size(tensor.type()), '\0');
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    if (tensor.dtype() == DType::Int4) {
      const int nibble = tensor.data<int8_t>()[i] & 0xf;
      packed[i / 2] = static_cast<char>(packed[i / 2] | nibble << (i % 2 * 4));
    } else {
      std::memcpy(&packed[i * int48_bytes], tensor.data<int64_t>() + i, int48_bytes);
    }
  }
  return Bytes(std::move(packed));
}

}  // namespace assay
