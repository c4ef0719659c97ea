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

  // Block-scaled types. A file states one as the type of its values, with fields for the scales.
  BlockFp8E4M3,
  BlockFp8E5M2,
  BlockFp6E2M3,
  BlockFp6E3M2,
  BlockFp4E2M1,
  BlockMxInt8,
  BlockFp64,  // only in precise evaluation
};

// This many neighbours along the last axis share one scale.
constexpr int64_t scale_block_size = 32;

constexpr bool is_block_scaled(DType dtype) { return dtype > DType::Fp64; }

struct DTypeInfo {
  std::string_view name;
  int bits;                       // of one element in a graph file
  size_t size;                    // of one element in memory, in bytes
  bool is_float;                  // mxint8 counts: it stands for fractions
  DType values = DType::Unknown;  // the two parts of a block-scaled type
  DType scales = DType::Unknown;
};

const DTypeInfo& info(DType dtype);
inline std::string_view name_of(DType dtype) { return info(dtype).name; }

// Unknown if no block-scaled type has these parts.
DType block_scaled_type(DType values, DType scales = DType::Fp8UE8M0);

// Takes either case: "int8" or "INT8".
std::optional<DType> dtype_named(std::string_view name);

}  // namespace assay
