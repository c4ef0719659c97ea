// Lookups that stand for several elementwise operators give their bits and their failures.
#include "runtime/session.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

// The operators that ran as one, such as "RESCALE+ADD".
std::vector<std::string> steps_of(const Graph& graph, const std::vector<Tensor>& inputs) {
  struct Steps : Observer {
    bool wants_times() const override { return true; }
    void timed(const OperatorLabel& step, double /*seconds*/) override { all.push_back(step.op); }
    std::vector<std::string> all;
  } steps;
  Session(graph, {}, &steps).run(inputs);
  return steps.all;
}

Symbol scaled(Builder& g, const Symbol& x, int multiplier, int shift, const char* dtype) {
  return g.op("RESCALE", {x, multiplier, shift}, {{"dtype", dtype}, {"scale32", true}});
}

using Names = std::vector<std::string>;

TEST_CASE("a quantised sum is one lookup, even if it broadcasts and other work lies between") {
  Random random(1);
  Builder g;
  const Symbol a = scaled(g, g.input(random.tensor(int8, {200, 1})), 1 << 30, 11, "int32");
  const Symbol b = g.op("REVERSE", {g.input(random.tensor(int8, {200, 101}))}, {{"axis", 0}});
  g.output(scaled(g, g.op("SUB", {a, scaled(g, b, 1'500'000'001, 12, "int32")}), 1'234'567'891, 50,
                  "int8"));
  CHECK(check_paths_agree(g.build(), g.samples()));
  CHECK(steps_of(g.build(), g.samples()) == Names{"REVERSE", "RESCALE+RESCALE+SUB+RESCALE"});
}

TEST_CASE("a 16-bit activation is one lookup, which leaves out what others read") {
  for (const DType type : {fp16, bf16}) {
    Tensor codes = tensor(type, {70'000});
    for (int64_t i = 0; i < codes.size(); ++i) codes.set_integer(i, i * 7);
    Builder g;
    const Symbol x = g.op("ABS", {g.input(codes)});
    g.output(x);
    g.output(g.op("MUL", {x, g.op("ADD", {g.op("ERF", {g.op("MUL", {x, -0.75})}), 1.0})}));
    CHECK(check_paths_agree(g.build(), g.samples()));
    CHECK(steps_of(g.build(), g.samples()) == Names{"ABS", "MUL+ERF+ADD+MUL"});
  }
}

TEST_CASE("operators that some input would make fail keep their checks") {
  for (const double largest : {63, 64}) {
    Builder g;
    const Symbol x = scaled(g, g.input(tensor(int8, {1000}, {1, largest})), 1 << 30, 30, "int32");
    g.output(scaled(g, scaled(g, x, 1, 7, "int32"), 1 << 30, 30, "int8"));
    CHECK(check_paths_agree(g.build(), g.samples()) == (largest == 63));
  }
}

TEST_CASE("random chains on bytes agree with the definitions") {
  int valid = 0;
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    Builder g;
    Symbols values;
    for (int64_t i = random.between(1, 3); i > 0; --i) {
      values.push_back(g.input(random.tensor(int8, {130, random.one_of({1, 130})})));
    }
    const auto any = [&] { return values[random.between(0, std::ssize(values) - 1)]; };
    const auto wide = [&] {
      return scaled(g, any(), 1 << 30, static_cast<int>(random.between(18, 30)), "int32");
    };
    for (int64_t i = random.between(1, 5); i > 0; --i) {
      const Symbol result =
          g.op(random.one_of({"ADD", "MUL", "MAXIMUM", "SUB", "BITWISE_XOR"}), {wide(), wide()});
      const Symbol bytes =
          scaled(g, result, 1'111'111'111, static_cast<int>(random.between(29, 40)), "int8");
      values.push_back(random.chance() ? bytes
                                       : g.op("TABLE", {bytes, random.tensor(int8, {256})}));
    }
    g.output(values.back());
    if (random.chance(3)) g.output(g.op("IDENTITY", {any()}));
    valid += check_paths_agree(g.build(), g.samples()) ? 1 : 0;
  }
  CHECK(valid > 30);
}

}  // namespace
}  // namespace assay::testing
