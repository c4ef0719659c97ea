// Holds the tuned kernels, on every instruction set, to the operators' definitions.
#include "core/packing.h"
#include "kernels/window.h"
#include "ops/registry.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

class Generator : public Random {
 public:
  using Random::Random;

  Builder main = Builder::unchecked();

  Types row_of(const std::string& op) {
    const std::vector<TypeRow>& rows = find_operator(op)->rows;
    return rows[chance(3) ? 0
                          : between(0, std::ranges::count(
                                           rows, false, [](auto& row) { return row.needs.draft; }) -
                                           1)]
        .types;
  }

  // Around the widths of vectors and panels.
  int64_t channels() {
    return chance() ? between(1, 9) : one_of({15, 16, 17, 24, 33, 48, 64, 67, 130});
  }

  // Floats now and then get any bits at all: huge, subnormal, infinite or NaN.
  Tensor data(DType type, const Shape& shape) {
    if (type == int8 && chance(8))
      return testing::tensor(type, shape, {-128, one_of({-128., 127.})});
    Tensor values = tensor(type, shape);
    for (int64_t i = info(type).is_float && chance(4) ? between(1, 20) : 0; i > 0; --i) {
      values.data<uint8_t>()[between(0, values.type().bytes() - 1)] = between(0, 255);
    }
    return values;
  }

  Symbol operand(const Tensor& value) {
    return chance(6) ? main.input(value) : main.constant(value);
  }

  Symbol zero_point(DType type) {
    return operand(type == int8 && chance() ? tensor(int8, {1}) : vector(type, {0}));
  }

  Symbol rescale(const Symbol& input, TensorType& type, int64_t least_shift) {
    const DType from = std::exchange(type.dtype, one_of({int8, int8, int16, int32}));
    const bool scale32 = from != int48 && !chance(4);
    const bool per_channel = chance();
    const bool may_be_unsigned = std::max(info(from).size, info(type.dtype).size) <= 2;
    const int sign = may_be_unsigned ? one_of({0, 0, 1, 2}) : 0;
    const Shape size{per_channel ? type.shape.back() : 1};
    const auto low =
        static_cast<double>(chance(10) ? 2 : least_shift + one_of({0, 12}) - (scale32 ? 0 : 8));
    const Tensor multiplier = chance(10) && scale32 ? testing::tensor(int32, size, {int32_max, 0})
                                                    : tensor(scale32 ? int32 : int16, size, 0);
    return main.append(
        "RESCALE",
        {input, operand(multiplier), operand(tensor(int8, size, low, chance() ? low + 8 : 62)),
         zero_point(from), zero_point(type.dtype)},
        type,
        {{"scale32", scale32},
         {"rounding_mode", scale32 && chance() ? "DOUBLE_ROUND" : "SINGLE_ROUND"},
         {"per_channel", per_channel},
         {"input_unsigned", sign == 1},
         {"output_unsigned", sign == 2}});
  }

  // Adds whatever may follow and fuse, and returns whether the graph is valid.
  bool finish(Symbol result, TensorType type) {
    if (!info(type.dtype).is_float && info(type.dtype).size > 2 && !chance(3)) {
      result = rescale(result, type, 28);
    }
    if (type.dtype != int32 && type.dtype != int48 && chance()) {
      result = main.append("CLAMP", {result}, type,
                           {{"min_val", pack(tensor(type.dtype, {1}, -100, 0))},
                            {"max_val", pack(tensor(type.dtype, {1}, 0, 100))},
                            {"nan_mode", one_of({"PROPAGATE", "IGNORE"})}});
    }
    main.output(result);
    return check_paths_agree(main.build(), main.samples());
  }

  bool convolution(const std::string& op) {
    const bool transposed = op == "TRANSPOSE_CONV2D";
    const bool depthwise = op == "DEPTHWISE_CONV2D";
    const bool pointwise = chance(5);
    const Types t = row_of(op);
    Shape input{between(1, 2)};
    Shape output = input;
    Shape weight;
    Ints pad, stride, dilation;
    const int axes = op == "CONV3D" ? 3 : 2;
    for (int i = 0; i < axes; ++i) {
      // Some are tall enough for several bands.
      const int64_t most = i + 1 == axes ? 17 : (i == 0 && chance(8) ? 60 : 5);
      WindowAxis axis{.input = between(1, most), .transposed = transposed};
      while (!pointwise) {
        const int64_t kernel = between(1, 3);
        const int64_t least = transposed ? 1 - kernel : 0;
        axis = {axis.input,        kernel,
                between(1, 3),     transposed ? 1 : between(1, 3),
                between(least, 3), between(least, 3),
                transposed};
        if (transposed ? axis.output() > 0 : axis.travel() >= 0 && axis.travel() % axis.stride == 0)
          break;
      }
      input.push_back(axis.input);
      output.push_back(axis.output());
      weight.push_back(axis.kernel);
      pad.insert(pad.end(), {axis.pad_before, axis.pad_after});
      stride.push_back(axis.stride);
      dilation.push_back(axis.dilation);
    }
    input.push_back(depthwise || pointwise ? channels() : between(1, 9));
    output.push_back(depthwise ? input.back() * one_of({1, 1, 3}) : channels());
    weight.push_back(input.back());
    weight.insert(depthwise ? weight.end() : weight.begin(),
                  depthwise ? output.back() / input.back() : output.back());

    const double bias_limit = chance(10) ? inf : 1e5;
    const Tensor bias = tensor(t[2], {chance(4) ? 1 : output.back()}, -bias_limit, bias_limit);
    const TensorType type{t[2], output};
    return finish(main.append(op,
                              {main.input(data(t[0], input)), operand(data(t[1], weight)),
                               operand(bias), zero_point(t[0]), zero_point(t[1])},
                              type,
                              {{transposed ? "out_pad" : "pad", pad},
                               {"stride", stride},
                               {"dilation", dilation},
                               {"acc_type", schema_name(t[3])}}),
                  type);
  }

  // Large enough for Winograd's transform, and now and then with sums near the limit of its range.
  bool three_by_three() {
    const Ints pad{between(0, 2), between(0, 2), between(0, 2), between(0, 2)};
    const bool is_extreme = chance(4);
    const int64_t depth = is_extreme ? one_of({57, 58, 120}) : between(16, 35);
    const TensorType type{int32, {between(1, 2), between(9, 14), between(13, 22), between(16, 35)}};
    const Shape input{type.shape[0], type.shape[1] + 2 - pad[0] - pad[1],
                      type.shape[2] + 2 - pad[2] - pad[3], depth};
    const auto values = [&](const Shape& shape) {
      return is_extreme ? testing::tensor(int8, shape, {-128}) : data(int8, shape);
    };
    const auto offset = [&] {
      return is_extreme ? main.constant(vector(int8, {127})) : zero_point(int8);
    };
    return finish(
        main.append("CONV2D",
                    {main.input(values(input)), operand(values({type.shape[3], 3, 3, depth})),
                     operand(tensor(int32, {1}, -1e5, 1e5)), offset(), offset()},
                    type,
                    {{"pad", pad},
                     {"stride", Ints{1, 1}},
                     {"dilation", Ints{1, 1}},
                     {"acc_type", "INT32"}}),
        type);
  }

  bool matmul() {
    const Types t = row_of("MATMUL");
    const Shape a{between(1, 3), one_of({1, 2, 6, 7, 13, 200}), one_of({1, 3, 8, 41, 700})};
    const TensorType type{t[2], {a[0], a[1], a[1] * a[2] > 10'000 ? 5 : channels()}};
    return finish(
        main.append("MATMUL",
                    {main.input(data(t[0], a)), operand(data(t[0], {a[0], a[2], type.shape[2]})),
                     zero_point(t[0]), zero_point(t[0])},
                    type),
        type);
  }

  bool resize() {
    const Shape input{between(1, 2), between(1, 9), between(1, 9), channels()};
    const auto n = static_cast<double>(between(1, 5));
    const auto grown = [&](int64_t size) { return (size - 1) * static_cast<int64_t>(n) + 1; };
    const TensorType type{int32, {input[0], grown(input[1]), grown(input[2]), input[3]}};
    return finish(main.append("RESIZE",
                              {main.input(data(int8, input)), main.constant(shape({n, 1, n, 1})),
                               main.constant(shape({0, 0})), main.constant(shape({0, 0}))},
                              type, {{"mode", "BILINEAR"}}),
                  type);
  }

  bool lone_rescale() {
    TensorType type{one_of({int8, int16, int32}), {one_of({1, 5, 700}), channels()}};
    const int bits = type.dtype == int32 ? one_of({12, 24, 32}) : info(type.dtype).bits;
    const double limit = std::ldexp(1, bits - 1);
    Tensor input = tensor(type.dtype, type.shape, -limit, limit - 1);
    if (chance(4)) input = testing::tensor(type.dtype, type.shape, {-limit, limit - 1, 0, -1, 1});
    const Symbol result = rescale(main.input(input), type, std::max(bits + 1, 12));
    return finish(result, type);
  }
};

// Failures must agree too, but most graphs should get as far as their outputs.
void check_many(int count, const std::function<bool(Generator&)>& trial) {
  int valid = 0;
  for (int seed = 0; seed < count; ++seed) {
    INFO("seed ", seed);
    Generator generator(seed);
    valid += trial(generator) ? 1 : 0;
  }
  CHECK(valid > count / 2);
}

TEST_CASE("convolutions") {
  for (const char* op : {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"}) {
    INFO(std::string(op));
    check_many(200, [&](Generator& generator) { return generator.convolution(op); });
  }
}

TEST_CASE("3x3 convolutions of int8") { check_many(60, &Generator::three_by_three); }

TEST_CASE("MATMUL") { check_many(200, &Generator::matmul); }

TEST_CASE("RESIZE") { check_many(100, &Generator::resize); }

TEST_CASE("RESCALE") { check_many(1000, &Generator::lone_rescale); }

}  // namespace
}  // namespace assay::testing
