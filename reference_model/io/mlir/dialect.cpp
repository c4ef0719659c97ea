#include "io/mlir/dialect.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.h"

namespace assay::mlir {
namespace {

struct Spelling {
  std::string_view name;
  Kind kind;
  std::string_view opcode;
};

// Every other tosa.name is the operator NAME.
constexpr auto spellings = std::to_array<Spelling>({
    {"module", Kind::Module},
    {"builtin.module", Kind::Module},
    {"func.func", Kind::Function},
    {"util.func", Kind::Function},
    {"return", Kind::Terminator},
    {"func.return", Kind::Terminator},
    {"util.return", Kind::Terminator},
    {"tosa.yield", Kind::Terminator},
    {"tosa.const", Kind::Constant, "CONST"},
    {"arith.constant", Kind::Constant, "CONST"},
    {"tosa.const_shape", Kind::Constant, "CONST_SHAPE"},
    {"tosa.variable", Kind::Variable, "VARIABLE"},
    {"tosa.variable_read", Kind::VariableRead, "VARIABLE_READ"},
    {"tosa.variable_write", Kind::VariableWrite, "VARIABLE_WRITE"},
    {"tosa.int_div", Kind::Operator, "INTDIV"},
    // These change only what MLIR knows of a tensor: its sign, scale or dynamic dimensions.
    {"tensor.cast", Kind::Operator, "IDENTITY"},
    {"quant.scast", Kind::Operator, "IDENTITY"},
    {"builtin.unrealized_conversion_cast", Kind::Operator, "IDENTITY"},
});

const Spelling* find_spelling(std::string_view name) {
  const auto* match = std::ranges::find(spellings, name, &Spelling::name);
  return match == spellings.end() ? nullptr : match;
}

constexpr auto converters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tfl.", "tosa-converter-for-tflite on the .tflite file"},
    {"tf.", "tf-opt --tf-to-tosa-pipeline"},
    {"torch.", "torch-mlir-opt --torch-backend-to-tosa-backend-pipeline"},
    {"stablehlo.", "stablehlo-opt --stablehlo-legalize-to-tosa"},
    {"onnx.", "onnx-mlir-opt --convert-onnx-to-tosa"},
    {"func.call", "mlir-opt --inline"},
    {"call", "mlir-opt --inline"},
});

// How many operands these had before TOSA 1.0 moved values between attributes and operands.
constexpr auto old_operand_counts = std::to_array<std::pair<std::string_view, size_t>>({
    {"tosa.avg_pool2d", 1},
    {"tosa.conv2d", 3},
    {"tosa.conv3d", 3},
    {"tosa.depthwise_conv2d", 3},
    {"tosa.matmul", 2},
    {"tosa.mul", 2},
    {"tosa.negate", 1},
    {"tosa.pad", 2},
    {"tosa.rescale", 1},
    {"tosa.reshape", 1},
    {"tosa.resize", 1},
    {"tosa.slice", 1},
    {"tosa.tile", 1},
    {"tosa.transpose", 2},
    {"tosa.transpose_conv2d", 3},
});

constexpr auto old_operations = std::to_array<std::string_view>(
    {"tosa.fully_connected", "tosa.div", "tosa.variable.read", "tosa.variable.write"});

// Each with the attribute that took its place.
constexpr auto old_attributes = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"value", "values"}, {"min_int", "min_val"}, {"double_round", "rounding_mode"}});

}  // namespace

Kind kind_of(std::string_view name) {
  if (const Spelling* spelling = find_spelling(name)) return spelling->kind;
  return name.starts_with("tosa.") ? Kind::Operator : Kind::Foreign;
}

std::string opcode_named(std::string_view name) {
  if (const Spelling* spelling = find_spelling(name)) return std::string(spelling->opcode);
  return upper_case(name.substr(name.find('.') + 1));
}

std::string operation_named(std::string_view opcode) { return "tosa." + lower_case(opcode); }

std::string advice_on_foreign(std::string_view name) {
  const std::string fact = fmt::format("{} is not a TOSA operator", excerpt(name));
  for (const auto& [prefix, command] : converters) {
    if (name.starts_with(prefix)) return fmt::format("{}; first run {}", fact, command);
  }
  if (name.find('.') == name.npos) return fact + ", or any other that Assay knows";
  return fact + "; use the text from before it was lowered, or convert its dialect to tosa";
}

void refuse_old_syntax(const Source& source, const Operation& op) {
  const auto refuse = [&](const std::string& sign) {
    throw source.error(op.text,
                       fmt::format("{} {}, as it did before TOSA 1.0; export the model again with "
                                   "newer tools, such as tosa-converter-for-tflite or ExecuTorch",
                                   op.name, sign));
  };
  if (!op.name.starts_with("tosa.")) return;
  if (std::ranges::count(old_operations, op.name) > 0) refuse("names an operator");
  for (const auto& [name, count] : old_operand_counts) {
    if (op.operands.size() == count && op.name == name) {
      refuse(fmt::format("has {} operand{}", count, count == 1 ? "" : "s"));
    }
  }
  for (const auto& [before, now] : old_attributes) {
    if (op.attributes.find(before) != nullptr && op.attributes.find(now) == nullptr &&
        (kind_of(op.name) == Kind::Constant) == (now == "values")) {
      refuse(fmt::format("has the attribute {}", before));
    }
  }
}

}  // namespace assay::mlir
