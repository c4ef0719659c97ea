// Constants as graph files store them: little-endian, with int4 and int48 packed tightly.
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

}  // namespace assay
