// Shape operators. A shape cannot be an output, so each test looks at the one that analysis gives.
#include "ops/tests/draft_support.h"
#include "runtime/analysis.h"
#include "runtime/session.h"

namespace assay::testing {
namespace {

using Numbers = std::vector<double>;

Graph graph_of(const Example& example, const std::vector<TensorType>& outputs) {
  Builder main = Builder::unchecked(newest_version);
  Symbols operands;
  for (const Tensor& input : example.inputs) operands.push_back(main.constant(input));
  Symbols results;
  for (const TensorType& type : outputs) results.push_back(main.declare(type));
  main.connect(example.op, operands, results, example.attributes);
  return main.build();
}

void check_gives(const Example& example, const Ints& expected) {
  INFO(example.op);
  const Graph graph = graph_of(example, {{DType::Shape, {std::ssize(expected)}}});
  check_outputs(graph, {}, {});
  const Analysis analysis = analyse(graph, Variables(graph), level_none);
  const CheckedBlock& block = analysis.blocks.front();
  CHECK(block.values[block.operators.back().outputs.front()].tensor.integers() == expected);
}

void check_fails(const Example& example, const std::string& rule, int64_t length = 1) {
  INFO(example.op);
  check_breaks(rule, graph_of(example, {{DType::Shape, {length}}}), {}, example.level);
}

Example on(const std::string& op, const Numbers& a) { return {op, {shape(a)}}; }
Example on(const std::string& op, const Numbers& a, const Numbers& b) {
  return {op, {shape(a), shape(b)}};
}

TEST_CASE("arithmetic on shapes") {
  const Numbers a{7, 8, 0};
  const Numbers b{2, 4, 3};
  check_gives(on("ADD_SHAPE", a, b), {9, 12, 3});
  check_gives(on("SUB_SHAPE", a, b), {5, 4, -3});
  check_gives(on("MUL_SHAPE", a, b), {14, 32, 0});
  check_gives(on("MAX_SHAPE", a, b), {7, 8, 3});
  check_gives(on("MIN_SHAPE", a, b), {2, 4, 0});
  check_gives(on("DIV_CEIL_SHAPE", a, b), {4, 2, 0});
  check_gives(on("DIV_FLOOR_SHAPE", a, b), {3, 2, 0});
  check_gives(on("MOD_SHAPE", a, b), {1, 0, 0});
  check_gives(on("EXP2_SHAPE", {0, 5, 62}), {1, 32, int64_t{1} << 62});
  check_gives(on("LOG2_CEIL_SHAPE", {1, 2, 8, 9}), {0, 1, 3, 4});
  check_gives(on("LOG2_FLOOR_SHAPE", {1, 2, 7, 8}), {0, 1, 2, 3});

  check_fails(on("ADD_SHAPE", {1}, {1, 2}), "operator.operand_shape");
  check_fails(on("ADD_SHAPE", {0x1p62}, {0x1p62}), "shape.overflow");
  check_fails(on("SUB_SHAPE", {0x1p62}, {-0x1p62}), "shape.overflow");
  for (const char* op : {"DIV_CEIL_SHAPE", "DIV_FLOOR_SHAPE", "MOD_SHAPE"}) {
    check_fails(on(op, {4}, {0}), "shape.division");
    check_fails(on(op, {-4}, {2}), "shape.division");
  }
  check_fails(on("EXP2_SHAPE", {-1}), "exp2_shape.range");
  check_fails(on("EXP2_SHAPE", {63}), "exp2_shape.range");
  check_fails(on("EXP2_SHAPE", {31}).at_8k(), "exp2_shape.range");
  check_fails(on("LOG2_CEIL_SHAPE", {0}), "shape.logarithm");
  check_fails(on("LOG2_FLOOR_SHAPE", {0}), "shape.logarithm");
}

TEST_CASE("joining, slicing and comparing shapes") {
  check_gives(on("CONCAT_SHAPE", {1, 2}, {3}), {1, 2, 3});
  check_fails(on("CONCAT_SHAPE", {1}, {}), "concat_shape.not_empty");
  check_fails(on("CONCAT_SHAPE", {1}, {2}), "output.shape");

  const auto slice = [](double start, double size) {
    return Example{"SLICE_SHAPE",
                   {shape({5, 6, 7}), vector(int32, {start}), vector(int32, {size})}};
  };
  check_gives(slice(1, 2), {6, 7});
  check_fails(slice(1, 2), "output.shape");
  for (const Example& outside : {slice(2, 2), slice(-1, 1), slice(0, 0)}) {
    check_fails(outside, "slice_shape.inside");
  }

  const Example same = on("ASSERT_EQUAL_SHAPE", {1, 4, 3}, {2, 4, 1});
  check_outputs(graph_of(same.with("allow_broadcast", true), {}), {}, {});
  check_breaks("assert_equal_shape.equal", graph_of(same.with("allow_broadcast", false), {}));
  check_breaks("assert_equal_shape.equal",
               graph_of(same.with("allow_broadcast", true).with(1, shape({2, 5, 3})), {}));
}

TEST_CASE("level 8K limits the length of the shapes that every such operator takes") {
  const Tensor ones = shape(Numbers(17, 1));
  for (const Declaration& op : all_operators()) {
    if (!op.name.ends_with("_SHAPE") || op.inputs.empty()) continue;
    Example example{std::string(op.name), {}, {{"allow_broadcast", false}}};
    for (const Operand& input : op.inputs) {
      example.inputs.push_back(input.type == "shape" ? ones : vector(int32, {1}));
    }
    const std::vector outputs(op.outputs.size(), TensorType{DType::Shape, {dynamic}});
    check_breaks("level.shape_length", graph_of(example, outputs), {}, level_8k);
  }
}

TEST_CASE("DIM of every type") {
  for_each_draft_row("DIM", [](const Types& t) {
    const Example dim{"DIM", {tensor(t[0], {3, 32}, {1})}, {{"axis", int64_t{1}}}};
    check_gives(dim, {32});
    check_fails(dim.with("axis", int64_t{2}), "axis.range");
  });
}

TEST_CASE("computed shapes follow the shape of each run's input") {
  Builder main = Builder::unchecked(newest_version);
  const TensorType one{DType::Shape, {1}};
  const Symbol x = main.input({int8, {dynamic, dynamic}});
  const Symbol rows = main.append("DIM", {x}, one, {{"axis", int64_t{0}}});
  const Symbol columns = main.append("DIM", {x}, one, {{"axis", int64_t{1}}});
  main.output(main.append("RESHAPE", {x, main.append("MUL_SHAPE", {rows, columns}, one)},
                          {int8, {dynamic}}));
  Session session(main.build(), {});
  for (const Shape& size : {Shape{2, 3}, Shape{5, 1}, Shape{2, 3}}) {
    check_same_bits(session.run(std::vector{tensor(int8, size, {1, 2, 3})}).front(),
                    tensor(int8, {size[0] * size[1]}, {1, 2, 3}));
  }
}

TEST_CASE("a shape that depends on an input's value is checked when the graph runs") {
  Builder main = Builder::unchecked(newest_version);
  const Symbol times = main.append(
      "SLICE_SHAPE",
      {main.constant(shape({2, 3})), main.input({int32, {1}}), main.constant(vector(int32, {1}))},
      {DType::Shape, {1}});
  main.output(main.append("TILE", {main.constant(vector(int8, {7})), times}, {int8, {3}}));
  check_outputs(main.build(), {vector(int32, {1})}, {vector(int8, {7, 7, 7})});
  check_breaks("output.shape", main.build(), {vector(int32, {0})});
  check_breaks("slice_shape.inside", main.build(), {vector(int32, {2})});
}

}  // namespace
}  // namespace assay::testing
