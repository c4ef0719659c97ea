#include "core/packing.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

using Numbers = std::vector<double>;

const AttributeMap propagate{{"nan_mode", "PROPAGATE"}};

Example binary(const std::string& op, const Tensor& a, const Tensor& b) {
  Example example{op, {a, b}, {{"nan_mode", "PROPAGATE"}, {"round", false}}};
  if (op == "MUL") example.inputs.push_back(vector(int8, {0}));
  if (op == "SELECT") example.inputs.insert(example.inputs.begin(), tensor(boolean, a.shape()));
  return example;
}

Example binary(const std::string& op, DType type, const Numbers& a, const Numbers& b) {
  return binary(op, vector(type, a), vector(type, b));
}

Example negate(DType type, const Numbers& values, double input_zp = 0, double output_zp = 0) {
  return {"NEGATE", {vector(type, values), vector(type, {input_zp}), vector(type, {output_zp})}};
}

Example clamp(DType type, const Numbers& values, double low, double high) {
  return Example{"CLAMP", {vector(type, values)}, propagate}
      .with("min_val", pack(vector(type, {low})))
      .with("max_val", pack(vector(type, {high})));
}

TEST_CASE("every row of every binary operator, and their broadcasting rules") {
  struct Case {
    std::string op;
    Numbers a, b, expected;
  };
  const Numbers truth_a{0, 0, 1, 1};
  const Numbers truth_b{0, 1, 0, 1};
  const std::vector<Case> cases{
      {"ADD", {1, -5}, {2, 3}, {3, -2}},
      {"SUB", {1, -5}, {2, 3}, {-1, -8}},
      {"MUL", {100, -5}, {2, 3}, {200, -15}},
      {"INTDIV", {7, -7, 7, int32_min}, {2, 2, -8, int32_max}, {3, -3, 0, -1}},
      {"MAXIMUM", {1, -5}, {2, -7}, {2, -5}},
      {"MINIMUM", {1, -5}, {2, -7}, {1, -7}},
      {"POW", {2, 4, 0, 5}, {3, -0.5, 2, 0}, {8, 0.5, 0, 1}},
      {"EQUAL", {1, 2, 3}, {2, 2, 2}, {0, 1, 0}},
      {"GREATER", {1, 2, 3}, {2, 2, 2}, {0, 0, 1}},
      {"GREATER_EQUAL", {1, 2, 3}, {2, 2, 2}, {0, 1, 1}},
      {"BITWISE_AND", {12, -1}, {10, -128}, {8, -128}},
      {"BITWISE_OR", {12, 1}, {10, -128}, {14, -127}},
      {"BITWISE_XOR", {12, -1}, {10, -128}, {6, 127}},
      {"LOGICAL_AND", truth_a, truth_b, {0, 0, 0, 1}},
      {"LOGICAL_OR", truth_a, truth_b, {0, 1, 1, 1}},
      {"LOGICAL_XOR", truth_a, truth_b, {0, 1, 1, 0}},
      {"LOGICAL_LEFT_SHIFT", {3, -1}, {2, 7}, {12, -128}},
      {"LOGICAL_RIGHT_SHIFT", {100, -1}, {2, 0}, {25, -1}},
      {"ARITHMETIC_RIGHT_SHIFT", {103, -103}, {2, 2}, {25, -26}},
      {"SELECT", {1, 0}, {0, 1}, {0, 1}},
  };
  for (const Case& c : cases) {
    for_each_row(c.op, [&](const Types& types) {
      const DType in = types.front();
      const DType out = types.back();
      binary(c.op, in, c.a, c.b).gives(vector(out, c.expected));
      const auto of_shapes = [&](const Shape& a, const Shape& b) {
        return binary(c.op, tensor(in, a, {1}), tensor(in, b, {1}));
      };
      of_shapes({2}, {1, 2}).breaks("broadcast.rank", {out, {1, 2}});
      of_shapes({2}, {3}).breaks("broadcast.dimension", {out, {3}});
      of_shapes({1}, {1}).breaks("output.shape", {out, {3}});
    });
  }
}

TEST_CASE("every row of every exact unary operator") {
  struct Case {
    std::string op;
    Numbers input, expected;
  };
  const std::vector<Case> cases{
      {"ABS", {-3, 0, 4}, {3, 0, 4}},
      {"BITWISE_NOT", {0, -128, 5}, {-1, 127, -6}},
      {"LOGICAL_NOT", {0, 1}, {1, 0}},
      {"CLZ", {0, 1, -1, 65536}, {32, 31, 0, 15}},
      {"CEIL", {-1.5, -0.5, 1.25, inf}, {-1, -0.0, 2, inf}},
      {"FLOOR", {-1.5, -0.0, 1.25, nan}, {-2, -0.0, 1, nan}},
  };
  for (const Case& c : cases) {
    for_each_row(c.op, [&](const Types& types) {
      Example{c.op, {vector(types[0], c.input)}}.gives(vector(types[0], c.expected));
    });
  }
  for_each_row("NEGATE", [](const Types& types) {
    negate(types[0], {3, -100}).gives(vector(types[0], {-3, 100}));
  });
  for_each_row("CLAMP", [](const Types& types) {
    clamp(types[0], {-9, 2, 9}, -1, 6).gives(vector(types[0], {-1, 2, 6}));
    clamp(types[0], {0}, 2, 1).breaks("clamp.order", {types[0], {1}});
  });
}

TEST_CASE("integer results that do not fit are unpredictable, and those that just fit are not") {
  const TensorType one{int32, {1}};
  binary("ADD", int32, {int32_max - 1, int32_min + 1}, {1, -1})
      .gives(vector(int32, {int32_max, int32_min}));
  binary("ADD", int32, {int32_min}, {-1}).breaks("add.overflow", one);
  binary("SUB", int32, {-1}, {int32_min}).gives(vector(int32, {int32_max}));
  binary("SUB", int32, {0}, {int32_min}).breaks("sub.overflow", one);
  binary("INTDIV", int32, {0}, {0}).breaks("intdiv.by_zero", one);
  binary("INTDIV", int32, {int32_min}, {-1}).breaks("intdiv.overflow", one);
  Example{"ABS", {vector(int32, {int32_min})}}.breaks("abs.overflow", one);
  negate(int32, {int32_min}).breaks("negate.overflow", one);
}

TEST_CASE("a failure names the lowest element, its values and how many others fail") {
  Tensor big = tensor(int32, {100, 3000});
  big.data<int32_t>()[70 * 3000 + 12] = 2147483000;
  big.data<int32_t>()[99 * 3000] = 2147483647;
  const Diagnostic failure =
      binary("ADD", big, tensor(int32, {1, 1}, {1200})).breaks("add.overflow", big.type());
  check_contains(failure.text(), "output[70,12] = 2147483000 + 1200; 1 more element fails");
}

TEST_CASE("MUL rounds when it shifts, and wraps when it does not") {
  const auto mul = [](DType type, const Numbers& a, const Numbers& b, double shift) {
    return binary("MUL", type, a, b).with(2, vector(int8, {shift}));
  };
  mul(int32, {5, -5, 7}, {1, 1, 3}, 1).gives(vector(int32, {3, -2, 11}));
  mul(int32, {65536, 65537}, {32768, 65537}, 0).gives(vector(int32, {int32_min, 131073}));
  mul(int32, {int32_min}, {int32_min}, 63).gives(vector(int32, {1}));
  mul(int32, {65536}, {65536}, 1).breaks("mul.overflow", {int32, {1}});
  mul(int32, {1}, {1}, 64).breaks("mul.shift_range", {int32, {1}});
  mul(int32, {1}, {1}, -1).breaks("mul.shift_range", {int32, {1}});
  mul(int16, {1}, {1}, 1).breaks("mul.shift_type", {int32, {1}});
}

TEST_CASE("shifts work within the width of their type") {
  binary("LOGICAL_RIGHT_SHIFT", int8, {-1}, {1}).gives(vector(int8, {127}));
  binary("LOGICAL_RIGHT_SHIFT", int16, {-1}, {15}).gives(vector(int16, {1}));
  binary("LOGICAL_LEFT_SHIFT", int8, {65}, {2}).gives(vector(int8, {4}));
  binary("ARITHMETIC_RIGHT_SHIFT", int32, {7, -7, -6, 5, int32_max, int32_min},
         {1, 1, 2, 0, 31, 31})
      .with("round", true)
      .gives(vector(int32, {4, -3, -1, 5, 1, -1}));
  for (const char* op : {"LOGICAL_LEFT_SHIFT", "LOGICAL_RIGHT_SHIFT", "ARITHMETIC_RIGHT_SHIFT"}) {
    for_each_row(op, [&](const Types& types) {
      for (const int amount : {-1, info(types[0]).bits}) {
        binary(op, types[0], {1}, {1.0 * amount}).breaks("shift.range", {types[0], {1}});
      }
    });
  }
}

TEST_CASE("NaNs, infinities and zeros") {
  for (const DType type : {fp16, bf16, fp32}) {
    for (const char* op : {"MAXIMUM", "MINIMUM"}) {
      const Example example = binary(op, type, {nan, 1, nan}, {2, nan, nan});
      example.gives(vector(type, {nan, nan, nan}));
      example.with("nan_mode", "IGNORE").gives(vector(type, {2, 1, nan}));
    }
    clamp(type, {nan, -inf}, 1, inf).gives(vector(type, {nan, 1}));
    clamp(type, {nan}, 1, 2).with("nan_mode", "IGNORE").gives(vector(type, {1}));
    clamp(type, {0}, nan, 2).breaks("clamp.nan_bound", {type, {1}});
    binary("ADD", type, {inf}, {-inf}).gives(vector(type, {nan}));
    binary("EQUAL", type, {nan, -0.0}, {nan, 0}).gives(vector(boolean, {0, 1}));
    negate(type, {0, -0.0, -inf}).gives(vector(type, {-0.0, 0, inf}));
    Example{"ABS", {vector(type, {-0.0, -0.5})}}.gives(vector(type, {0, 0.5}));

    binary("POW", type, {-1}, {2}).breaks("pow.negative_base", {type, {1}});
    binary("POW", type, {0}, {0}).breaks("pow.zero_base", {type, {1}});
    binary("POW", type, {2}, {inf}).breaks("pow.finite", {type, {1}});
    binary("POW", type, {nan}, {1}).breaks("pow.finite", {type, {1}});
  }
}

TEST_CASE("narrow floats round after each operator, and keep subnormals") {
  binary("ADD", fp16, {2048, 2048, 65504}, {1, 3, 16}).gives(vector(fp16, {2048, 2052, inf}));
  binary("ADD", bf16, {256, 256}, {1, 3}).gives(vector(bf16, {256, 260}));
  binary("MUL", fp32, {0x1p-126}, {0x1p-23}).gives(vector(fp32, {0x1p-149}));
}

TEST_CASE("NEGATE reflects int8 about its zero points, and saturates") {
  negate(int8, {10, -128, 127}, 3, -20).gives(vector(int8, {-27, 111, -128}));
  negate(int16, {-32768}).gives(vector(int16, {32767}));
  negate(int16, {1}, 0, 1).breaks("zero_point.int8_only", {int16, {1}});
}

TEST_CASE("SELECT keeps the bits of a NaN") {
  Tensor odd_nan = tensor(fp16, {1});
  odd_nan.data<uint16_t>()[0] = 0xfc01;
  Example{"SELECT", {vector(boolean, {1}), odd_nan, vector(fp16, {0})}}.gives(odd_nan);
}

TEST_CASE("TABLE looks int8 up, and interpolates int16") {
  Example{"TABLE", {vector(int8, {-128, -127, 0, 127}), tensor(int8, {256}, {10, 20, 30})}}.gives(
      vector(int8, {10, 20, 30, 10}));
  const Example wide{
      "TABLE", {vector(int16, {-32768, -32768 + 32, 32767}), tensor(int16, {513}, {100, -100})}};
  wide.gives(vector(int32, {12800, 12800 - 200 * 32, -12800 + 200 * 127}));
  wide.with(1, tensor(int16, {512})).breaks("table.length", {int32, {3}});
  wide.with(1, tensor(int16, {513}, {-1, 32767})).breaks("table.slope", {int32, {3}});
}

TEST_CASE("broadcasting reads the element that the specification's index does") {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    Shape shape(random.between(0, 5));
    for (int64_t& size : shape) size = random.between(1, 5);
    if (!shape.empty() && random.chance(3)) shape[trial % shape.size()] = random.between(100, 3000);
    std::array<Shape, 2> shapes{shape, shape};
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (random.chance()) shapes.at(random.between(0, 1))[axis] = 1;
    }
    if (element_count(shape) > 20'000) continue;

    const Tensor a = random.tensor(int32, shapes[0], -1e6, 1e6);
    const Tensor b = random.tensor(int32, shapes[1], -1e6, 1e6);
    Tensor expected = tensor(int32, shape);
    for (int64_t i = 0; i < expected.size(); ++i) {
      const Shape index = index_of(shape, i);
      const auto read = [&](const Tensor& input) {
        int64_t offset = 0;
        for (int64_t k = 0; k < input.rank(); ++k) {
          offset = offset * input.dim(k) + index[k] % input.dim(k);
        }
        return input.data<int32_t>()[offset];
      };
      expected.data<int32_t>()[i] = read(a) - read(b);
    }
    binary("SUB", a, b).gives(expected);
  }
}

}  // namespace
}  // namespace assay::testing
