#include "ops/needs.h"

#include <fmt/format.h>

#include <array>

#include "core/text.h"

namespace assay {
namespace {

struct Feature {
  Needs self;
  std::string_view name;
  Needs extends;
};

constexpr auto features = std::to_array<Feature>({
    {pro_int, "PRO-INT", {}},
    {pro_fp, "PRO-FP", {}},
    {ext_int16, "EXT-INT16", pro_int},
    {ext_int4, "EXT-INT4", pro_int},
    {ext_bf16, "EXT-BF16", pro_fp},
    {ext_fp8e4m3, "EXT-FP8E4M3", pro_fp},
    {ext_fp8e5m2, "EXT-FP8E5M2", pro_fp},
    {ext_fft, "EXT-FFT", pro_fp},
    {ext_variable, "EXT-VARIABLE", any_profile},
    {ext_controlflow, "EXT-CONTROLFLOW", any_profile},
    {ext_dynamic, "EXT-DYNAMIC", any_profile},
    {ext_doubleround, "EXT-DOUBLEROUND", pro_int},
    {ext_inexactround, "EXT-INEXACTROUND", pro_int},
    {ext_int64, "EXT-INT64", any_profile},
    {ext_shape, "EXT-SHAPE", any_profile},
    {ext_mx_common, "EXT-MX-COMMON", pro_fp},
    {ext_mx_fp4e2m1, "EXT-MX-FP4E2M1", pro_fp},
    {ext_mx_fp6e2m3, "EXT-MX-FP6E2M3", pro_fp},
    {ext_mx_fp6e3m2, "EXT-MX-FP6E3M2", pro_fp},
    {ext_mx_fp8e4m3, "EXT-MX-FP8E4M3", pro_fp},
    {ext_mx_fp8e5m2, "EXT-MX-FP8E5M2", pro_fp},
    {ext_mx_int8, "EXT-MX-INT8", pro_fp},
    {ext_mxfp_conv, "EXT-MXFP-CONV", pro_fp},
});

}  // namespace

bool Needs::met_by(Features device) const { return (with_profiles(*this).all & ~device) == 0; }

Needs deduced_from(DType dtype) {
  using enum DType;
  switch (dtype) {
    case Int4:
      return ext_int4;
    case Int16:
      return ext_int16;
    case Int64:
      return ext_int64;
    case Fp16:
    case Fp32:
      return pro_fp;
    case Bf16:
      return ext_bf16;
    case Fp8E4M3:
      return ext_fp8e4m3;
    case Fp8E5M2:
      return ext_fp8e5m2;
    case Fp8UE8M0:
      return ext_mx_common;
    case Fp4E2M1:
      return ext_mx_fp4e2m1;
    case Fp6E2M3:
      return ext_mx_fp6e2m3;
    case Fp6E3M2:
      return ext_mx_fp6e3m2;
    case MxInt8:
      return ext_mx_int8;
    case BlockFp8E4M3:
      return ext_mx_common & ext_mx_fp8e4m3;
    case BlockFp8E5M2:
      return ext_mx_common & ext_mx_fp8e5m2;
    case BlockFp4E2M1:
      return ext_mx_common & ext_mx_fp4e2m1;
    case BlockFp6E2M3:
      return ext_mx_common & ext_mx_fp6e2m3;
    case BlockFp6E3M2:
      return ext_mx_common & ext_mx_fp6e3m2;
    case BlockMxInt8:
      return ext_mx_common & ext_mx_int8;
    default:
      return {};
  }
}

Needs with_profiles(Needs needs) {
  for (const Feature& feature : features) {
    if ((needs.all & feature.self.all) != 0) needs = needs & feature.extends;
  }
  if ((needs.all & profiles) != 0) needs.either_profile = false;
  return needs;
}

std::vector<std::string_view> names_of(Features wanted) {
  std::vector<std::string_view> names;
  for (const Feature& feature : features) {
    if ((wanted & feature.self.all) != 0) names.push_back(feature.name);
  }
  return names;
}

std::optional<Features> feature_named(std::string_view name) {
  std::string upper = upper_case(name);
  if (upper.starts_with("TOSA-")) upper.erase(0, 5);
  for (const Feature& feature : features) {
    if (upper == feature.name || upper == feature.name.substr(4)) return feature.self.all;
  }
  return std::nullopt;
}

std::string to_string(Needs needs) {
  std::vector<std::string_view> parts = names_of(needs.all);
  if (needs.either_profile) {
    parts.insert(parts.begin(), parts.empty() ? "PRO-INT or PRO-FP" : "either profile");
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace assay
