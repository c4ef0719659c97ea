// Each limit here is worked out by hand from the specification's precision requirements.
#include "testing/expectations.h"
#include "verif/accuracy/oracle.h"

namespace assay::testing {
namespace {

bool passes(DType type, double value, double reference, const accuracy::Rule& rule,
            double bound = 0) {
  const Expectation expectation{rule, false, vector(fp64, {reference}), vector(fp64, {bound})};
  return judge(vector(type, {value}), expectation).is_compliant();
}

Golden golden_of(const Example& example, const TensorType& output) {
  Builder main = Builder::unchecked();
  Symbols operands;
  for (const Tensor& input : example.inputs)
    operands.push_back(operands.empty() ? main.input(input) : main.constant(input));
  main.output(main.append(example.op, operands, output, example.attributes));
  return Oracle(main.build(), {}).goldens(main.samples()).front();
}

TEST_CASE("ULP limits, at ordinary values and at the edges of a type") {
  const accuracy::Ulp half{0.5};
  CHECK(passes(fp16, 2048, 2049, half));
  CHECK(passes(fp16, 2050, 2049, half));
  CHECK_FALSE(passes(fp16, 2050, 2048.9, half));
  CHECK(passes(fp16, -2048, -2049.9, accuracy::Ulp{0.5, 1}));
  CHECK_FALSE(passes(fp16, -2050, -2048.9, accuracy::Ulp{0.5, 1}));

  CHECK(passes(fp16, inf, 65500, half));
  CHECK_FALSE(passes(fp16, inf, 65480, half));
  CHECK_FALSE(passes(fp16, 65504, 1e6, half));
  CHECK(passes(fp8e4m3, nan, 1e6, half));
  CHECK_FALSE(passes(fp32, nan, 1, half));
  CHECK_FALSE(passes(fp32, 1, nan, half));

  CHECK(passes(fp16, 0, 0x1p-15, accuracy::Exact{}));
  CHECK_FALSE(passes(fp16, 0, 0x1p-14, accuracy::Exact{}));
  CHECK_FALSE(passes(fp8e5m2, 0, 0x1p-15, accuracy::Exact{}));
}

TEST_CASE("a verdict counts the failures, and gives the worst in ULPs") {
  const Expectation expectation{accuracy::Ulp{2}, false, tensor(fp64, {2, 2}, {1024})};
  CHECK(judge(tensor(fp16, {2, 2}, {1024, 1027, 1029, 1026}), expectation).text() ==
        "by the specification's rule (ULP), 2 of 4 elements fail; the worst is [1,0] = 1029, for "
        "1024: 5 ULP off, with 2 allowed");
}

TEST_CASE("dot products: each element's limit, and the statistics of the test sets only") {
  // A bound of 2048 in fp16 makes the unit of error 1, so with ksb = 5 the limit is 10.
  const auto verdict = [](const std::vector<double>& values, int test_set) {
    return judge(tensor(fp16, {1000}, values),
                 {accuracy::DotProduct::of(5, test_set), false, tensor(fp64, {1000}),
                  tensor(fp64, {1000}, {2048})});
  };
  CHECK(verdict({10}, -1).is_compliant());
  CHECK(verdict({0, 10.5}, -1).failing == 500);
  CHECK(verdict({2.75, -2.75}, 3).is_compliant());  // The mean square may be 4 * 0.4 * 5.
  check_contains(verdict({3, -3}, 0).statistics, "vary too much");
  CHECK(verdict({0.5}, 2).is_compliant());
  check_contains(verdict({0.5}, 3).statistics, "biased");  // 500 against sqrt(10 * 8 * 1000)

  CHECK(passes(fp16, inf, 1, accuracy::DotProduct::of(5), 65400));
  CHECK_FALSE(passes(fp16, inf, 1, accuracy::DotProduct::of(5), 60000));
  CHECK_FALSE(passes(fp16, 1, nan, accuracy::DotProduct::of(5), nan));
  CHECK(passes(fp16, 500, 1, accuracy::SpecialValues{}, 1));
  CHECK_FALSE(passes(fp16, -1, 1, accuracy::SpecialValues{}, 1));
}

TEST_CASE("each function gets the limit that its page gives it") {
  // fp16 results that lie just inside and just outside.
  const auto check = [](const Example& example, const Shape& output, double inside,
                        double outside) {
    INFO(example.op);
    const Expectation expectation = golden_of(example, {fp16, output}).expectation;
    CHECK_FALSE(expectation.is_tolerance);
    CHECK(judge(tensor(fp16, output, {inside}), expectation).is_compliant());
    CHECK_FALSE(judge(tensor(fp16, output, {outside}), expectation).is_compliant());
  };
  const auto at = [](const std::string& op, double x) { return Example{op, {vector(fp16, {x})}}; };
  constexpr double ulp = 0x1p-10;
  check(at("EXP", 0), {1}, 1 + ulp, 1 + 2 * ulp);
  check(at("LOG", 1), {1}, ulp / 2, ulp / 2 + 0x1p-21);
  check(at("SIGMOID", 0), {1}, 0.5 + ulp, 0.5 + 1.5 * ulp);
  check(at("TANH", 0), {1}, ulp / 2, ulp / 2 + 0x1p-21);
  check(at("TANH", inf), {1}, 1, 1 + ulp);
  check(at("COS", 0), {1}, 1 + 0x1p-5, 1 + 0x1p-5 + ulp);
  check(at("SIN", 0x1p-7), {1}, 0x1p-7 + 0x1p-11 - 0x1p-17, 0x1p-7 + 0x1p-11 + 0x1p-17);
  check(at("ERF", 100), {1}, 1 + 5 * ulp, 1 + 6 * ulp);
  check(at("RECIPROCAL", 1), {1}, 1 + ulp, 1 + 2 * ulp);
  check(at("RSQRT", 1), {1}, 1 + 2 * ulp, 1 + 3 * ulp);
  check({"POW", {vector(fp16, {5}), vector(fp16, {0})}}, {1}, 1, 1 + ulp);
  const AttributeMap axis{{"axis", int64_t{0}}};
  check({"REDUCE_PRODUCT", {tensor(fp16, {8}, {1})}, axis}, {1}, 1 + 4 * ulp, 1 + 5 * ulp);
  // ksb is 5 and the bound 4, so the limit is 2 * 5 * 4 * 2^-11.
  check({"REDUCE_SUM", {tensor(fp16, {4}, {1})}, axis}, {1}, 4 + 20 * ulp, 4 + 24 * ulp);
}

TEST_CASE(
    "a convolution's bound takes the greatest input unless it is local, and multiplies padding") {
  const Tensor zero = vector(fp32, {0});
  const Example conv{"CONV2D",
                     {tensor(fp32, {1, 1, 2, 1}, {-1, 4}), tensor(fp32, {1, 1, 2, 1}, {2, -3}),
                      vector(fp32, {-10}), zero, zero},
                     {{"pad", Ints{0, 0, 0, 1}},
                      {"stride", Ints{1, 1}},
                      {"dilation", Ints{1, 1}},
                      {"acc_type", "FP32"}}};
  const auto expect = [](const Example& example) {
    return golden_of(example, {fp32, {1, 1, 2, 1}}).expectation;
  };
  const auto pair = [](double a, double b) { return tensor(fp64, {1, 1, 2, 1}, {a, b}); };
  check_same_bits(expect(conv).reference, pair(-24, -2));
  check_same_bits(expect(conv).bounds, pair(30, 18));
  check_same_bits(expect(conv.with("local_bound", true)).bounds, pair(24, 18));
  check_same_bits(expect(conv.with(1, tensor(fp32, {1, 1, 2, 1}, {2, inf}))).bounds,
                  pair(inf, nan));
}

TEST_CASE("INEXACT_ROUND allows either neighbour of a half") {
  const Example rescale{"RESCALE",
                        {vector(int8, {10, 9}), vector(int32, {0x1p30}), vector(int8, {32}),
                         vector(int8, {0}), vector(int8, {0})},
                        {{"scale32", true},
                         {"rounding_mode", "INEXACT_ROUND"},
                         {"per_channel", false},
                         {"input_unsigned", false},
                         {"output_unsigned", false}}};
  const Expectation expectation = golden_of(rescale, {int8, {2}}).expectation;
  check_same_bits(expectation.reference, vector(int8, {2, 2}));
  check_same_bits(expectation.bounds, vector(int8, {3, 2}));
  CHECK(judge(vector(int8, {3, 3}), expectation).failing == 1);
}

TEST_CASE("only a chain of inexact operators is judged by tolerance, against fp64") {
  Builder main;
  const Symbol x = main.op("ABS", {main.input(vector(fp16, {-2048}))});
  const Symbol sum = main.op("ADD", {x, 1});
  for (const Symbol& output : {x, sum, main.op("SUB", {sum, x})}) main.output(output);
  const std::vector<Golden> goldens = Oracle(main.build(), {}).goldens(main.samples());
  CHECK(mode_of(goldens[0].expectation.rule) == "EXACT");
  CHECK(mode_of(goldens[1].expectation.rule) == "ULP");
  CHECK_FALSE(goldens[1].expectation.is_tolerance);

  // fp16 loses the 1, so Assay's own error is 1, and the tolerance is 16.
  const Golden& chain = goldens[2];
  CHECK(chain.expectation.is_tolerance);
  check_same_bits(chain.value, vector(fp16, {0}));
  check_same_bits(chain.expectation.reference, vector(fp64, {1}));
  CHECK(judge(vector(fp16, {17}), chain.expectation).is_compliant());
  CHECK_FALSE(judge(vector(fp16, {18}), chain.expectation).is_compliant());
}

}  // namespace
}  // namespace assay::testing
