// Profiles and extensions: what a device must implement to run something.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

using Features = uint32_t;  // one bit for each profile or extension

struct Needs {
  Features all = 0;
  bool either_profile = false;

  bool met_by(Features device) const;
  int since_minor() const;  // 1 if only the 1.1 draft has this

  bool operator==(const Needs&) const = default;
};

constexpr Needs operator&(Needs a, Needs b) {
  return {a.all | b.all, a.either_profile || b.either_profile};
}

constexpr Needs any_profile{0, true};
constexpr Needs pro_int{1 << 0};
constexpr Needs pro_fp{1 << 1};
constexpr Needs ext_int16{1 << 2};
constexpr Needs ext_int4{1 << 3};
constexpr Needs ext_bf16{1 << 4};
constexpr Needs ext_fp8e4m3{1 << 5};
constexpr Needs ext_fp8e5m2{1 << 6};
constexpr Needs ext_fft{1 << 7};
constexpr Needs ext_variable{1 << 8};
constexpr Needs ext_controlflow{1 << 9};
constexpr Needs ext_dynamic{1 << 10};
constexpr Needs ext_doubleround{1 << 11};
constexpr Needs ext_inexactround{1 << 12};
constexpr Needs ext_int64{1 << 13};

constexpr Features profiles = pro_int.all | pro_fp.all;

// Adds the profile that each extension extends.
Needs with_profiles(Needs needs);

// Such as "PRO-INT" and "EXT-INT16".
std::vector<std::string_view> names_of(Features wanted);

// Takes those names in either case, without their prefix, or with "tosa-" before it.
std::optional<Features> feature_named(std::string_view name);

// Such as "PRO-INT or PRO-FP" and "EXT-BF16 and EXT-FP8E4M3".
std::string to_string(Needs needs);

}  // namespace assay
