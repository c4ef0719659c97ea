// Cases for the elementwise operators, the activations, CAST and RESCALE.
#include <algorithm>
#include <cmath>

#include "core/packing.h"
#include "verif/data/special_values.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

// Random values for an operand, within what keeps the operator's REQUIREs.
Tensor elementwise_operand(RowCases& row, size_t position, const Shape& shape, int64_t shift,
                           bool wide) {
  const std::string_view op = row.op.name;
  const TensorType type{row.type(row.op.inputs[position].type), shape};
  Interval range = Interval::of(type.dtype);
  if (op == "POW")
    return row.source.tensor(
        type, position == 0 ? Interval{0x1p-6, wide ? 100.0 : 4.0} : Interval{-4, 4});
  const bool is_amount = op.ends_with("_SHIFT") && position == 1;
  if (type.dtype == DType::Int64 && wide && !is_amount && (op != "INTDIV" || position == 0))
    return row.any(type.dtype, shape);
  if (is_amount) range = {0, info(type.dtype).bits - 1.0};
  if (op == "ADD" || op == "SUB")
    range = type.dtype == DType::Int32 ? Interval{1 - 0x1p30, 0x1p30 - 1} : range;
  if (op == "ABS" || op == "NEGATE" || op == "INTDIV")
    range.low = type.dtype == DType::Int32 ? -range.high : range.low;
  if (shift > 0)
    range = {-std::ldexp(1, std::min<int>(15 + shift / 2, 30)),
             std::ldexp(1, std::min<int>(15 + shift / 2, 30))};
  // Narrow ranges give ties and equal values.
  if (!wide && shift == 0 && (info(type.dtype).is_float || info(type.dtype).bits >= 32) &&
      !op.ends_with("_SHIFT")) {
    range = op == "LOG" || op == "RSQRT" ? Interval{0, 8} : Interval{-8, 8};
  }
  Tensor tensor = row.source.tensor(type, range);
  for (int64_t i = 0; op == "INTDIV" && position == 1 && i < tensor.size(); ++i) {
    if (tensor.integer(i) == 0) tensor.set_integer(i, -1);
  }
  return tensor;
}

Tensor lookup_table(RowCases& row) {
  if (row.types[0] == DType::Int8) return row.any(DType::Int8, {256});
  return row.source.tensor({DType::Int16, {513}}, {-16384, 16383});
}

// One choice of the attributes and compile-time constants.
struct Variant {
  std::string label;
  AttributeMap attributes;
  std::vector<Tensor> constants;
  int64_t shift = 0;
};

std::vector<Variant> variants_of(RowCases& row) {
  const std::string_view op = row.op.name;
  const DType in = row.types[0];
  std::vector<Variant> variants;
  if (op == "MUL") {
    for (const int64_t shift : in == DType::Int32 ? Ints{0, 1, 15, 31, 32, 63} : Ints{0}) {
      variants.push_back({fmt::format("shift{}", shift),
                          {},
                          {tensor_of({DType::Int8, {1}}, {static_cast<double>(shift)})},
                          shift});
    }
  } else if (op == "ARITHMETIC_RIGHT_SHIFT") {
    variants = {{"truncate", {{"round", false}}}, {"round", {{"round", true}}}};
  } else if (op == "CAST" && row.draft && !info(in).is_float && in != DType::Bool) {
    variants = {{""}, {"unsigned", {{"input_unsigned", true}}}};
  } else if (op == "NEGATE") {
    variants = {{"", {}, {row.zero_point(in), row.zero_point(in)}}};
  } else if (op == "TABLE") {
    variants = {{"", {}, {lookup_table(row)}}};
  } else if (op == "CLAMP") {
    const auto bounds = [&](const std::string& label, const std::string& mode, double low,
                            double high) {
      variants.push_back({label,
                          {{"min_val", pack(tensor_of({in, {1}}, {low}))},
                           {"max_val", pack(tensor_of({in, {1}}, {high}))},
                           {"nan_mode", mode}}});
    };
    for (const std::string& mode : nan_modes(in))
      bounds(mode, mode, -2, static_cast<double>(row.source.integer(1, 6)));
    bounds("point", "PROPAGATE", 3, 3);
    bounds("everything", "PROPAGATE", Interval::of(in).low, Interval::of(in).high);
  } else if (op == "MAXIMUM" || op == "MINIMUM") {
    for (const std::string& mode : nan_modes(in)) variants.push_back({mode, {{"nan_mode", mode}}});
  }
  return variants.empty() ? std::vector<Variant>(1) : variants;
}

// The parameters of a RESCALE, and values for which it is defined.
struct RescaleRecipe {
  bool scale32;
  std::string rounding;
  bool per_channel = false;
  bool input_unsigned = false;
  bool output_unsigned = false;
};

void add_rescale(RowCases& row, const RescaleRecipe& recipe, const Shape& shape,
                 const std::string& style) {
  const DType in = row.types[0];
  const DType out = row.types[1];
  const Shape channels{recipe.per_channel ? shape.back() : 1};
  const TensorType multiplier_type{recipe.scale32 ? DType::Int32 : DType::Int16, channels};
  const int unity = recipe.scale32 ? 30 : 14;
  const auto zero_point = [&](DType dtype, bool is_unsigned) {
    if (dtype == DType::Int16 && is_unsigned)
      return tensor_of({dtype, {1}}, {style == "scaled" ? 32768.0 : 0.0});
    return row.zero_point(dtype);
  };

  // "scaled" maps the input's range onto a little more than the output's. "ties" divides by a power
  // of two, which shows how halves are rounded. "extremes" takes the parameters to their limits.
  const int value_bits = std::min(info(in).bits, style == "ties" ? 8 : 40);
  const double shift = std::clamp(unity + value_bits - std::min(info(out).bits, 28),
                                  recipe.scale32 ? value_bits + 2 : 2, 60);
  const double limit = std::ldexp(1, value_bits - 1);
  std::vector<Tensor> inputs{
      row.source.tensor({in, shape}, {-limit, limit - 1}),
      row.source.tensor(multiplier_type, {std::ldexp(1, unity), std::ldexp(2, unity) - 1}),
      row.source.tensor({DType::Int8, channels}, {shift, shift + 2}),
      zero_point(in, recipe.input_unsigned), zero_point(out, recipe.output_unsigned)};
  if (style == "ties") {
    inputs[1] = tensor_of(multiplier_type, {std::ldexp(1, unity)});
    inputs[2] = tensor_of(inputs[2].type(), {unity + 2.0, unity + 1.0, unity + 3.0});
  }
  for (int i = 0; style == "extremes" && i < std::ssize(inputs); ++i) {
    inputs[i] =
        SpecialData{.op = "RESCALE", .is_unsigned = i == 0 && recipe.input_unsigned}.operand(
            i, inputs[i].type(), row.source);
  }
  row.add(fmt::format("{}_scale{}_{}{}{}{}", style, recipe.scale32 ? 32 : 16, recipe.rounding,
                      recipe.per_channel ? "_channels" : "",
                      recipe.input_unsigned ? "_from_unsigned" : "",
                      recipe.output_unsigned ? "_to_unsigned" : ""),
          std::move(inputs),
          {{"scale32", recipe.scale32},
           {"rounding_mode", recipe.rounding},
           {"per_channel", recipe.per_channel},
           {"input_unsigned", recipe.input_unsigned},
           {"output_unsigned", recipe.output_unsigned}});
}

}  // namespace

bool add_elementwise_cases(RowCases& row) {
  const std::string_view first = row.op.inputs.empty() ? "" : row.op.inputs[0].shape;
  const size_t operands = std::ranges::count(row.op.inputs, Operand::Plain, &Operand::kind);
  const bool is_unary =
      first == "shape" && row.op.inputs[0].min_rank == 0 && row.op.role == Role::Compute;
  if (!is_unary && (operands < 2 || row.op.inputs[1].shape != "shape2")) return false;

  const std::vector<Variant> variants = variants_of(row);
  const auto add = [&](const Variant& variant, const std::string& label, std::vector<Tensor> inputs,
                       Feed feed = Feed::InTurn) {
    inputs.insert(inputs.end(), variant.constants.begin(), variant.constants.end());
    row.add(variant.label.empty() ? label : label + "_" + variant.label, std::move(inputs),
            variant.attributes, feed);
  };
  const auto add_random = [&](const Variant& variant, const std::string& label,
                              const std::vector<Shape>& shapes, Feed feed = Feed::InTurn) {
    std::vector<Tensor> inputs;
    for (size_t i = 0; i < operands; ++i)
      inputs.push_back(elementwise_operand(row, i, shapes[i % shapes.size()], variant.shift,
                                           row.cases.size() % 2 == 1));
    add(variant, label, std::move(inputs), feed);
  };

  for (const Shape& shape : row.shapes(0))
    add_random(variants[row.cases.size() % variants.size()], "random", {shape});
  if (operands > 1) {
    for (const auto& shapes :
         std::vector<std::vector<Shape>>{{{3, 4, 17}, {1, 1, 17}},
                                         {{1, 4, 1}, {3, 4, 17}},
                                         {{3, 1, 5, 1}, {1, 4, 1, 9}, {1, 1, 1, 1}},
                                         {{1, 1}, {9, 33}}}) {
      add_random(variants[row.cases.size() % variants.size()], "broadcast", shapes);
    }
  }

  const DType in = row.type(row.op.inputs[operands - 1].type);
  for (const Variant& variant : variants) {
    for (const Feed feed : {Feed::Variable, Feed::None}) {
      add_random(variant, "random", {{4, 67}}, feed);
      std::vector<Tensor> inputs;
      for (size_t i = 0; i < operands; ++i) {
        inputs.push_back(row.special(static_cast<int>(i), row.type(row.op.inputs[i].type),
                                     {SpecialData{std::string(row.op.name)}.period(in)}));
      }
      add(variant, "special", std::move(inputs), feed);
    }
  }
  if (is_unary && info(in).bits <= 16 && in != DType::Bool) {
    Tensor every_value = full_range({in, {1 << (info(in).bits - 4), 16}});
    for (int64_t i = 0; !info(row.types.back()).is_float && i < every_value.size(); ++i) {
      if (std::isnan(every_value.number(i))) every_value.set_number(i, 0);
    }
    add(variants.front(), "every_value", {every_value}, Feed::Variable);
  }
  return true;
}

bool add_rescale_cases(RowCases& row) {
  if (row.op.name != "RESCALE") return false;
  const bool is_narrow = std::max(info(row.types[0]).bits, info(row.types[1]).bits) <= 16;
  const std::vector<Shape> shapes = row.shapes(1);
  for (const bool scale32 : {true, false}) {
    for (const std::string rounding : {"SINGLE_ROUND", "DOUBLE_ROUND", "INEXACT_ROUND"}) {
      if (scale32 ? row.types[0] == DType::Int48 : rounding == "DOUBLE_ROUND") continue;
      for (int sign = 0; sign < (is_narrow ? 3 : 1); ++sign) {
        RescaleRecipe recipe{scale32, rounding, false, sign == 1, sign == 2};
        add_rescale(row, recipe, {5, 37}, "scaled");
        add_rescale(row, recipe, {301}, "ties");
        recipe.per_channel = true;
        add_rescale(row, recipe, shapes[row.cases.size() % shapes.size()], "scaled");
        add_rescale(row, recipe, {2, 21}, "extremes");
      }
    }
  }
  add_rescale(row, {false, "SINGLE_ROUND"}, {}, "scaled");
  return true;
}

}  // namespace assay
