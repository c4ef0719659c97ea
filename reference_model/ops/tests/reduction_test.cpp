#include "testing/expectations.h"

namespace assay::testing {
namespace {

Example along(const std::string& op, const Tensor& input, int64_t axis) {
  return {op, {input}, {{"axis", axis}, {"nan_mode", "PROPAGATE"}}};
}

TEST_CASE("every row of every reduction, along either axis") {
  struct Case {
    std::string op;
    std::vector<double> input, down, across;
  };
  const std::vector<double> numbers{1, -2, 3, 4, 2, -1};
  const std::vector<Case> cases{
      {"REDUCE_ALL", {1, 1, 1, 1, 0, 1}, {1, 0, 1}, {1, 0}},
      {"REDUCE_ANY", {0, 0, 0, 0, 1, 0}, {0, 1, 0}, {0, 1}},
      {"REDUCE_MAX", numbers, {4, 2, 3}, {3, 4}},
      {"REDUCE_MIN", numbers, {1, -2, -1}, {-2, -1}},
      {"REDUCE_SUM", numbers, {5, 0, 2}, {2, 5}},
      {"REDUCE_PRODUCT", numbers, {4, -4, -3}, {-6, -8}},
  };
  for (const Case& c : cases) {
    for_each_row(c.op, [&](const Types& types) {
      const Tensor input = tensor(types[0], {2, 3}, c.input);
      along(c.op, input, 0).gives(tensor(types[0], {1, 3}, c.down));
      along(c.op, input, 1).gives(tensor(types[0], {2, 1}, c.across));
      along(c.op, input, 2).breaks("axis.range", input.type());
      along(c.op, input, -1).breaks("axis.range", input.type());
      along(c.op, input, 0).breaks("output.shape", input.type());
    });
  }
}

TEST_CASE("ARGMAX gives the first of the greatest") {
  for_each_row("ARGMAX", [](const Types& types) {
    const Tensor input = tensor(types[0], {2, 3}, {1, 3, 3, 4, -2, 3});
    along("ARGMAX", input, 0).gives(vector(types[1], {1, 0, 0}));
    along("ARGMAX", input, 1).gives(vector(types[1], {1, 0}));
    along("ARGMAX", input, 2).breaks("axis.range", {types[1], {2}});
    along("ARGMAX", input, 1).breaks("output.shape", {types[1], {2, 1}});
  });
}

TEST_CASE("searches treat NaN as their mode says, and start at infinity") {
  const Tensor input =
      tensor(fp32, {4, 3}, {1, nan, nan, nan, -inf, -inf, nan, nan, nan, -0.0, 0, -1});
  const Example argmax = along("ARGMAX", input, 1);
  argmax.gives(vector(int32, {1, 0, 0, 0}));
  argmax.with("nan_mode", "IGNORE").gives(vector(int32, {0, 1, 0, 0}));
  const Example max = along("REDUCE_MAX", input, 1);
  max.gives(tensor(fp32, {4, 1}, {nan, nan, nan, -0.0}));
  max.with("nan_mode", "IGNORE").gives(tensor(fp32, {4, 1}, {1, -inf, nan, -0.0}));
  along("REDUCE_MAX", vector(fp16, {-inf}), 0).gives(vector(fp16, {-inf}));
  along("REDUCE_MIN", vector(fp16, {inf}), 0).gives(vector(fp16, {inf}));
}

TEST_CASE("sums go in order, in the accumulator's type") {
  along("REDUCE_SUM", vector(fp32, {0x1p24, 1, 1, -0x1p24}), 0).gives(vector(fp32, {0}));
  along("REDUCE_SUM", tensor(fp16, {5120}, {1}), 0).gives(vector(fp16, {2048}));
  along("REDUCE_SUM", tensor(bf16, {5120}, {1}), 0).gives(vector(bf16, {5120}));
  along("REDUCE_SUM", vector(fp32, {-0.0}), 0).gives(vector(fp32, {0}));
  const Diagnostic failure =
      along("REDUCE_SUM", tensor(int32, {3, 2}, {0, int32_max, 0, 1, 0, -1}), 0)
          .breaks("reduce_sum.overflow", {int32, {1, 2}});
  check_contains(failure.text(), "output[0,1] = 2147483647 + 1");
}

TEST_CASE("REDUCE_SUM adds the right elements for any shape") {
  Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    const int64_t before = random.one_of({1, 7, 20});
    const int64_t length = random.between(1, 30);
    const int64_t after = random.one_of({1, 3, 256, 300});
    const Tensor input = random.tensor(int32, {before, length, after}, -1e6, 1e6);
    Tensor expected = tensor(int32, {before, 1, after});
    for (int64_t i = 0; i < input.size(); ++i) {
      expected.data<int32_t>()[i / (length * after) * after + i % after] +=
          input.data<int32_t>()[i];
    }
    along("REDUCE_SUM", input, 1).gives(expected);
  }
}

}  // namespace
}  // namespace assay::testing
