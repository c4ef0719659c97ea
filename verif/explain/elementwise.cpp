// Steps for operators whose element depends on one element of each operand.
#include <algorithm>
#include <cmath>

#include "core/packing.h"
#include "core/text.h"
#include "kernels/arithmetic.h"
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

void explain_rescale(Worksheet& sheet) {
  const auto read = [&](size_t i, const std::string& flag) {
    const int64_t stored = whole(sheet.take(i));
    if (!sheet.has(flag, true)) return stored;
    return sheet.integer_step("unsigned " + sheet.role(i), fmt::format("the bits of {}", stored),
                              as_unsigned(stored, sheet.input(i).dtype()));
  };
  const int64_t input = read(0, "input_unsigned");
  const int64_t input_zp = read(3, "input_unsigned");
  const int64_t multiplier = whole(sheet.take(1));
  const int64_t shift = whole(sheet.take(2));
  const bool rounds_twice = sheet.has("rounding_mode", "DOUBLE_ROUND");

  const int64_t value = sheet.integer_step(
      "value", fmt::format("input - input_zp = {} - {}", input, term(input_zp)), input - input_zp);
  const int64_t product =
      sheet.integer_step("product", fmt::format("value * multiplier = {} * {}", value, multiplier),
                         value * multiplier);
  int64_t round = int64_t{1} << (shift - 1);
  std::string rounding = fmt::format("1 << (shift - 1) = 1 << {}", shift - 1);
  if (rounds_twice && shift > 31) {
    round += value >= 0 ? 1 << 30 : -(1 << 30);
    rounding = fmt::format("(1 << {}) {} (1 << 30), as DOUBLE_ROUND has it", shift - 1,
                           value >= 0 ? '+' : '-');
  }
  sheet.step("rounding term", rounding, round);
  sheet.step("unrounded", fmt::format("product / 2^{}, for comparison", shift),
             std::ldexp(static_cast<double>(product), -static_cast<int>(shift)));
  const int64_t scaled = sheet.integer_step(
      "shifted",
      fmt::format("(product + rounding term) >> shift = {} >> {}", product + round, shift),
      apply_scale(value, multiplier, shift, rounds_twice));
  const int64_t output_zp = read(4, "output_unsigned");
  const int64_t sum = sheet.integer_step(
      "offset", fmt::format("shifted + output_zp = {} + {}", scaled, term(output_zp)),
      scaled + output_zp);
  if (!sheet.has("output_unsigned", true)) return sheet.saturate(sum);
  const int64_t most = as_unsigned(-1, sheet.output.dtype());
  sheet.keep_low_bits(sheet.integer_step("clipped", fmt::format("{} clipped to [0, {}]", sum, most),
                                         std::clamp<int64_t>(sum, 0, most)));
}

void explain_table(Worksheet& sheet) {
  const int64_t value = whole(sheet.take(0));
  if (sheet.input().dtype() == DType::Int8) {
    const int64_t index = sheet.integer_step("index", fmt::format("{} + 128", value), value + 128);
    sheet.step("result", sheet.cite(1, {index}), sheet.take(1, {index}));
    return;
  }
  const int64_t index =
      sheet.integer_step("index", fmt::format("({} + 32768) >> 7", value), (value + 32768) >> 7);
  const int64_t fraction =
      sheet.integer_step("fraction", fmt::format("{} & 127", value), value & 127);
  const int64_t base = whole(sheet.step("base", sheet.cite(1, {index}), sheet.take(1, {index})));
  const int64_t next =
      sheet.integer_step("next", sheet.cite(1, {index + 1}), sheet.input(1).integer(index + 1));
  const int64_t slope = sheet.integer_step(
      "slope", fmt::format("next - base = {} - {}", next, term(base)), next - base);
  sheet.step("result",
             fmt::format("(base << 7) + slope * fraction = {} + {} * {}", base << 7, term(slope),
                         fraction),
             (base << 7) + slope * fraction);
}

void explain_mul(Worksheet& sheet) {
  const Number a = sheet.take(0);
  const Number b = sheet.take(1);
  const std::string factors = fmt::format("{} * {}", to_string(a), term(b));
  if (sheet.is_float()) return sheet.round(real(sheet.step("product", factors, real(a) * real(b))));
  const int64_t product =
      sheet.integer_step("product", factors, apply_mul<Int64>(whole(a), whole(b)));
  const int64_t shift = whole(sheet.take(2));
  if (shift == 0) return sheet.keep_low_bits(product);
  sheet.step("rounding term", fmt::format("1 << (shift - 1) = 1 << {}", shift - 1),
             int64_t{1} << (shift - 1));
  sheet.step("result", fmt::format("(product + rounding term) >> {}", shift),
             apply_scale(whole(a), whole(b), shift));
}

void explain_left_shift(Worksheet& sheet) {
  const int64_t value = whole(sheet.take(0));
  const int64_t amount = whole(sheet.take(1));
  sheet.keep_low_bits(
      sheet.integer_step("shifted", fmt::format("{} << {}", value, amount), value << amount));
}

void explain_logical_right_shift(Worksheet& sheet) {
  const int64_t value = whole(sheet.take(0));
  const int64_t amount = whole(sheet.take(1));
  const auto bits = static_cast<uint64_t>(as_unsigned(value, sheet.output.dtype()));
  sheet.keep_low_bits(sheet.integer_step(
      "shifted", fmt::format("{}, which is {:#x} unsigned, >> {}", value, bits, amount),
      static_cast<int64_t>(bits >> amount)));
}

void explain_arithmetic_right_shift(Worksheet& sheet) {
  const int64_t value = whole(sheet.take(0));
  const int64_t amount = whole(sheet.take(1));
  const bool rounds = sheet.has("round", true) && amount > 0;
  const int64_t shifted = sheet.integer_step(
      rounds ? "shifted" : "result", fmt::format("{} >> {}", value, amount), value >> amount);
  if (!rounds) return;
  const int64_t bit = sheet.integer_step(
      "rounding term", fmt::format("the last bit shifted out: bit {}", amount - 1),
      value >> (amount - 1) & 1);
  sheet.step("result", fmt::format("{} + {}", shifted, bit), shifted + bit);
}

void explain_clamp(Worksheet& sheet) {
  const Number value = sheet.take(0);
  const auto bound = [&](const std::string& name) {
    return element_of(unpack({sheet.output.dtype(), {}}, sheet.attribute<Bytes>(name)), {});
  };
  const Number low = bound("min_val");
  const Number high = bound("max_val");
  if (!sheet.is_float()) return sheet.clip(whole(value), whole(low), whole(high));
  const NanMode mode = sheet.has("nan_mode", "IGNORE") ? NanMode::Ignore : NanMode::Propagate;
  sheet.step(
      "result",
      fmt::format("{} clipped to [{}, {}]", to_string(value), to_string(low), to_string(high)),
      apply_clip(real(value), real(low), real(high), mode));
}

void explain_negate(Worksheet& sheet) {
  const Number value = sheet.take(0);
  if (sheet.is_float()) {
    sheet.step("result", "-" + term(value), -real(value));
    return;
  }
  const int64_t input_zp = whole(sheet.take(1));
  const int64_t output_zp = whole(sheet.take(2));
  const int64_t negated =
      sheet.integer_step("negated",
                         fmt::format("output_zp - (input1 - input1_zp) = {} - ({} - {})", output_zp,
                                     whole(value), term(input_zp)),
                         output_zp - (whole(value) - input_zp));
  if (sheet.output.dtype() == DType::Int64) return sheet.keep_low_bits(negated);
  sheet.saturate(negated);
}

void explain_rsqrt(Worksheet& sheet) {
  const Number value = sheet.take(0);
  const Number root = sheet.step("root", fmt::format("sqrt({}), in fp32", to_string(value)),
                                 rounded(DType::Fp32, std::sqrt(real(value))));
  sheet.round(real(sheet.step("reciprocal", fmt::format("1 / {}, in fp32", to_string(root)),
                              rounded(DType::Fp32, 1 / real(root)))));
}

bool is_elementwise(const Worksheet& sheet) {
  const auto broadcasts = [&](const Tensor* input) {
    return std::ranges::equal(input->shape(), sheet.output.shape(),
                              [](int64_t own, int64_t size) { return own == size || own == 1; });
  };
  const auto has_named_axes = [](const Operand& operand) {
    return operand.shape.find_first_of("[,") != std::string_view::npos;
  };
  return sheet.op.outputs.size() == 1 && sheet.call.subgraphs.empty() &&
         !sheet.op.attributes.contains("axis") &&
         std::ranges::all_of(sheet.call.inputs, broadcasts) &&
         std::ranges::none_of(sheet.declaration.inputs, has_named_axes);
}

// The operator itself, on the one element of each operand, and with fp64 for its floats.
Number evaluate_in_fp64(Worksheet& sheet, const std::vector<Number>& operands) {
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < operands.size(); ++i) {
    Tensor& one = tensors.emplace_back(
        Tensor::uninitialised(TensorType{sheet.input(i).dtype(), {1}}.widened()));
    if (const auto* integer = std::get_if<int64_t>(&operands[i])) one.set_integer(0, *integer);
    if (const auto* number = std::get_if<double>(&operands[i])) one.set_number(0, *number);
  }
  tensors.push_back(Tensor::uninitialised(TensorType{sheet.output.dtype(), {1}}.widened()));
  std::vector<Tensor*> pointers;
  pointers.reserve(tensors.size());
  for (Tensor& tensor : tensors) pointers.push_back(&tensor);
  const std::span all{pointers};
  sheet.node.widened()->evaluate({sheet.call.context, all.first(operands.size()), all.last(1), {}});
  return element_of(tensors.back(), {0});
}

}  // namespace

void explain_generally(Worksheet& sheet) {
  const auto is_plain = [](const Tensor* tensor) { return has_format(tensor->dtype()); };
  const Number value = element_of(sheet.output, sheet.index);
  if (!is_elementwise(sheet)) {
    sheet.step("result", std::string(sheet.declaration.summary), value);
    return;
  }
  std::vector<Number> operands;
  std::string expression;
  for (size_t i = 0; i < sheet.op.inputs.size(); ++i) {
    operands.push_back(sheet.take(i));
    expression += (i == 0 ? "" : ", ") + to_string(operands.back());
  }
  expression = fmt::format("{}({})", lower_case(sheet.op.op), expression);
  if (sheet.declaration.role != Role::Compute || !is_plain(&sheet.output) ||
      !std::ranges::all_of(sheet.call.inputs, is_plain)) {
    sheet.step("result", expression, value);
  } else if (sheet.is_float()) {
    sheet.round(real(sheet.step("in fp64", expression, evaluate_in_fp64(sheet, operands))));
  } else {
    sheet.step("result", expression, evaluate_in_fp64(sheet, operands));
  }
}

Explainers elementwise_explainers() {
  return {{"ARITHMETIC_RIGHT_SHIFT", explain_arithmetic_right_shift},
          {"CLAMP", explain_clamp},
          {"LOGICAL_LEFT_SHIFT", explain_left_shift},
          {"LOGICAL_RIGHT_SHIFT", explain_logical_right_shift},
          {"MUL", explain_mul},
          {"NEGATE", explain_negate},
          {"RESCALE", explain_rescale},
          {"RSQRT", explain_rsqrt},
          {"TABLE", explain_table}};
}

}  // namespace assay
