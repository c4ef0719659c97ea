// Steps for the casts, with block scales and without.
#include <algorithm>
#include <cmath>

#include "kernels/arithmetic.h"
#include "verif/data/source.h"
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

Shape block_of(Shape index) {
  index.back() /= scale_block_size;
  return index;
}

// For CAST and CAST_TO_BLOCK_SCALED alike. Of the latter, the element may be a scale.
void explain_scaling(Worksheet& sheet) {
  const bool is_one_tensor = is_block_scaled(sheet.output.dtype());
  const DType values = sheet.call.output().values().dtype();
  const Tensor scales = is_one_tensor ? sheet.output.scales() : sheet.call.output(1);
  const Shape block = sheet.which_output == 1 ? sheet.index : block_of(sheet.index);
  Shape at = block;
  double largest = 0;
  for (int64_t i = 0; i < scale_block_size; ++i) {
    at.back() = block.back() * scale_block_size + i;
    largest = apply_max(largest, std::abs(real(element_of(sheet.input(), at))));
  }
  sheet.step("largest", fmt::format("the greatest magnitude in block {}", to_string(block)),
             largest);
  const double scale =
      real(sheet.step(sheet.which_output == 1 ? "result" : "scale",
                      fmt::format("the power of two that brings it within {}", name_of(values)),
                      element_of(scales, block)));
  if (sheet.which_output == 1) return;
  const Number input = sheet.take(0);
  const Number quotient = sheet.step(
      "quotient", fmt::format("{} / {}", to_string(input), to_string(scale)), real(input) / scale);
  const Number stored =
      sheet.step(is_one_tensor ? "stored" : "result",
                 fmt::format("{} rounded to {}", to_string(quotient), name_of(values)),
                 element_of(sheet.call.output().values(), sheet.index));
  if (is_one_tensor) sheet.step("result", "stored * scale", real(stored) * scale);
}

void explain_unscaling(Worksheet& sheet) {
  const bool is_one_tensor = is_block_scaled(sheet.input().dtype());
  sheet.take(0);
  const Number value = element_of(sheet.input().values(), sheet.index);
  const Shape block = block_of(sheet.index);
  const Number scale =
      is_one_tensor ? element_of(sheet.input().scales(), block) : sheet.take(1, block);
  sheet.round(real(sheet.step(
      "scaled", fmt::format("value * scale = {} * {}", to_string(value), to_string(scale)),
      real(value) * real(scale))));
}

void explain_cast(Worksheet& sheet) {
  const DType from = sheet.input().dtype();
  const DType to = sheet.output.dtype();
  if (is_block_scaled(to)) return explain_scaling(sheet);
  if (is_block_scaled(from)) return explain_unscaling(sheet);
  Number value = sheet.take(0);
  if (sheet.has("input_unsigned", true))
    value =
        sheet.step("unsigned", "the bits of " + to_string(value), as_unsigned(whole(value), from));
  if (to == DType::Bool) {
    sheet.step("result", fmt::format("{} != 0", to_string(value)),
               int64_t{real(value) != 0 ? 1 : 0});
  } else if (sheet.is_float()) {
    sheet.round(real(value));
  } else if (std::holds_alternative<int64_t>(value)) {
    sheet.keep_low_bits(whole(value));
  } else {
    const double nearest = real(
        sheet.step("rounded", fmt::format("the integer nearest {}, ties to even", to_string(value)),
                   std::nearbyint(real(value))));
    const Interval range = Interval::of(to);
    sheet.step(
        "result",
        fmt::format("{} clipped to [{:.0f}, {:.0f}]", to_string(nearest), range.low, range.high),
        static_cast<int64_t>(std::clamp(nearest, range.low, range.high)));
  }
}

}  // namespace

Explainers cast_explainers() {
  return {{"CAST", explain_cast},
          {"CAST_FROM_BLOCK_SCALED", explain_unscaling},
          {"CAST_TO_BLOCK_SCALED", explain_scaling}};
}

}  // namespace assay
