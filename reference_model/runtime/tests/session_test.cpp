#include "runtime/session.h"

#include <cfenv>
#include <map>

#include "runtime/arena.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

const TensorType one{int32, {1}};

struct Log final : Observer {
  std::string wanted;
  std::string text;

  bool wants(const std::string& tensor) const override { return tensor == wanted; }
  void computed(const OperatorLabel& by, const std::string&, const Tensor& value) override {
    text += by.op + " gave " + describe(value) + "; ";
  }
  bool wants_times() const override { return true; }
  void timed(const OperatorLabel& step, double) override { text += step.op + "; "; }
};

TEST_CASE("operators fuse, unless something wants the tensor between them") {
  Builder main;
  const Shape shape{1, 1, 1};
  const Symbol x = main.input(tensor(int8, shape, {20}));
  const Symbol product = main.op("MATMUL", {x, x});
  const Symbol scaled = main.op("RESCALE", {product, 1 << 30, 32}, {{"dtype", int8}});
  main.output(main.op("CLAMP", {scaled, 0, 6}));
  const auto log_of = [&](const std::string& wanted, bool plain = false) {
    Log log;
    log.wanted = wanted;
    check_same_bits(Session(main.build(), {.plain = plain}, &log).run(main.samples())[0],
                    tensor(int8, shape, {6}));
    return log.text;
  };
  CHECK(log_of("") == "MATMUL+RESCALE+CLAMP; ");
  CHECK(log_of("", true) == "MATMUL; RESCALE; CLAMP; ");
  CHECK(log_of(product.name()) == "MATMUL gave int32[1,1,1] 400; MATMUL; RESCALE+CLAMP; ");
  CHECK(log_of(scaled.name()) == "RESCALE gave int8[1,1,1] 100; MATMUL+RESCALE; CLAMP; ");
  main.output(product);
  CHECK(log_of("") == "MATMUL; RESCALE+CLAMP; ");
}

TEST_CASE("the first failure is reported, though a later one is constant and its result unused") {
  Builder main = Builder::unchecked();
  main.append("ABS", {main.input(one)}, one);
  const Symbol zero = main.constant(vector(int32, {0}));
  main.append("INTDIV", {zero, zero}, one);
  check_breaks("abs.overflow", main.build(), {vector(int32, {int32_min})});
  check_breaks("intdiv.by_zero", main.build(), {vector(int32, {1})});
}

TEST_CASE("a constant without data may be fed as an input") {
  Builder main = Builder::unchecked();
  const Symbol shift = main.input({int8, {1}});
  main.connect("CONST", {}, {shift});
  const Symbol x = main.constant(vector(int32, {6}));
  main.output(main.append("MUL", {x, x, shift}, one));
  check_outputs(main.build(), {vector(int8, {2})}, {vector(int32, {9})});
  check_breaks("mul.shift_range", main.build(), {vector(int8, {64})});
}

TEST_CASE("dynamic dimensions follow the inputs, and earlier outputs stay intact") {
  Builder main = Builder::unchecked();
  const Symbol x = main.input({int32, {dynamic, 2}});
  const Symbol sum = main.append("ADD", {x, x}, {.dtype = int32, .unranked = true});
  main.output(main.append("RESHAPE", {sum, main.constant(shape({-1}))}, {int32, {dynamic}}));
  Session session(main.build(), {});
  std::vector<Tensor> outputs(40);
  for (int i = 0; i < 40; ++i)
    outputs[i] = session.run({{tensor(int32, {1 + i / 2, 2}, {1.0 * i})}})[0];
  for (int i = 0; i < 40; ++i)
    check_same_bits(outputs[i], tensor(int32, {2 + i / 2 * 2}, {2.0 * i}));

  check_contains(failure_of([&] {
                   session.run({{tensor(int32, {2, 3})}});
                 }).text(),
                 "input \"t0\" must be int32[?,2], but is int32[2,3]");
  check_contains(failure_of([&] { session.run({}); }).text(), "takes 1 inputs");
}

TEST_CASE("a chain needs the memory of two links, and a huge tensor is refused") {
  Builder main = Builder::unchecked();
  const Tensor block = tensor(int32, {1024}, {-1});
  Symbol link = main.input(block);
  for (int i = 0; i < 100; ++i) link = main.append("ABS", {link}, block.type());
  main.output(link);
  check_same_bits(Session(main.build(), {.max_memory = 3 * 4096L}).run(main.samples())[0],
                  tensor(int32, {1024}, {1}));
  CHECK(failure_of([&] { Session(main.build(), {.max_memory = 8192}); }).rule->id ==
        "limit.memory");

  Example{"TILE", {tensor(int8, {1, 1}), shape({0x1p30, 0x1p30})}}.breaks(
      "limit.memory", {int8, {1 << 30, 1 << 30}});
}

TEST_CASE("sharing buffers never changes a value") {
  Random random(7);
  for (int trial = 0; trial < 100; ++trial) {
    // Each tensor is one value repeated, so the expected results are sums of scalars.
    Builder main = Builder::unchecked();
    const Shape size{random.between(1, 40)};
    std::vector<std::pair<Symbol, double>> made{{main.input(tensor(int32, size, {1})), 1},
                                                {main.constant(tensor(int32, size, {3})), 3}};
    std::vector<Tensor> expected;
    for (int i = 0; i < 25; ++i) {
      const auto [a, x] = made[random.between(0, std::ssize(made) - 1)];
      const auto [b, y] = made[random.between(0, std::ssize(made) - 1)];
      if (random.chance(3)) {
        made.emplace_back(main.append("IDENTITY", {a}, {int32, size}), x);
      } else {
        made.emplace_back(main.append("SUB", {a, b}, {int32, size}), x - y);
      }
      if (!random.chance(5)) continue;
      main.output(made.back().first);
      expected.push_back(tensor(int32, size, {made.back().second}));
    }
    check_outputs(main.build(), main.samples(), expected);
  }
}

TEST_CASE("an arena never overlaps live tensors, and joins the gaps that they leave") {
  Random random(8);
  ArenaLayout layout;
  std::map<int64_t, int64_t> live;
  for (int step = 0; step < 2000; ++step) {
    if (live.size() > 10 || (!live.empty() && random.chance())) {
      const auto victim = std::next(live.begin(), random.between(0, std::ssize(live) - 1));
      layout.release(victim->first, victim->second);
      live.erase(victim);
      continue;
    }
    const int64_t bytes = random.between(1, 5000);
    REQUIRE(live.emplace(layout.place(bytes), bytes).second);
    int64_t end = 0;
    for (const auto& [offset, size] : live) {
      REQUIRE((offset >= end && offset % 64 == 0));
      end = offset + size;
    }
    REQUIRE(end <= layout.size());
  }
  for (const auto& [offset, size] : live) layout.release(offset, size);
  CHECK(layout.place(layout.size()) == 0);
}

TEST_CASE("the caller's rounding mode changes nothing, and is kept") {
  const Example add{"ADD", {vector(fp32, {1}), vector(fp32, {0x1p-30})}};
  const Tensor expected = vector(fp32, {1});
  std::fesetround(FE_UPWARD);
  add.gives(expected);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
}

}  // namespace
}  // namespace assay::testing
