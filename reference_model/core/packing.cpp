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

// Eight elements of `bits` each fill `bits` bytes, so they move as one word.
Bytes repack(const Bytes& source, size_t count, size_t from_bits, size_t to_bits) {
  const uint64_t mask = (1U << std::min(from_bits, to_bits)) - 1;
  const size_t size = (count * to_bits + 7) / 8;
  const Buffer target = allocate(static_cast<int64_t>(size + sizeof(uint64_t)));
  const size_t available = (count * from_bits + 7) / 8;
  for (size_t in = 0, out = 0; in < available; in += from_bits, out += to_bits) {
    uint64_t word = 0;
    if (in + sizeof word <= available) {
      std::memcpy(&word, source.data() + in, sizeof word);
    } else {
      std::memcpy(&word, source.data() + in, available - in);
    }
    uint64_t moved = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) moved |= (word >> (i * from_bits) & mask) << (i * to_bits);
    std::memcpy(target.get() + out, &moved, sizeof moved);
  }
  return {target, target.get(), size};
}

}  // namespace

Bytes pack_bits(const Bytes& elements, size_t bits) {
  return bits % 8 == 0 ? elements : repack(elements, elements.size(), 8, bits);
}

Bytes unpack_bits(const Bytes& packed, size_t count, size_t bits) {
  return bits % 8 == 0 ? packed.slice(0, count * bits / 8) : repack(packed, count, bits, 8);
}

Bytes join_packed(const TensorType& type, const Bytes& values, const Bytes& scales) {
  if (!type.holds_elements() || packing_fault(type.values(), values)) {
    return values.slice(0, std::min(values.size(), packed_size(type.values())));
  }
  std::string joined(values.text().substr(0, packed_size(type.values())));
  if (!packing_fault(type.scales(), scales)) {
    joined += scales.text().substr(0, packed_size(type.scales()));
  }
  return Bytes(std::move(joined));
}

std::pair<Bytes, Bytes> split_packed(const TensorType& type, const Bytes& packed) {
  const size_t values = std::min(packed.size(), packed_size(type.values()));
  return {packed.slice(0, values), packed.slice(values, packed.size() - values)};
}

size_t packed_size(const TensorType& type) {
  if (is_block_scaled(type.dtype)) return packed_size(type.values()) + packed_size(type.scales());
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
  if (is_block_scaled(type.dtype)) {
    const auto [values, scales] = split_packed(type, packed);
    return Tensor::with_scales(unpack(type.values(), values), unpack(type.scales(), scales));
  }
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
      return Tensor::from_bytes(type, unpack_bits(packed, type.size(), info(type.dtype).bits));
  }
}

Bytes pack(const Tensor& tensor) {
  if (is_block_scaled(tensor.dtype())) {
    return join_packed(tensor.type(), pack(tensor.values()), pack(tensor.scales()));
  }
  if (tensor.dtype() != DType::Int48) return pack_bits(tensor.bytes(), info(tensor.dtype()).bits);
  std::string packed(packed_size(tensor.type()), '\0');
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    std::memcpy(&packed[i * int48_bytes], tensor.data<int64_t>() + i, int48_bytes);
  }
  return Bytes(std::move(packed));
}

}  // namespace assay
