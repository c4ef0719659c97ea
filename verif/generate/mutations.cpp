// Small changes that make a legal operator break one ERROR_IF.
#include <algorithm>
#include <cmath>

#include "core/packing.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

using Draft = OperatorDraft;
using Change = std::function<void(Draft&)>;

Change set(const std::string& attribute, const AttributeValue& value) {
  return [=](Draft& d) { d.attributes[attribute] = value; };
}

// The last entry of a list, if the operator has it.
Change set_last(const std::string& attribute, int64_t value) {
  return [=](Draft& d) {
    if (d.attributes.contains(attribute)) std::get<Ints>(d.attributes[attribute]).back() = value;
  };
}

// Element `offset` of an input; from the end, if either is negative.
Change set_input(int input, int64_t offset, double value) {
  return [=](Draft& d) {
    Tensor& tensor = d.inputs.at(input < 0 ? d.inputs.size() + input : input);
    if (is_block_scaled(tensor.dtype())) return;
    tensor = tensor.clone();
    tensor.set_number(offset < 0 ? tensor.size() + offset : offset, value);
  };
}

Change reshape_input(size_t input, void (*change)(Shape&)) {
  return [=](Draft& d) {
    TensorType type = d.inputs.at(input).type();
    change(type.shape);
    // No file could hold these.
    if (is_block_scaled(type.dtype) && !has_whole_blocks(type.shape)) return;
    if (type.dtype == DType::Shape && type.shape.size() != 1) return;
    d.inputs[input] = tensor_of(type, {1});
  };
}

Change both(const Change& first, const Change& second) {
  return [=](Draft& d) {
    first(d);
    second(d);
  };
}

void add_axis(Shape& shape) { shape.insert(shape.begin(), 1); }
void grow_last(Shape& shape) { ++shape.at(shape.size() - 1); }
void grow_all(Shape& shape) {
  for (int64_t& size : shape) size += 2;
}

void set_bound(Draft& d, const std::string& name, double value) {
  const TensorType type{d.inputs.at(0).dtype(), {1}};
  d.attributes[name] =
      pack(tensor_of(type, {info(type.dtype).is_float || !std::isnan(value) ? value : 0}));
}

void to_rank_7(Draft& d) {
  if (is_block_scaled(d.inputs.at(0).dtype()) || d.outputs.at(0).dtype == DType::Shape) return;
  const auto raise = [](Shape& shape) { shape.insert(shape.end(), 7 - shape.size(), 1); };
  for (Tensor& input : d.inputs) {
    Shape shape = input.shape();
    if (shape.size() > 1) raise(shape);
    input = input.reshaped(shape);
  }
  for (TensorType& output : d.outputs) raise(output.shape);
}

void to_16_bit_scale(Draft& d) {
  d.attributes["scale32"] = false;
  d.inputs.at(1) = tensor_of({DType::Int16, {1}}, {1});
}

void to_32_bit_scale(Draft& d) {
  d.attributes["scale32"] = true;
  d.inputs.at(1) = tensor_of({DType::Int32, {1}}, {1});
}

void too_wide_to_resize(Draft& d) {
  d.inputs = {tensor_of({d.inputs.at(0).dtype(), {1, 1, 16384, 1}}, {1}), shape_value({1, 1, 1, 1}),
              shape_value({0, 0}), shape_value({0, 0})};
  d.outputs.at(0).shape = d.inputs[0].shape();
}

void to_height_3(Draft& d) {
  for (Tensor& input : d.inputs) input = tensor_of({input.dtype(), {1, 3, 1}}, {1});
  for (TensorType& output : d.outputs) output.shape = {1, 3, 1};
}

void add_block(Shape& shape) { shape.back() += scale_block_size; }

void swap_whole_blocks(Draft& d) {
  d.outputs.at(0).shape = {scale_block_size, scale_block_size};
  d.inputs.at(0) = tensor_of(d.outputs[0], {1});
  d.attributes["perms"] = Ints{1, 0};
}

// Only a cast can make half a block of operands that are sound themselves.
void half_block_out(Draft& d) {
  const DType in = d.inputs.at(0).dtype();
  const bool makes_blocks = d.outputs.size() > 1 || is_block_scaled(d.outputs.at(0).dtype);
  if (is_block_scaled(in) || !makes_blocks) return;
  d.outputs[0].shape = {5, scale_block_size * 3 / 2};
  d.inputs[0] = tensor_of({in, d.outputs[0].shape}, {1});
}

}  // namespace

bool Mutation::suits(const TypeRow& row, const Version& version) const {
  if (reach == BlockScaled) return std::ranges::any_of(row.types, is_block_scaled);
  return reach == Everywhere || version.minor > 0;
}

const std::vector<Mutation>& mutations() {
  static const std::vector<Mutation> all{
      {"operator.operand_count", [](Draft& d) { d.inputs.push_back(d.inputs.at(0)); }},
      {"operator.operand_count", [](Draft& d) { d.outputs.push_back(d.outputs.at(0)); }},
      {"operator.types",
       [](Draft& d) {
         DType& dtype = d.outputs.at(0).dtype;
         dtype = dtype == DType::Int48 ? DType::Bool : DType::Int48;
       }},
      {"operator.operand_rank", reshape_input(0, add_axis)},
      {"operator.operand_rank", reshape_input(0, [](Shape& shape) { shape.clear(); })},
      {"operator.operand_shape", [](Draft& d) { grow_all(d.outputs.at(0).shape); }},
      {"operator.operand_shape", reshape_input(1, grow_all)},
      {"level.rank", to_rank_7},
      {"output.shape", [](Draft& d) { grow_last(d.outputs.at(0).shape); }},
      {"output.shape", [](Draft& d) { ++d.outputs.at(0).shape.at(1); }},
      {"broadcast.rank", reshape_input(1, add_axis)},
      {"broadcast.dimension", reshape_input(1, grow_last)},
      {"axis.range", set("axis", int64_t{-1})},
      {"axis.range", [](Draft& d) { d.attributes["axis"] = d.inputs.at(0).rank(); }},
      {"zero_point.int8_only", set_input(-2, 0, 1)},
      {"zero_point.int8_only", set_input(-1, 0, 1)},
      {"window.stride", set_last("stride", 0)},
      {"window.pad", set_last("pad", -1)},
      {"window.whole_steps", set_last("stride", 2)},
      {"conv.dilation", set_last("dilation", 0)},
      {"conv.bias_size", reshape_input(2, grow_all)},
      {"transpose_conv2d.out_pad", set_last("out_pad", -3)},
      {"pool.kernel", set_last("kernel", 0)},
      {"pool.pad_below_kernel", set_last("pad", 3)},
      {"fft.power_of_two", to_height_3},
      {"clamp.order", [](Draft& d) { set_bound(d, "max_val", -3); }},
      {"clamp.nan_bound", [](Draft& d) { set_bound(d, "min_val", NAN); }},
      {"clamp.nan_bound", [](Draft& d) { set_bound(d, "max_val", NAN); }},
      {"concat.not_empty", [](Draft& d) { d.inputs.clear(); }},
      {"concat.alike", reshape_input(1, grow_all)},
      {"concat.alike", reshape_input(1, add_axis)},
      {"layout.one_per_axis",
       [](Draft& d) {
         std::fill(d.inputs.begin() + 1,
                   d.inputs.end() - (d.inputs.back().dtype() == DType::Shape ? 0 : 1),
                   shape_value({1}));
       }},
      {"pad.negative", set_input(1, 0, -1)},
      {"reshape.size", reshape_input(0, grow_last)},
      {"slice.size", set_input(2, 0, 0)},
      {"slice.inside", set_input(1, 0, -1)},
      {"slice.inside", set_input(1, -1, 7)},
      {"transpose.perms", set("perms", Ints{0, 0})},
      {"transpose.perms", set("perms", Ints{0, 2})},
      {"transpose.perms", set("perms", Ints{-1, 0})},
      {"resize.mode_types", set("mode", "NEAREST")},
      {"resize.mode_types", set("mode", "BILINEAR")},
      {"resize.image_size", too_wide_to_resize},
      {"resize.scale_sign", set_input(1, 0, 0)},
      {"resize.scale_sign", set_input(1, -1, 0)},
      {"resize.scale_numerator", set_input(1, 0, 2049)},
      {"resize.scale_denominator", set_input(1, 1, 32)},
      {"resize.offset", set_input(2, 0, -3)},
      {"resize.offset", set_input(2, 1, 48)},
      {"resize.border", set_input(3, 0, 2)},
      {"resize.border", set_input(3, 1, -49)},
      {"resize.whole_steps", set_input(1, -1, 2)},
      {"rescale.zero_point", set_input(3, 0, 1)},
      {"rescale.zero_point", set_input(4, 0, 1)},
      {"rescale.zero_point", both(set("input_unsigned", true), set_input(3, 0, 1))},
      {"rescale.zero_point", both(set("output_unsigned", true), set_input(4, 0, 1))},
      {"rescale.scale32_int48", to_32_bit_scale},
      {"rescale.double_round", both(to_16_bit_scale, set("rounding_mode", "DOUBLE_ROUND"))},
      {"rescale.both_unsigned", both(set("input_unsigned", true), set("output_unsigned", true))},
      {"rescale.unsigned_width", set("input_unsigned", true)},
      {"rescale.unsigned_width", set("output_unsigned", true)},
      {"rescale.channels", both(set("per_channel", true),
                                [](Draft& d) {
                                  d.inputs.at(0) = tensor_of({d.inputs[0].dtype(), {}}, {1});
                                  d.outputs.at(0).shape.clear();
                                })},
      {"rescale.multiplier_type", both(to_32_bit_scale, set("scale32", false))},

      // The 1.1 draft. Tests are numbered by their place here, so new ones go last.
      {"cast.input_unsigned", set("input_unsigned", true), Mutation::Draft},
      {"resize.block_mode", set("mode", "BILINEAR"), Mutation::BlockScaled},
      {"slice.block_start", both(reshape_input(0, add_block), set_input(1, -1, 1)),
       Mutation::BlockScaled},
      {"transpose.block_axis", swap_whole_blocks, Mutation::BlockScaled},
      {"tensor.whole_blocks", half_block_out, Mutation::Draft},
      {"block_scaled.block_size", set("block_size", "BLOCK_SIZE_1")},
      {"block_scaled.block_size", set("block_size", "BLOCK_SIZE_32")},
      {"block_scaled.scale_shape", both(separate_scales, reshape_input(1, grow_last))},
      {"matmul_t_block_scaled.batches", reshape_input(1, [](Shape& shape) { ++shape.at(0); })},
      {"row_gather.row_count", set_input(-1, 0, 0)},
      {"assert_equal_shape.equal", set_input(1, 0, 1)},
      {"concat_shape.not_empty", [](Draft& d) { d.inputs.clear(); }},
      {"concat_shape.not_empty", [](Draft& d) { d.inputs.push_back(shape_value({})); }},
      {"slice_shape.inside", set_input(1, 0, -1)},
      {"slice_shape.inside", set_input(1, 0, 15)},
      {"slice_shape.inside", set_input(2, 0, 0)},
      {"block_scaled.scale_shape",
       both(separate_scales, both(reshape_input(1, grow_last), reshape_input(3, grow_last)))},
      {"block_scaled.scale_shape", [](Draft& d) { grow_last(d.outputs.at(1).shape); }},
  };
  return all;
}

}  // namespace assay
