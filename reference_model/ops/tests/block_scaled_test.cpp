// Making, converting and moving block-scaled values, and the draft's other rows that move data.
#include "ops/tests/draft_support.h"

namespace assay::testing {
namespace {

using Numbers = std::vector<double>;

constexpr DType fp4 = DType::Fp4E2M1;
const AttributeMap blocks_of_32{{"block_size", "BLOCK_SIZE_32"}};
const AttributeMap blocks_of_1{{"block_size", "BLOCK_SIZE_1"}};

// The greatest power of two that a type of values holds.
double top_of(DType values) {
  const std::map<DType, double> tops{{fp8e4m3, 256},       {fp8e5m2, 32768}, {DType::Fp6E2M3, 4},
                                     {DType::Fp6E3M2, 16}, {fp4, 4},         {DType::MxInt8, 1}};
  return tops.at(values);
}

// The blocks {2, -1, ...} and {8, -4, ...}, as values and scales.
std::pair<Tensor, Tensor> two_blocks(DType values) {
  const double top = top_of(values);
  return {tensor(values, {2, 32}, {top, -top / 2}), tensor(scale_t, {2, 1}, {2 / top, 8 / top})};
}

Tensor two_plain_blocks(DType dtype) {
  Numbers numbers = in_blocks({2, 8});
  for (size_t i = 1; i < numbers.size(); i += 2) numbers[i] /= -2;
  return tensor(dtype, {2, 32}, numbers);
}

TEST_CASE("every cast to and from block-scaled values") {
  for_each_draft_row("CAST", [](const Types& t) {
    const auto value_of = [](DType dtype) {
      if (!is_block_scaled(dtype)) return two_plain_blocks(dtype);
      const auto [values, scales] = two_blocks(info(dtype).values);
      return Tensor::with_scales(values, scales);
    };
    if (is_block_scaled(t[0]) || is_block_scaled(t[1]))
      Example{"CAST", {value_of(t[0])}}.gives(value_of(t[1]));
  });
  for_each_draft_row("CAST_TO_BLOCK_SCALED", [](const Types& t) {
    const auto [values, scales] = two_blocks(t[2]);
    Example{"CAST_TO_BLOCK_SCALED", {two_plain_blocks(t[0])}, blocks_of_32}.gives_all(
        {values, scales});
  });
  for_each_draft_row("CAST_FROM_BLOCK_SCALED", [](const Types& t) {
    const auto [values, scales] = two_blocks(t[0]);
    Example{"CAST_FROM_BLOCK_SCALED", {values, scales}, blocks_of_32}.gives(two_plain_blocks(t[2]));
  });
}

TEST_CASE("a block's scale is the least that keeps its values from overflowing") {
  const auto check_block = [](DType values, double largest, double value, double scale) {
    Example{"CAST_TO_BLOCK_SCALED", {tensor(fp32, {32}, {largest})}, blocks_of_32}.gives_all(
        {tensor(values, {32}, {value}), vector(scale_t, {scale})});
    Example{"CAST", {tensor(fp32, {32}, {largest})}}.gives(
        Tensor::with_scales(tensor(values, {32}, {value}), vector(scale_t, {scale})));
  };
  // From 7, fp4 would round up to 8. fp8e4m3 still rounds 464 down, to its even 448.
  check_block(fp4, 7 - 0x1p-21, 6, 1);
  check_block(fp4, -7, -4, 2);
  check_block(fp8e4m3, 464, 448, 1);
  check_block(fp8e4m3, 464 + 0x1p-15, 240, 2);
  check_block(fp8e5m2, 61440, 32768, 2);
  check_block(DType::MxInt8, 255.0 / 128, 1, 2);
  check_block(fp4, 0, 0, 0x1p-127);
  check_block(fp4, 0x1p-128, 0.5, 0x1p-127);
  check_block(DType::MxInt8, 0x1.fffffep127, 127.0 / 64, 0x1p127);
  check_block(fp8e4m3, inf, nan, nan);
  check_block(fp4, nan, 0, nan);
}

TEST_CASE("values and scales must make whole blocks") {
  Example{"CAST", {tensor(fp32, {48})}}.breaks("tensor.whole_blocks", {DType::BlockFp4E2M1, {48}});
  Example{"CAST", {tensor(fp32, {})}}.breaks("tensor.whole_blocks", {DType::BlockFp4E2M1, {}});
  const auto [values, scales] = two_blocks(fp4);
  const Example from{"CAST_FROM_BLOCK_SCALED", {values, scales}, blocks_of_32};
  from.with(1, scales.reshaped({1, 2})).breaks("block_scaled.scale_shape", {fp32, {2, 32}});
  from.with("block_size", "BLOCK_SIZE_1").breaks("block_scaled.block_size", {fp32, {2, 32}});
  const Example to{"CAST_TO_BLOCK_SCALED", {tensor(fp32, {64})}, blocks_of_32};
  to.breaks_with("block_scaled.scale_shape", {{fp4, {64}}, {scale_t, {1}}});
  to.with("block_size", "BLOCK_SIZE_1")
      .breaks_with("block_scaled.block_size", {{fp4, {64}}, {scale_t, {2}}});
  to.with(0, tensor(fp32, {33})).breaks_with("tensor.whole_blocks", {{fp4, {33}}, {scale_t, {1}}});
}

// Whole blocks, which differ in their scales if they have any. The shape counts blocks.
Tensor blocks(DType dtype, Shape shape, Numbers values) {
  shape.back() *= scale_block_size;
  for (double& value : values) value = dtype == boolean ? static_cast<double>(value > 2) : value;
  return tensor(dtype, std::move(shape), in_blocks(values));
}

TEST_CASE("the layout operators move each block with its scale") {
  const auto each = [](const std::string& op, const std::vector<Tensor>& more,
                       const AttributeMap& attributes, const Shape& shape,
                       const Numbers& expected) {
    for_each_draft_row(op, [&](const Types& t) {
      Example example{op, {blocks(t[0], {2, 1, 2}, {1, 2, 4, 8})}, attributes};
      example.inputs.insert(example.inputs.end(), more.begin(), more.end());
      if (op == "CONCAT") example.inputs.push_back(blocks(t[0], {2, 1, 1}, {16, 3}));
      if (op == "PAD") example.inputs.push_back(vector(t[0], {3}));
      example.gives(blocks(t[0], shape, expected));
    });
  };
  const AttributeMap last_axis{{"axis", int64_t{2}}};
  each("IDENTITY", {}, {}, {2, 1, 2}, {1, 2, 4, 8});
  each("CONCAT", {}, last_axis, {2, 1, 3}, {1, 2, 16, 4, 8, 3});
  each("PAD", {shape({0, 0, 0, 0, 32, 0})}, {}, {2, 1, 3}, {3, 1, 2, 3, 4, 8});
  each("RESHAPE", {shape({4, 32})}, {}, {4, 1}, {1, 2, 4, 8});
  each("REVERSE", {}, last_axis, {2, 1, 2}, {2, 1, 8, 4});
  each("SLICE", {shape({1, 0, 32}), shape({1, 1, 32})}, {}, {1, 1, 1}, {8});
  each("TILE", {shape({1, 1, 2})}, {}, {2, 1, 4}, {1, 2, 1, 2, 4, 8, 4, 8});
  each("TRANSPOSE", {}, {{"perms", Ints{1, 0, 2}}}, {1, 2, 2}, {1, 2, 4, 8});

  const DType dtype = DType::BlockFp6E2M3;
  const Tensor square = tensor(dtype, {32, 64}, {1});
  Example{"SLICE", {square, shape({0, 16}), shape({1, 32})}}.breaks("slice.block_start",
                                                                    {dtype, {1, 32}});
  Example{"TRANSPOSE", {square}, {{"perms", Ints{1, 0}}}}.breaks("transpose.block_axis",
                                                                 {dtype, {64, 32}});
}

TEST_CASE("a constant of each of the draft's types comes through its packing") {
  for_each_draft_row("CONST", [](const Types& t) {
    const Tensor value =
        tensor(t[0], {is_block_scaled(t[0]) ? 64 : 7}, {1, t[0] == int64 ? 3 : 0.5, 1});
    Builder main = Builder::unchecked(newest_version);
    main.output(main.constant(value));
    check_outputs(main.build(), {}, {value});
  });
}

TEST_CASE("RESIZE of fp8 and of block-scaled images") {
  for_each_draft_row("RESIZE", [](const Types& t) {
    const Example wider{
        "RESIZE",
        {blocks(t[1], {1, 1, 2, 1}, {1, 3}), shape({1, 1, 2, 1}), shape({0, 0}), shape({0, 0})}};
    wider.with("mode", "NEAREST").gives(blocks(t[1], {1, 1, 3, 1}, {1, 3, 3}));
    if (is_block_scaled(t[1])) {
      wider.with("mode", "BILINEAR").breaks("resize.block_mode", {t[1], {1, 1, 3, 32}});
    } else {
      wider.with("mode", "BILINEAR").gives(blocks(t[1], {1, 1, 3, 1}, {1, 2, 3}));
    }
  });
}

TEST_CASE("gathering and scattering in every row of the draft") {
  const auto table = [](DType dtype) { return blocks(dtype, {1, 3, 1}, {1, 4, 8}); };
  for_each_draft_row("GATHER", [&](const Types& t) {
    Example{"GATHER", {table(t[1]), tensor(t[0], {1, 2}, {2, 0})}}.gives(
        blocks(t[1], {1, 2, 1}, {8, 1}));
  });
  for_each_draft_row("SCATTER", [&](const Types& t) {
    Example{"SCATTER", {table(t[1]), tensor(t[0], {1, 1}, {2}), blocks(t[1], {1, 1, 1}, {2})}}
        .gives(blocks(t[1], {1, 3, 1}, {1, 4, 2}));
  });
  for (const std::string op : {"ROW_GATHER", "ROW_GATHER_BLOCK_SCALED"}) {
    for_each_draft_row(op, [&](const Types& t) {
      const bool in_parts = t.size() > 2 && t[2] == scale_t;
      const auto parts = [&](const Tensor& whole) {
        return in_parts ? std::vector{whole.values(), whole.scales()} : std::vector{whole};
      };
      const DType dtype = in_parts ? block_scaled_type(t[1]) : t[1];
      const auto gather = [&](double index, double count) {
        Example example{op, parts(table(dtype)), in_parts ? blocks_of_32 : blocks_of_1};
        example.inputs.insert(example.inputs.end(),
                              {tensor(t[0], {1, 2}, {index, 0}), vector(int32, {count})});
        return example;
      };
      const std::vector<Tensor> expected = parts(blocks(dtype, {1, 4, 1}, {4, 8, 1, 4}));
      gather(1, 2).gives_all(expected);

      std::vector<TensorType> types;
      types.reserve(expected.size());
      for (const Tensor& part : expected) types.push_back(part.type());
      gather(2, 2).breaks_with("gather.index", types);
      gather(t[0] == int64 ? 0x1p32 : -1, 2).breaks_with("gather.index", types);
      gather(0, 0).breaks_with("row_gather.row_count", types);
      gather(0, 1).breaks_with("output.shape", types);
      if (!in_parts) return;
      gather(1, 2).with("block_size", "BLOCK_SIZE_1").breaks_with("block_scaled.block_size", types);
      types[1].shape[2] = 2;
      gather(1, 2)
          .with(1, tensor(scale_t, {1, 3, 2}, {1}))
          .breaks_with("block_scaled.scale_shape", types);
    });
  }
}

TEST_CASE("RESHAPE_BLOCK_SCALED, with scales and without") {
  for_each_draft_row("RESHAPE_BLOCK_SCALED", [](const Types& t) {
    if (t[1] != scale_t) {
      const Example plain{
          "RESHAPE_BLOCK_SCALED", {vector(t[0], {0, 1}), shape({2, 1})}, blocks_of_1};
      plain.gives(tensor(t[0], {2, 1}, {0, 1}));
      plain.breaks_with("output.shape", {{t[0], {1, 2}}});
      plain.with(1, shape({3})).breaks_with("reshape.size", {{t[0], {3}}});
      plain.with("block_size", "BLOCK_SIZE_32")
          .breaks_with("block_scaled.block_size", {{t[0], {2, 1}}});
      return;
    }
    const auto [values, scales] = two_blocks(t[0]);
    const Example scaled{"RESHAPE_BLOCK_SCALED", {values, scales, shape({64})}, blocks_of_32};
    scaled.gives_all({values.reshaped({64}), scales.reshaped({2})});
    scaled.breaks_with("operator.types", {{t[0], {64}}});
    scaled.with(1, scales.reshaped({2}))
        .breaks_with("block_scaled.scale_shape", {{t[0], {64}}, {scale_t, {2}}});
    scaled.with(2, shape({4, 16}))
        .breaks_with("tensor.whole_blocks", {{t[0], {4, 16}}, {scale_t, {dynamic, dynamic}}});
  });
}

}  // namespace
}  // namespace assay::testing
