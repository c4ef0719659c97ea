// The element types of tensors, as run-time values. formats.h has them as C++ types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay {

// Numbered as in schema/tosa.fbs.
enum class DType : uint8_t {
  Unknown,
  Bool,
  Int4,
  Int8,
  Int16,
  Int32,
  Int48,
  Fp32,
  Fp16,
  Bf16,
  Shape,
  Fp8E4M3,
  Fp8E5M2,
  Fp6E2M3,
  Fp6E3M2,
  Fp4E2M1,
  Fp8UE8M0,
  Int64,
  MxInt8,
  Fp64,  // only in precise evaluation, never in a graph file
};

struct DTypeInfo {
  std::string_view name;
  int bits;     // of one element in a graph file
  size_t size;  // of one element in memory, in bytes
  bool is_float;
};

const DTypeInfo& info(DType dtype);
inline std::string_view name_of(DType dtype) { return info(dtype).name; }

// Takes either case: "int8" or "INT8".
std::optional<DType> dtype_named(std::string_view name);

}  // namespace assay
