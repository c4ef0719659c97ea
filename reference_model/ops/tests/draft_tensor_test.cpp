// The draft's products, convolutions and pools.
#include "ops/tests/draft_support.h"

namespace assay::testing {
namespace {

using Numbers = std::vector<double>;

Tensor zero_for(DType factor) { return vector(is_block_scaled(factor) ? fp32 : factor, {0}); }

// Two rows of 32 each. Their four products are 48, -32, 96 and -64.
Tensor left_rows(DType dtype, const Shape& shape) {
  return tensor(dtype, shape, in_blocks({1, 2}));
}

Tensor right_rows(DType dtype, const Shape& shape) {
  Numbers values = in_blocks({1, -1});
  for (size_t i = 0; i < 16; ++i) values[i] = 2;
  return tensor(dtype, shape, values);
}

TEST_CASE("every convolution row of the draft") {
  for (const std::string op : {"CONV2D", "CONV3D", "TRANSPOSE_CONV2D"}) {
    const size_t axes = op == "CONV3D" ? 3 : 2;
    const auto framed = [&](int64_t channels) {
      Shape shape(axes + 2, 1);
      shape.front() = 2;
      shape.back() = channels;
      return shape;
    };
    for_each_draft_row(op, [&](const Types& t) {
      Example{op,
              {left_rows(t[0], framed(32)), right_rows(t[1], framed(32)), vector(t[2], {1, 2}),
               zero_for(t[0]), zero_for(t[1])},
              {{op == "TRANSPOSE_CONV2D" ? "out_pad" : "pad", Ints(2 * axes, 0)},
               {"stride", Ints(axes, 1)},
               {"dilation", Ints(axes, 1)},
               {"acc_type", schema_name(t[3])}}}
          .gives(tensor(t[2], framed(2), {49, -30, 97, -62}));
    });
  }
  for_each_draft_row("DEPTHWISE_CONV2D", [](const Types& t) {
    const Tensor large = tensor(t[0], {1, 1, 1, 1}, {384});
    Example{"DEPTHWISE_CONV2D",
            {large, large, vector(t[2], {1}), zero_for(t[0]), zero_for(t[1])},
            {{"pad", Ints(4, 0)},
             {"stride", Ints{1, 1}},
             {"dilation", Ints{1, 1}},
             {"acc_type", "FP32"}}}
        .gives(tensor(t[2], {1, 1, 1, 1}, {384 * 384 + 1}));
  });
}

Example product(const std::string& op, const Tensor& a, const Tensor& b) {
  return Example{op, {a, b, zero_for(a.dtype()), zero_for(b.dtype())}}.in_draft();
}

TEST_CASE("every row of MATMUL_T, and the draft's of MATMUL") {
  for_each_draft_row("MATMUL_T", [](const Types& t) {
    product("MATMUL_T", left_rows(t[0], {2, 1, 32}), right_rows(t[1], {1, 2, 32}))
        .gives(tensor(t[2], {2, 1, 2}, {48, -32, 96, -64}));
  });
  for_each_draft_row("MATMUL", [](const Types& t) {
    product("MATMUL", tensor(t[0], {1, 1, 2}, {1, 2}), tensor(t[1], {1, 2, 2}, {1, 2, 3, 4}))
        .gives(tensor(t[2], {1, 1, 2}, {7, 10}));
  });

  const Tensor ones = tensor(int16, {1, 1, 1 << 17}, {-32768});
  product("MATMUL_T", ones, ones).breaks("matmul.overflow", {int48, {1, 1, 1}});
  product("MATMUL_T", ones, ones)
      .with(3, vector(int16, {1}))
      .breaks("zero_point.int8_only", {int48, {1, 1, 1}});
  // A bf16 sum stops growing at 256, and an fp16 factor is first rounded to bf16.
  product("MATMUL_T", tensor(bf16, {1, 1, 300}, {1}), tensor(fp16, {1, 1, 300}, {1}))
      .gives(tensor(bf16, {1, 1, 1}, {256}));
  product("MATMUL_T", tensor(fp16, {1, 1, 1}, {257}), tensor(bf16, {1, 1, 1}, {3}))
      .gives(tensor(bf16, {1, 1, 1}, {768}));
}

TEST_CASE("in a 1.1 graph the leading axes of a product broadcast") {
  const Tensor a = tensor(int8, {2, 1, 1, 2}, {1, 2, 3, 4});
  const Tensor b = tensor(int8, {3, 2, 1}, {1, 0, 0, 1, 1, 1});
  const Tensor expected = tensor(int32, {2, 3, 1, 1}, {1, 2, 3, 3, 4, 7});
  product("MATMUL", a, b).gives(expected);
  product("MATMUL_T", a, b.reshaped({3, 1, 2})).gives(expected);
  product("MATMUL", a.reshaped({2, 2}), a.reshaped({2, 2}))
      .gives(tensor(int32, {2, 2}, {7, 10, 15, 22}));
  product("MATMUL", a.reshaped({2, 1, 2}), b).breaks("operator.operand_shape", {int32, {3, 1, 1}});

  Example released = product("MATMUL", a, b);
  released.version = {};
  released.breaks("operator.operand_rank", expected.type());
  released.with(0, tensor(int8, {1, 1, 2})).breaks("operator.operand_shape", {int32, {3, 1, 1}});
}

Example with_scales_apart(const std::string& op, const Tensor& a, const Tensor& b) {
  return {op, {a.values(), a.scales(), b.values(), b.scales()}, {{"block_size", "BLOCK_SIZE_32"}}};
}

TEST_CASE("MATMUL_T_BLOCK_SCALED") {
  for_each_draft_row("MATMUL_T_BLOCK_SCALED", [](const Types& t) {
    const DType dtype = block_scaled_type(t[0]);
    const Example two = with_scales_apart("MATMUL_T_BLOCK_SCALED", left_rows(dtype, {2, 1, 32}),
                                          right_rows(dtype, {1, 2, 32}));
    const Tensor expected = tensor(fp32, {2, 1, 2}, {48, -32, 96, -64});
    two.gives(expected);
    two.with("block_size", "BLOCK_SIZE_1").breaks("block_scaled.block_size", expected.type());
    two.with(1, tensor(scale_t, {2, 1, 2}, {1}))
        .with(3, tensor(scale_t, {1, 2, 2}, {1}))
        .breaks("block_scaled.scale_shape", expected.type());
    with_scales_apart(two.op, left_rows(dtype, {2, 1, 32}), right_rows(dtype, {3, 2, 32}))
        .breaks("matmul_t_block_scaled.batches", expected.type());
  });

  // A block is summed before it is added. One at a time, its terms would each be lost beside 2^25.
  const Tensor a = tensor(DType::BlockFp4E2M1, {1, 1, 64}, in_blocks({0x1p20, 1}));
  const Tensor b = tensor(DType::BlockFp4E2M1, {1, 1, 64}, {1});
  with_scales_apart("MATMUL_T_BLOCK_SCALED", a, b).gives(tensor(fp32, {1, 1, 1}, {0x1p25 + 32}));
  product("MATMUL_T", a, b).gives(tensor(fp32, {1, 1, 1}, {0x1p25}));
}

TEST_CASE("CONV2D_BLOCK_SCALED") {
  for_each_draft_row("CONV2D_BLOCK_SCALED", [](const Types& t) {
    const DType dtype = block_scaled_type(t[0]);
    Example conv = with_scales_apart("CONV2D_BLOCK_SCALED", left_rows(dtype, {1, 1, 2, 32}),
                                     right_rows(dtype, {1, 1, 2, 32}));
    conv.inputs.insert(conv.inputs.end(),
                       {vector(fp32, {0.5}), shape({0, 0, 1, 1}), shape({1, 1}), shape({1, 1})});
    const Tensor expected = tensor(fp32, {1, 1, 3, 1}, {-31.5, 48 - 64 + 0.5, 96.5});
    conv.gives(expected);

    const TensorType& type = expected.type();
    conv.breaks("output.shape", {fp32, {1, 1, 2, 1}});
    conv.with("block_size", "BLOCK_SIZE_1").breaks("block_scaled.block_size", type);
    conv.with(1, tensor(scale_t, {1, 1, 2, 2}, {1}))
        .with(3, tensor(scale_t, {1, 1, 2, 2}, {1}))
        .breaks("block_scaled.scale_shape", type);
    conv.with(4, vector(fp32, {0, 0})).breaks("conv.bias_size", type);
    conv.with(5, shape({0, 0, -1, 3})).breaks("window.pad", type);
    conv.with(6, shape({1, 0})).breaks("window.stride", type);
    conv.with(6, shape({1, 3})).breaks("window.whole_steps", type);
    conv.with(7, shape({1, 0})).breaks("conv.dilation", type);
    conv.with(6, shape({0x1p62, 1})).breaks("level.stride", type);
    conv.with(7, shape({0x1p62, 1})).breaks("level.kernel", type);
  });
}

TEST_CASE("the adaptive pools take their window as shapes") {
  for (const std::string op : {"MAX_POOL2D_ADAPTIVE", "AVG_POOL2D_ADAPTIVE"}) {
    const bool is_mean = op.starts_with("AVG");
    const auto pool = [&](const Tensor& input, DType accumulator, const Numbers& kernel,
                          const Numbers& stride, const Numbers& pad) {
      Example example{
          op, {input}, {{"nan_mode", "PROPAGATE"}, {"acc_type", schema_name(accumulator)}}};
      if (is_mean) example.inputs.resize(3, zero_for(input.dtype()));
      example.inputs.insert(example.inputs.end(), {shape(kernel), shape(stride), shape(pad)});
      return example;
    };
    for_each_draft_row(op, [&](const Types& t) {
      const auto with = [&](const Numbers& kernel, const Numbers& stride, const Numbers& pad) {
        return pool(tensor(t[0], {1, 1, 3, 1}, {1, 2, 6}), t.back(), kernel, stride, pad);
      };
      const Numbers left{0, 0, 1, 0};
      const TensorType type{t[0], {1, 1, 2, 1}};
      with({1, 2}, {1, 2}, left).gives(tensor(t[0], type.shape, {1, is_mean ? 4. : 6.}));
      with({1, 2}, {1, 1}, left).breaks("output.shape", type);
      with({0, 2}, {1, 2}, left).breaks("pool.kernel", type);
      with({1, 1}, {1, 3}, left).breaks("pool.pad_below_kernel", type);
      with({1, 2}, {1, 0}, left).breaks("window.stride", type);
      with({1, 2}, {1, 3}, left).breaks("window.whole_steps", type);
      with({1, 2}, {1, 2}, {0, 0, -1, 0}).breaks("window.pad", type);
      with({1, 2}, {9000, 2}, left).at_8k().breaks("level.stride", type);
      with({9000, 2}, {1, 2}, {8999, 0, 1, 0}).at_8k().breaks("level.kernel", type);
    });
    if (!is_mean) continue;
    const Example large =
        pool(tensor(int16, {1, 257, 256, 1}, {32767}), int32, {257, 256}, {1, 1}, {0, 0, 0, 0});
    large.breaks("avg_pool2d.overflow", {int16, {1, 1, 1, 1}});
    large.with(1, vector(int16, {1})).breaks("zero_point.int8_only", {int16, {1, 1, 1, 1}});
  }
}

}  // namespace
}  // namespace assay::testing
