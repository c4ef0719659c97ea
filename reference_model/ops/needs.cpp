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
});

}  // namespace

bool Needs::met_by(Features device) const { return (with_profiles(*this).all & ~device) == 0; }

int Needs::since_minor() const { return (all & ext_int64.all) != 0 ? 1 : 0; }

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
