// The draft's 64-bit integers, at values that neither an int32 nor a double holds.
#include "ops/tests/draft_support.h"

namespace assay::testing {
namespace {

constexpr int64_t most = INT64_MAX;
constexpr int64_t least = INT64_MIN;

Tensor wide(const Ints& values) {
  Tensor result = Tensor::uninitialised({int64, {std::ssize(values)}});
  std::ranges::copy(values, result.data<int64_t>());
  return result;
}

Example of(const std::string& op, const Ints& a, const Ints& b) { return {op, {wide(a), wide(b)}}; }

TEST_CASE("int64 arithmetic keeps every bit, and reports what overflows") {
  const TensorType one{int64, {1}};
  of("ADD", {most - 1, least}, {1, most}).gives(wide({most, -1}));
  of("ADD", {most}, {1}).breaks("add.overflow_int64", one);
  of("SUB", {least + 1, most}, {1, most - 2}).gives(wide({least, 2}));
  of("SUB", {-2}, {most}).breaks("sub.overflow_int64", one);
  Example{"MUL", {wide({3'000'000'007, most}), wide({3'000'000'001, 2}), vector(int8, {0})}}.gives(
      wide({9'000'000'024'000'000'007, -2}));
  of("INTDIV", {most, -most, least}, {2, 2, least})
      .gives(wide({(1LL << 62) - 1, 1 - (1LL << 62), 1}));
  of("INTDIV", {least}, {-1}).breaks("intdiv.overflow_int64", one);
  of("INTDIV", {1}, {0}).breaks("intdiv.by_zero", one);
  of("MAXIMUM", {most, least}, {most - 1, least + 1}).gives(wide({most, least + 1}));
  of("MINIMUM", {most, least}, {most - 1, least + 1}).gives(wide({most - 1, least}));
  Example{"ABS", {wide({-most, 5})}}.gives(wide({most, 5}));
  Example{"ABS", {wide({least})}}.breaks("abs.overflow_int64", one);
  const Example negate{"NEGATE", {wide({most, -5}), wide({0}), wide({0})}};
  negate.gives(wide({-most, 5}));
  negate.with(0, wide({least})).breaks("negate.overflow_int64", one);
}

TEST_CASE("int64 bits, shifts and comparisons") {
  constexpr int64_t high = int64_t{6} << 40;
  constexpr int64_t low = int64_t{3} << 40;
  of("BITWISE_AND", {high}, {low}).gives(wide({int64_t{2} << 40}));
  of("BITWISE_OR", {high}, {low}).gives(wide({int64_t{7} << 40}));
  of("BITWISE_XOR", {high}, {low}).gives(wide({int64_t{5} << 40}));
  Example{"BITWISE_NOT", {wide({most, 0})}}.gives(wide({least, -1}));
  Example{"CLZ", {wide({0, 1, low, -1})}}.gives(wide({64, 63, 22, 0}));
  of("LOGICAL_LEFT_SHIFT", {3, 1}, {40, 63}).gives(wide({low, least}));
  of("LOGICAL_RIGHT_SHIFT", {-1, least}, {1, 63}).gives(wide({most, 1}));
  const Example shift = of("ARITHMETIC_RIGHT_SHIFT", {least, most, low}, {63, 62, 41});
  shift.with("round", false).gives(wide({-1, 1, 1}));
  shift.with("round", true).gives(wide({-1, 2, 2}));
  of("LOGICAL_LEFT_SHIFT", {1}, {64}).breaks("shift.range", {int64, {1}});

  const Ints a{most, most, most - 1};
  const Ints b{most - 1, most, most};
  of("EQUAL", a, b).gives(vector(boolean, {0, 1, 0}));
  of("GREATER", a, b).gives(vector(boolean, {1, 0, 0}));
  of("GREATER_EQUAL", a, b).gives(vector(boolean, {1, 1, 0}));
  Example{"SELECT", {vector(boolean, {0, 1, 1}), wide(a), wide(b)}}.gives(
      wide({most - 1, most, most - 1}));
}

TEST_CASE("int64 reductions") {
  const auto along = [](const std::string& op, const Ints& values) {
    return Example{op, {wide(values)}, {{"axis", int64_t{0}}}};
  };
  along("REDUCE_MAX", {most - 1, most, least}).gives(wide({most}));
  along("REDUCE_MIN", {least + 1, most, least}).gives(wide({least}));
  along("REDUCE_SUM", {most, -3, 2}).gives(wide({most - 1}));
  along("REDUCE_SUM", {most, 2, -3}).breaks("reduce_sum.overflow_int64", {int64, {1}});
  along("ARGMAX", {most - 1, most, most}).gives(tensor(int64, {}, {1}));
  along("ARGMIN", {least + 1, least, least}).gives(tensor(int64, {}, {1}));
}

TEST_CASE("ARGMAX and ARGMIN in every row of the draft") {
  for (const std::string op : {"ARGMAX", "ARGMIN"}) {
    for_each_draft_row(op, [&](const Types& t) {
      const Example search{op,
                           {tensor(t[0], {2, 3}, {1, 3, 3, 4, -2, -2})},
                           {{"axis", int64_t{1}}, {"nan_mode", "PROPAGATE"}}};
      search.gives(vector(t[1], op == "ARGMAX" ? std::vector{1., 0.} : std::vector{0., 1.}));
      search.breaks("output.shape", {t[1], {3}});
      search.with("axis", int64_t{2}).breaks("axis.range", {t[1], {2}});
    });
  }
  const Example least_float{"ARGMIN",
                            {tensor(fp32, {3, 3}, {1, nan, 0, nan, inf, inf, nan, nan, nan})},
                            {{"axis", int64_t{1}}}};
  least_float.with("nan_mode", "PROPAGATE").gives(vector(int32, {1, 0, 0}));
  least_float.with("nan_mode", "IGNORE").gives(vector(int32, {2, 1, 0}));
}

TEST_CASE("the draft's casts between plain types, and unsigned inputs") {
  const auto cast = [](const Tensor& input) { return Example{"CAST", {input}}; };
  cast(vector(int32, {-1, int32_max})).gives(wide({-1, INT32_MAX}));
  cast(wide({most, int64_t{1} << 32, least + 7})).gives(vector(int32, {-1, 0, 7}));
  cast(wide({0, int64_t{1} << 32})).gives(vector(boolean, {0, 1}));
  cast(vector(boolean, {0, 1})).gives(wide({0, 1}));
  cast(vector(boolean, {0, 1})).gives(vector(fp32, {0, 1}));
  cast(vector(fp32, {-0.0, 0.25, nan})).gives(vector(boolean, {0, 1, 1}));

  const auto as_unsigned = [&](const Tensor& input) {
    return cast(input).with("input_unsigned", true).in_draft();
  };
  as_unsigned(vector(int8, {-1, 127, -128})).gives(vector(int16, {255, 127, 128}));
  as_unsigned(vector(int8, {-1, 5})).gives(vector(bf16, {255, 5}));
  as_unsigned(vector(int16, {-1, 257})).gives(vector(int8, {-1, 1}));
  as_unsigned(vector(int16, {-1, -32768})).gives(vector(fp16, {inf, 32768}));
  as_unsigned(vector(int32, {-1, int32_min})).gives(wide({UINT32_MAX, int64_t{1} << 31}));
  as_unsigned(vector(int32, {-1, int32_min + 129})).gives(vector(fp32, {0x1p32, 0x1p31 + 256}));
  as_unsigned(wide({-1})).gives(vector(int32, {-1}));
  as_unsigned(vector(fp32, {1})).breaks("cast.input_unsigned", {int8, {1}});
}

}  // namespace
}  // namespace assay::testing
