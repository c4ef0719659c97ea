// Profiles and extensions: what a device must implement to run something.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/dtype.h"

namespace assay {

using Features = uint32_t;  // one bit for each profile or extension

struct Needs {
  Features all = 0;
  bool either_profile = false;
  bool draft = false;    // Only TOSA 1.1 has it, though it may need no new extension.
  bool deduced = false;  // Only while declaring rows: add what their types need.

  bool met_by(Features device) const;
  int since_minor() const { return draft ? 1 : 0; }

  bool operator==(const Needs&) const = default;
};

constexpr Needs operator&(Needs a, Needs b) {
  return {a.all | b.all, a.either_profile || b.either_profile, a.draft || b.draft,
          a.deduced || b.deduced};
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

// The 1.1 draft.
constexpr Needs in_draft{.draft = true};
constexpr Needs deduce_ext{.draft = true, .deduced = true};
constexpr Needs ext_int64{.all = 1 << 13, .draft = true};
constexpr Needs ext_shape{.all = 1 << 14, .draft = true};
constexpr Needs ext_mx_common{.all = 1 << 15, .draft = true};
constexpr Needs ext_mx_fp4e2m1{.all = 1 << 16, .draft = true};
constexpr Needs ext_mx_fp6e2m3{.all = 1 << 17, .draft = true};
constexpr Needs ext_mx_fp6e3m2{.all = 1 << 18, .draft = true};
constexpr Needs ext_mx_fp8e4m3{.all = 1 << 19, .draft = true};
constexpr Needs ext_mx_fp8e5m2{.all = 1 << 20, .draft = true};
constexpr Needs ext_mx_int8{.all = 1 << 21, .draft = true};
constexpr Needs ext_mxfp_conv{.all = 1 << 22, .draft = true};

constexpr Features profiles = pro_int.all | pro_fp.all;

// The draft's "Extension Data Type Mapping".
Needs deduced_from(DType dtype);

// Adds the profile that each extension extends.
Needs with_profiles(Needs needs);

// Such as "PRO-INT" and "EXT-INT16".
std::vector<std::string_view> names_of(Features wanted);

// Takes those names in either case, without their prefix, or with "tosa-" before it.
std::optional<Features> feature_named(std::string_view name);

// Such as "PRO-INT or PRO-FP" and "EXT-BF16 and EXT-FP8E4M3".
std::string to_string(Needs needs);

}  // namespace assay
