// Constants as graph files store them: little-endian, with int48 and the types under 8 bits packed
// tightly. The scales of a block-scaled constant follow its values.
#pragma once

#include <optional>
#include <string>

#include "core/bytes.h"
#include "core/tensor.h"

namespace assay {

size_t packed_size(const TensorType& type);

// Why `packed` is not a value of `type`, if it is not. Writers pad constants, so surplus bytes are
// accepted when they are all zero or repeat the value.
std::optional<std::string> packing_fault(const TensorType& type, const Bytes& packed);

// `packed` has no packing_fault().
Tensor unpack(const TensorType& type, const Bytes& packed);

Bytes pack(const Tensor& tensor);

// Between one element in each byte and a stream of `bits` each, least significant first.
Bytes pack_bits(const Bytes& elements, size_t bits);
Bytes unpack_bits(const Bytes& packed, size_t count, size_t bits);

// The data of a block-scaled constant from its two parts, each of which may be padded. If a part
// has the wrong length, the result has a packing_fault().
Bytes join_packed(const TensorType& type, const Bytes& values, const Bytes& scales);

// The two parts again.
std::pair<Bytes, Bytes> split_packed(const TensorType& type, const Bytes& packed);

}  // namespace assay
