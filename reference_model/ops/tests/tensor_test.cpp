// Convolutions, MATMUL, pools and Fourier transforms.
#include <numbers>

#include "testing/expectations.h"

namespace assay::testing {
namespace {

// `types` are those of a row: input, weight, output and accumulator.
Example convolution(const std::string& op, const Types& types, const Tensor& input,
                    const Tensor& weight, const std::vector<double>& bias = {0}) {
  const size_t axes = input.rank() - 2;
  return {op,
          {input, weight, vector(types[2], bias), vector(types[0], {0}), vector(types[1], {0})},
          {{op == "TRANSPOSE_CONV2D" ? "out_pad" : "pad", Ints(2 * axes, 0)},
           {"stride", Ints(axes, 1)},
           {"dilation", Ints(axes, 1)},
           {"acc_type", schema_name(types[3])}}};
}

// A 1 x `width` image and a 1 x `kernel` filter, each of one channel, for any convolution.
Example line_convolution(const std::string& op, const Types& types,
                         const std::vector<double>& input, const std::vector<double>& kernel,
                         const std::vector<double>& bias = {0}) {
  Shape image{1, 1, std::ssize(input), 1};
  Shape filter{1, 1, std::ssize(kernel), 1};
  if (op == "DEPTHWISE_CONV2D") std::swap(filter[1], filter[2]);
  for (Shape* shape : {&image, &filter}) {
    if (op == "CONV3D") shape->insert(shape->begin(), 1);
  }
  return convolution(op, types, tensor(types[0], image, input), tensor(types[1], filter, kernel),
                     bias);
}

TensorType line(const Example& example, DType type, int64_t width) {
  Shape shape(example.inputs[0].rank(), 1);
  shape[shape.size() - 2] = width;
  return {type, shape};
}

// Changes the last entry of a list, which is the one for the right or for x.
Example with_last(const Example& example, const std::string& attribute, int64_t value) {
  Ints list = std::get<Ints>(example.attributes.at(attribute));
  list.back() = value;
  return example.with(attribute, list);
}

const Types int8_row{int8, int8, int32, int32};
const Types fp32_row{fp32, fp32, fp32, fp32};
constexpr std::array convolutions{"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"};

TEST_CASE("every row of CONV2D and CONV3D") {
  for_each_row("CONV2D", [](const Types& t) {
    // The first filter adds a pixel to the one below and right of it; the second subtracts.
    const Tensor input = tensor(t[0], {1, 2, 3, 1}, {1, 2, 3, 4, 5, 6});
    const Tensor weight = tensor(t[1], {2, 2, 2, 1}, {1, 0, 0, 1, 1, 0, 0, -1});
    const Example conv = convolution("CONV2D", t, input, weight, {10, 20});
    conv.gives(tensor(t[2], {1, 1, 2, 2}, {16, 16, 18, 16}));
    conv.with("pad", Ints{1, 0, 1, 0})
        .with("stride", Ints{1, 2})
        .gives(tensor(t[2], {1, 2, 2, 2}, {11, 19, 13, 17, 14, 16, 18, 16}));
    conv.with("dilation", Ints{1, 2}).gives(tensor(t[2], {1, 1, 1, 2}, {17, 15}));

    convolution("CONV3D", t, input.reshaped({1, 3, 1, 1, 2}),
                tensor(t[1], {1, 2, 1, 1, 2}, {1, 2, 3, -1}))
        .with("pad", Ints{0, 1, 0, 0, 0, 0})
        .gives(tensor(t[2], {1, 3, 1, 1, 1}, {10, 20, 17}));
  });
}

TEST_CASE("every row of DEPTHWISE_CONV2D and TRANSPOSE_CONV2D") {
  for_each_row("DEPTHWISE_CONV2D", [](const Types& t) {
    const Tensor input = tensor(t[0], {1, 1, 2, 2}, {1, 2, 3, 4});
    convolution("DEPTHWISE_CONV2D", t, input, tensor(t[1], {1, 2, 2, 2}, {1, 2, 3, 4, 1, 0, -1, 0}),
                {100})
        .gives(tensor(t[2], {1, 1, 1, 4}, {104, 102, 102, 108}));

    const Example up =
        line_convolution("TRANSPOSE_CONV2D", t, {1, 2}, {1, 3, 5}).with("stride", Ints{1, 2});
    up.gives(tensor(t[2], {1, 1, 5, 1}, {1, 3, 7, 6, 10}));
    up.with("out_pad", Ints{0, 0, -1, 1}).gives(tensor(t[2], {1, 1, 5, 1}, {3, 7, 6, 10, 0}));
  });
}

TEST_CASE("zero points are subtracted, and padding adds no terms") {
  for (const char* op : {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D"}) {
    const Example shifted =
        with_last(line_convolution(op, int8_row, {-128, 10}, {127, 1}), "pad", 1)
            .with(3, vector(int8, {127}))
            .with(4, vector(int8, {-128}));
    shifted.gives(
        tensor(int32, line(shifted, int32, 2).shape, {-255 * 255 - 117 * 129, -117 * 255}));
    const Example infinite = with_last(line_convolution(op, fp32_row, {2}, {3, inf}), "pad", 1);
    infinite.gives(tensor(fp32, line(infinite, fp32, 1).shape, {6}));
  }
}

TEST_CASE("floating-point sums go in order, in the accumulator's type, and then take the bias") {
  const auto sum = [](const Types& types, const std::vector<double>& terms, double bias) {
    return line_convolution("CONV2D", types, terms, std::vector<double>(terms.size(), 1), {bias});
  };
  const Shape one{1, 1, 1, 1};
  sum({fp16, fp16, fp16, fp16}, {2048, 1, 1}, 0).gives(tensor(fp16, one, {2048}));
  sum({fp16, fp16, fp16, fp32}, {2048, 1, 1}, 0).gives(tensor(fp16, one, {2050}));
  sum({fp16, fp16, fp16, fp32}, {2048, 1}, 1).gives(tensor(fp16, one, {2048}));
  sum(fp32_row, {1, 1}, 0x1p24).gives(tensor(fp32, one, {0x1p24 + 2}));
  // A fused multiply-add would leave 0x1p-24.
  line_convolution("CONV2D", fp32_row, {1 + 0x1p-11, 1 + 0x1p-12}, {-1, 1 + 0x1p-12})
      .gives(tensor(fp32, one, {0}));
}

TEST_CASE("the convolutions' rules") {
  for (const std::string op : convolutions) {
    const bool transposed = op == "TRANSPOSE_CONV2D";
    const std::string pad = transposed ? "out_pad" : "pad";
    const Example conv = line_convolution(op, int8_row, {1}, {1});
    const TensorType out = line(conv, int32, 1);
    conv.breaks("output.shape", line(conv, int32, 2));
    conv.with(2, vector(int32, {0, 0})).breaks("conv.bias_size", out);
    conv.with("acc_type", "FP32").breaks("operator.types", out);
    with_last(conv, "stride", 0).breaks("window.stride", out);
    with_last(conv, pad, -1).breaks(transposed ? "transpose_conv2d.out_pad" : "window.pad", out);
    with_last(conv, "stride", 8192).at_8k().gives(tensor(int32, out.shape, {1}));
    with_last(conv, "stride", 8193).at_8k().breaks("level.stride", out);
    with_last(conv, pad, 8193).at_8k().breaks("level.kernel", line(conv, int32, 8194));
    if (!transposed) {
      with_last(conv, "dilation", 0).breaks("conv.dilation", out);
      with_last(conv, "dilation", 8193).at_8k().breaks("level.kernel", out);
      with_last(with_last(conv, pad, 1), "stride", 2).breaks("window.whole_steps", out);
    }
    line_convolution(op, fp32_row, {1}, {1})
        .with(4, vector(fp32, {1}))
        .breaks("zero_point.int8_only", line(conv, fp32, 1));
    line_convolution(op, int8_row, {1}, {1}, {int32_max - 1})
        .gives(tensor(int32, out.shape, {int32_max}));
    line_convolution(op, int8_row, {2}, {1}, {int32_max - 1}).breaks("conv.bias_overflow", out);
    line_convolution(op, {int16, int8, int48, int48}, {1}, {1}, {0x1p47 - 1})
        .breaks("conv.bias_overflow", line(conv, int48, 1));

    // 33,026 products of 255 * 255 pass 2^31.
    const std::vector<double> terms(33'026, -128);
    Example long_sum = line_convolution(op, int8_row, terms, terms);
    if (transposed) long_sum = long_sum.with(pad, Ints{0, 0, -33'025, -33'025});
    long_sum.with(3, vector(int8, {127})).with(4, vector(int8, {127})).breaks("conv.overflow", out);
  }
}

TEST_CASE("MATMUL") {
  const auto matmul = [](const Tensor& a, const Tensor& b, double a_zp = 0, double b_zp = 0) {
    return Example{"MATMUL", {a, b, vector(a.dtype(), {a_zp}), vector(a.dtype(), {b_zp})}};
  };
  for_each_row("MATMUL", [&](const Types& t) {
    const Tensor a = tensor(t[0], {2, 1, 2}, {1, 2, 3, 4});
    matmul(a, tensor(t[0], {2, 2, 2}, {1, 2, 3, 4, 0, 1, -1, 0}))
        .gives(tensor(t[2], {2, 1, 2}, {7, 10, -4, 3}));
    matmul(a, a).breaks("operator.operand_shape", {t[2], {2, 1, 2}});
  });
  const Shape one{1, 1, 1};
  matmul(tensor(int8, one, {5}), tensor(int8, one, {7}), 2, -3).gives(tensor(int32, one, {30}));
  matmul(tensor(int16, one), tensor(int16, one), 1).breaks("zero_point.int8_only", {int48, one});
  matmul(tensor(int16, {1, 1, 4}, {-32768}), tensor(int16, {1, 4, 1}, {-32768}))
      .gives(tensor(int48, one, {0x1p32}));

  // The sum passes the limit, although the last term would bring it back.
  Tensor b = tensor(int8, {1, 131'073, 1}, {-128});
  b.data<int8_t>()[131'072] = 127;
  matmul(tensor(int8, {1, 1, 131'073}, {-128}), b).breaks("matmul.overflow", {int32, one});
}

Example pool(const std::string& op, const Tensor& input, DType accumulator) {
  Example example{op,
                  {input},
                  {{"kernel", Ints{2, 2}},
                   {"stride", Ints{1, 2}},
                   {"pad", Ints{0, 0, 1, 0}},
                   {"nan_mode", "PROPAGATE"},
                   {"acc_type", schema_name(accumulator)}}};
  if (op == "AVG_POOL2D") example.inputs.resize(3, vector(input.dtype(), {0}));
  return example;
}

TEST_CASE("every row of the pools, which do not count padding") {
  for (const std::string op : {"MAX_POOL2D", "AVG_POOL2D"}) {
    for_each_row(op, [&](const Types& t) {
      const Example example = pool(op, tensor(t[0], {1, 2, 3, 1}, {-2, 1, 6, -4, 2, 3}), t.back());
      const TensorType out{t[0], {1, 1, 2, 1}};
      example.gives(op == "MAX_POOL2D" ? tensor(t[0], out.shape, {-2, 6})
                                       : tensor(t[0], out.shape, {-3, 3}));
      example.breaks("output.shape", {t[0], {1, 1, 1, 1}});
      with_last(example, "kernel", 0).breaks("pool.kernel", out);
      with_last(example, "stride", 0).breaks("window.stride", out);
      with_last(example, "pad", -1).breaks("window.pad", out);
      with_last(example, "pad", 2).breaks("pool.pad_below_kernel", out);
      with_last(example, "pad", 1).breaks("window.whole_steps", out);
      example.with("stride", Ints{8193, 2}).at_8k().breaks("level.stride", out);
      example.with("kernel", Ints{8193, 2})
          .with("pad", Ints{8191, 0, 1, 0})
          .at_8k()
          .breaks("level.kernel", out);
    });
  }
}

TEST_CASE("AVG_POOL2D rounds integers by reciprocal_scale, which takes halves away from zero") {
  const Example mean =
      pool("AVG_POOL2D", tensor(int8, {1, 2, 1, 3}, {1, -1, 127, 2, -2, 127}), int32);
  mean.gives(tensor(int8, {1, 1, 1, 3}, {2, -2, 127}));
  mean.with(1, vector(int8, {-3}))
      .with(2, vector(int8, {10}))
      .gives(tensor(int8, {1, 1, 1, 3}, {15, 12, 127}));

  const Example wide = pool("AVG_POOL2D", tensor(int16, {1, 1, 65'539, 1}, {32767}), int32)
                           .with("kernel", Ints{1, 65'539})
                           .with("pad", Ints{0, 0, 0, 0});
  wide.breaks("avg_pool2d.overflow", {int16, {1, 1, 1, 1}});
  wide.with(1, vector(int16, {1})).breaks("zero_point.int8_only", {int16, {1, 1, 1, 1}});
}

TEST_CASE("MAX_POOL2D treats NaN as its mode says, and starts at -infinity") {
  const Example max =
      pool("MAX_POOL2D", tensor(fp32, {1, 2, 1, 3}, {nan, nan, -inf, 1, nan, -inf}), fp32);
  max.gives(tensor(fp32, {1, 1, 1, 3}, {nan, nan, -inf}));
  max.with("nan_mode", "IGNORE").gives(tensor(fp32, {1, 1, 1, 3}, {1, nan, -inf}));
}

TEST_CASE("Fourier transforms of small planes, and their rules") {
  const Tensor ramp = tensor(fp32, {1, 1, 4}, {1, 2, 3, 4});
  const Tensor zero = tensor(fp32, {1, 1, 4});
  const Tensor real = tensor(fp32, {1, 1, 4}, {10, -2, -2, -2});
  const Example fft{"FFT2D", {ramp, zero}, {{"inverse", false}}};
  fft.gives_all({real, tensor(fp32, {1, 1, 4}, {0, 2, 0, -2})});
  fft.with("inverse", true).gives_all({real, tensor(fp32, {1, 1, 4}, {0, -2, 0, 2})});
  Example{"RFFT2D", {ramp}}.gives_all(
      {tensor(fp32, {1, 1, 3}, {10, -2, -2}), tensor(fp32, {1, 1, 3}, {0, 2, 0})});
  // The rounded cosine of a right angle is just above 0. RFFT2D skips the sines that are 0.
  Example{"RFFT2D", {tensor(fp32, {1, 1, 4}, {1, inf, 3, 4})}}.gives_all(
      {tensor(fp32, {1, 1, 3}, {inf, inf, -inf}), tensor(fp32, {1, 1, 3}, {0, -inf, 0})});
  Example{"RFFT2D", {ramp}}.breaks("output.shape", ramp.type());

  for (const auto& [height, rule] : {std::pair{3, "fft.power_of_two"}, {16384, "level.kernel"}}) {
    const Tensor tall = tensor(fp32, {1, height, 1});
    fft.with(0, tall).with(1, tall).at_8k().breaks(rule, tall.type());
    Example{"RFFT2D", {tall}}.at_8k().breaks(rule, tall.type());
  }
}

TEST_CASE("FFT2D is the specification's sum, rounded once") {
  Random random(6);
  for (const Shape& shape : {Shape{2, 8, 16}, Shape{1, 32, 2}, Shape{3, 1, 1}}) {
    const Tensor re = random.tensor(fp32, shape);
    const Tensor im = random.tensor(fp32, shape);
    const std::vector<Tensor> out =
        Example{"FFT2D", {re, im}, {{"inverse", false}}}.run({re.type(), re.type()});
    const int64_t area = shape[1] * shape[2];
    for (int64_t o = 0; o < re.size(); ++o) {
      const Shape to = index_of(shape, o);
      std::array<double, 2> sum{};
      for (int64_t i = to[0] * area; i < (to[0] + 1) * area; ++i) {
        const Shape from = index_of(shape, i);
        const int64_t steps = from[1] * to[1] * shape[2] + from[2] * to[2] * shape[1];
        const double a =
            2 * std::numbers::pi * static_cast<double>(steps) / static_cast<double>(area);
        sum[0] += re.number(i) * std::cos(a) + im.number(i) * std::sin(a);
        sum[1] += -re.number(i) * std::sin(a) + im.number(i) * std::cos(a);
      }
      for (const int part : {0, 1}) {
        CHECK(std::abs(out[part].number(o) - sum[part]) <= 0x1p-24 * std::abs(sum[part]) + 1e-11);
      }
    }
  }
}

}  // namespace
}  // namespace assay::testing
