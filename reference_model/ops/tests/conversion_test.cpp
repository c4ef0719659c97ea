// CAST, RESCALE and RESIZE.
#include "testing/expectations.h"

namespace assay::testing {
namespace {

using Numbers = std::vector<double>;

void check_cast(DType from, const Numbers& values, DType to, const Numbers& expected) {
  Example{"CAST", {vector(from, values)}}.gives(vector(to, expected));
}

TEST_CASE("every row of CAST") {
  for_each_row("CAST", [](const Types& t) {
    const Numbers values = t[0] == boolean ? Numbers{0, 1} : Numbers{0, 1, -3, 96};
    check_cast(t[0], values, t[1], t[1] == boolean ? Numbers{0, 1, 1, 1} : values);
    if (info(t[0]).is_float && !info(t[1]).is_float) {
      check_cast(t[0], {0.5, 1.5, 2.5, -2.5, -0.75}, t[1], {0, 2, 2, -2, -1});
      const double limit = std::ldexp(1, info(t[1]).bits - 1);
      check_cast(t[0], {inf, -inf}, t[1], {limit - 1, -limit});
      Example{"CAST", {vector(t[0], {nan})}}.breaks("cast.nan", {t[1], {1}});
    }
  });
}

TEST_CASE("CAST at the edges of its types") {
  check_cast(int32, {300, -129, 256}, int8, {44, 127, 0});
  check_cast(int32, {256}, boolean, {1});
  check_cast(fp32, {0x1p31, 0x1p31 - 128, -0x1p32}, int32, {int32_max, 0x1p31 - 128, int32_min});
  check_cast(fp32, {65519, 65520, nan}, fp16, {65504, inf, nan});
  check_cast(fp32, {464, 465, -inf}, fp8e4m3, {448, nan, nan});
  check_cast(fp32, {61440, 61439}, fp8e5m2, {inf, 57344});
  check_cast(int32, {0x1p24 + 1}, fp32, {0x1p24});
  // Rounding to fp32 first would land on a tie, and go down.
  check_cast(int32, {0x1p30 + 0x1p22 + 1}, bf16, {0x1p30 + 0x1p23});
  Example{"CAST", {vector(int8, {1})}, {{"input_unsigned", true}}}.breaks("cast.input_unsigned",
                                                                          {int16, {1}});
}

Example rescale(DType from, const Numbers& values, DType to, const Numbers& multiplier,
                const Numbers& shift, bool scale32 = true) {
  return {"RESCALE",
          {vector(from, values), vector(scale32 ? int32 : int16, multiplier), vector(int8, shift),
           vector(from, {0}), vector(to, {0})},
          {{"scale32", scale32},
           {"rounding_mode", "SINGLE_ROUND"},
           {"per_channel", multiplier.size() > 1},
           {"input_unsigned", false},
           {"output_unsigned", false}}};
}

TEST_CASE("every row of RESCALE, with either width of multiplier") {
  for_each_row("RESCALE", [](const Types& t) {
    const Numbers values{10, -10, 5, -6};
    const Tensor quarters = vector(t[1], {3, -2, 1, -1});
    rescale(t[0], values, t[1], {0x1p14}, {16}, false).gives(quarters);
    rescale(t[0], values, t[1], {1}, {2}, false).gives(quarters);
    if (t[0] == int48) return;
    rescale(t[0], values, t[1], {0x1p30}, {32}).gives(quarters);
    rescale(t[0], values, t[1], {0x1p30}, {32})
        .with("rounding_mode", "INEXACT_ROUND")
        .gives(quarters);
    rescale(t[0], values, t[1], {0x1p30, 0, 3, 0x1p30}, {30, 9, 4, 28})
        .gives(vector(t[1], {10, 0, 1, -24}));
  });
}

TEST_CASE("DOUBLE_ROUND moves halves and quarters away from zero, for shifts above 31") {
  const auto rounded_twice = [](double shift) {
    return rescale(int32, {10, -10, 5, -5, -6}, int32, {0x1p30}, {shift})
        .with("rounding_mode", "DOUBLE_ROUND");
  };
  rounded_twice(32).gives(vector(int32, {3, -3, 2, -1, -2}));
  rounded_twice(31).gives(vector(int32, {5, -5, 3, -2, -3}));
}

TEST_CASE("RESCALE's zero points, signs and saturation") {
  const auto unity = [](DType from, const Numbers& values, DType to) {
    return rescale(from, values, to, {0x1p30}, {30});
  };
  unity(int32, {200, -200}, int8).gives(vector(int8, {127, -128}));
  unity(int8, {5}, int8)
      .with(3, vector(int8, {-3}))
      .with(4, vector(int8, {100}))
      .gives(vector(int8, {108}));
  // 255 and 0, less a zero point of 128.
  unity(int8, {-1, 0}, int16)
      .with("input_unsigned", true)
      .with(3, vector(int8, {-128}))
      .gives(vector(int16, {127, -128}));
  // 0, 200 and 255.
  unity(int16, {-5, 200, 300}, int8)
      .with("output_unsigned", true)
      .gives(vector(int8, {0, -56, -1}));
  unity(int16, {-1}, int16)
      .with("input_unsigned", true)
      .with(3, vector(int16, {-32768}))
      .gives(vector(int16, {32767}));
  rescale(int32, {int32_min, int32_max}, int32, {int32_max}, {62}).gives(vector(int32, {-1, 1}));
  rescale(int48, {0x1p47 - 1}, int32, {32767}, {31}, false).gives(vector(int32, {32767 * 65536.0}));
}

TEST_CASE("RESCALE's rules") {
  const TensorType out{int16, {1}};
  const Example good = rescale(int16, {1}, int16, {1}, {8});
  good.with(3, vector(int16, {-32768})).breaks("rescale.zero_point", out);
  good.with("output_unsigned", true).with(4, vector(int16, {1})).breaks("rescale.zero_point", out);
  good.with("input_unsigned", true)
      .with("output_unsigned", true)
      .breaks("rescale.both_unsigned", out);
  good.with("scale32", false).breaks("rescale.multiplier_type", out);
  good.with("per_channel", true).with(0, tensor(int16, {})).breaks("rescale.channels", {int16, {}});
  rescale(int16, {1}, int16, {1, 1}, {8, 8}).breaks("rescale.channels", out);
  rescale(int48, {1}, int16, {1}, {8}).breaks("rescale.scale32_int48", out);
  rescale(int32, {1}, int16, {1}, {8})
      .with("output_unsigned", true)
      .breaks("rescale.unsigned_width", out);
  rescale(int16, {1}, int16, {1}, {8}, false)
      .with("rounding_mode", "DOUBLE_ROUND")
      .breaks("rescale.double_round", out);
  good.with(1, vector(int32, {-1})).breaks("rescale.multiplier_sign", out);
  for (const double shift : {1, 63})
    good.with(2, vector(int8, {shift})).breaks("rescale.shift_range", out);

  good.with(0, vector(int16, {127, -128})).gives(vector(int16, {0, 0}));
  for (const double value : {128, -129})
    good.with(0, vector(int16, {value})).breaks("rescale.value_range", out);
  rescale(int48, {0x1p33}, int16, {1}, {2}, false).breaks("rescale.overflow", out);
  rescale(int32, {int32_max}, int8, {4}, {2}, false)
      .with(4, vector(int8, {1}))
      .breaks("rescale.overflow", {int8, {1}});
}

Example resize(const Tensor& input, const std::string& mode, const Numbers& x) {
  return {"RESIZE",
          {input, shape({1, 1, x[0], x[1]}), shape({0, x[2]}), shape({0, x[3]})},
          {{"mode", mode}}};
}

TEST_CASE("every row of RESIZE, doubling a width about half-pixel centres") {
  for_each_row("RESIZE", [](const Types& t) {
    const Tensor input = tensor(t[1], {1, 1, 2, 1}, {4, 12});
    const Numbers doubling{4, 2, -1, 1};
    const Shape out{1, 1, 4, 1};
    const bool is_float = info(t[1]).is_float;
    if (t[1] == t[2]) resize(input, "NEAREST", doubling).gives(tensor(t[2], out, {4, 4, 12, 12}));
    if (is_float)
      return resize(input, "BILINEAR", doubling).gives(tensor(t[2], out, {4, 6, 10, 12}));
    if (t[1] != t[2])
      resize(input, "BILINEAR", doubling).gives(tensor(t[2], out, {16, 24, 40, 48}));
    resize(input, t[1] == t[2] ? "BILINEAR" : "NEAREST", doubling)
        .breaks("resize.mode_types", {t[2], out});
  });
  const Example square{
      "RESIZE",
      {tensor(int8, {1, 2, 2, 1}, {1, 2, 3, 5}), shape({2, 1, 2, 1}), shape({0, 0}), shape({0, 0})},
      {{"mode", "BILINEAR"}}};
  square.gives(tensor(int32, {1, 3, 3, 1}, {4, 6, 8, 8, 11, 14, 12, 16, 20}));
  square.with("mode", "NEAREST").gives(tensor(int8, {1, 3, 3, 1}, {1, 2, 2, 3, 5, 5, 3, 5, 5}));
}

TEST_CASE("RESIZE's rules") {
  const auto breaks = [](const std::string& rule, const Numbers& x, int64_t width = 2) {
    resize(tensor(int8, {1, 1, 2, 1}), "NEAREST", x).at_8k().breaks(rule, {int8, {1, 1, width, 1}});
  };
  breaks("resize.scale_sign", {1, 0, 0, 0});
  breaks("resize.scale_numerator", {2049, 2049, 0, 0});
  breaks("resize.scale_denominator", {1, 16, 0, 0});
  breaks("resize.offset", {1, 1, -2, 0});
  breaks("resize.offset", {1, 1, 16, 0});
  breaks("resize.border", {1, 1, 0, 1});
  breaks("resize.border", {1, 1, 0, -17});
  breaks("resize.whole_steps", {3, 2, 0, 0});
  breaks("output.shape", {1, 1, 0, 0}, 3);
  breaks("level.scale", {257, 1, 0, 0}, 258);
  const Tensor wide = tensor(int8, {1, 1, 16384, 1});
  resize(wide, "NEAREST", {1, 1, 0, 0}).breaks("resize.image_size", wide.type());
}

}  // namespace
}  // namespace assay::testing
