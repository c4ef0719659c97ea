#include "numeric/dtype.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace assay {
namespace {

constexpr auto dtypes = std::to_array<DTypeInfo>({
    {"unknown", 8, 1, false},
    {"bool", 8, 1, false},
    {"int4", 4, 1, false},
    {"int8", 8, 1, false},
    {"int16", 16, 2, false},
    {"int32", 32, 4, false},
    {"int48", 48, 8, false},
    {"fp32", 32, 4, true},
    {"fp16", 16, 2, true},
    {"bf16", 16, 2, true},
    {"shape", 64, 8, false},
    {"fp8e4m3", 8, 1, true},
    {"fp8e5m2", 8, 1, true},
    {"fp6e2m3", 6, 1, true},
    {"fp6e3m2", 6, 1, true},
    {"fp4e2m1", 4, 1, true},
    {"fp8ue8m0", 8, 1, true},
    {"int64", 64, 8, false},
    {"mxint8", 8, 1, true},
    {"fp64", 64, 8, true},
    {"bs32_fp8ue8m0_fp8e4m3", 8, 1, true, DType::Fp8E4M3, DType::Fp8UE8M0},
    {"bs32_fp8ue8m0_fp8e5m2", 8, 1, true, DType::Fp8E5M2, DType::Fp8UE8M0},
    {"bs32_fp8ue8m0_fp6e2m3", 6, 1, true, DType::Fp6E2M3, DType::Fp8UE8M0},
    {"bs32_fp8ue8m0_fp6e3m2", 6, 1, true, DType::Fp6E3M2, DType::Fp8UE8M0},
    {"bs32_fp8ue8m0_fp4e2m1", 4, 1, true, DType::Fp4E2M1, DType::Fp8UE8M0},
    {"bs32_fp8ue8m0_mxint8", 8, 1, true, DType::MxInt8, DType::Fp8UE8M0},
    {"bs32_fp64_fp64", 64, 8, true, DType::Fp64, DType::Fp64},
});
static_assert(dtypes.size() == static_cast<size_t>(DType::BlockFp64) + 1);

}  // namespace

const DTypeInfo& info(DType dtype) { return dtypes.at(static_cast<size_t>(dtype)); }

DType block_scaled_type(DType values, DType scales) {
  const auto* match = std::ranges::find_if(dtypes, [=](const DTypeInfo& type) {
    return type.values == values && type.scales == scales;
  });
  return match != dtypes.end() ? static_cast<DType>(match - dtypes.begin()) : DType::Unknown;
}

std::optional<DType> dtype_named(std::string_view name) {
  const auto same_letter = [](unsigned char given, char ours) {
    return std::tolower(given) == ours;
  };
  for (size_t i = 1; i < dtypes.size(); ++i) {
    if (std::ranges::equal(name, dtypes[i].name, same_letter)) return static_cast<DType>(i);
  }
  return std::nullopt;
}

}  // namespace assay
