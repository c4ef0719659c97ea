// The C++ spellings. python/tests holds the composites to NumPy.
#include <algorithm>
#include <numeric>

#include "runtime/session.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

Tensor counting(DType dtype, const Shape& shape) {
  std::vector<double> values(element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return tensor(dtype, shape, values);
}

std::string opcodes_of(const Builder& g) {
  const Graph graph = g.build();
  std::string text;
  for (const Operator& op : graph.entry().operators) text += op.op + " ";
  return text;
}

TEST_CASE("an index is written as a list") {
  Builder g;
  const Symbol x = g.input(counting(int16, {3, 7, 1, 10}));
  g.output(x[{-1, Slice{5, 0, -2}, Slice{}, Slice{1, {}, 4}}]);
  g.output(x[{Ellipsis{}, 0, NewAxis{}, 9}][1]);
  check_outputs(g.build(), g.samples(),
                {tensor(int16, {3, 1, 3}, {191, 195, 199, 171, 175, 179, 151, 155, 159}),
                 tensor(int16, {7, 1}, {79, 89, 99, 109, 119, 129, 139})});
}

TEST_CASE("nested lists are constants, which take the operator's types and rank") {
  Builder g;
  const Symbol x = g.input(vector(fp16, {1, 2}));
  g.output(g.op("ADD", {x, {{10, 20}, {30, 40.5}}}));
  g.output(g.op("MUL", {x, 3}));
  g.output(g.select({true, false}, 1, 2));
  check_outputs(
      g.build(), g.samples(),
      {tensor(fp16, {2, 2}, {11, 22, 31, 42.5}), vector(fp16, {3, 6}), vector(int32, {1, 2})});
}

TEST_CASE("a split may ask a function for its sizes") {
  Builder g;
  const Partition last_apart = [](int64_t size) { return Ints{size - 1, 1}; };
  for (const Symbol& part : g.split(g.input(counting(int8, {4})), last_apart)) g.output(part);
  check_outputs(g.build(), g.samples(), {vector(int8, {0, 1, 2}), vector(int8, {3})});
}

TEST_CASE("a mistake is reported at the call, and leaves the graph as it was") {
  Builder g;
  const Symbol x = g.input("x", "int32", {2, 3});
  g.set_location("model.cpp:7");
  const Diagnostic failure = failure_of([&] { g.op("ADD", {x, {1, 2}}); });
  CHECK(failure.rule->id == "broadcast.dimension");
  CHECK(failure.where->op == "ADD");
  CHECK(failure.where->location == "model.cpp:7");
  check_contains(failure_of([&] { g.append("ABS", {x}, x.type()); }).detail, "unchecked");
  g.output(g.op("ABS", {x}), "y");
  CHECK(opcodes_of(g) == "ABS ");
}

TEST_CASE("identical nodes merge, unless the builder is unchecked") {
  for (Builder g : {Builder(), Builder::unchecked()}) {
    const Symbol x = g.input(tensor(int32, {}, {1}));
    g.output(g.op("SUB", {g.op("ADD", {x, 1}), g.op("ADD", {x, 1})}));
    const bool is_checked = g.op("ABS", {x}) == g.op("ABS", {x});
    CHECK(opcodes_of(g) == (is_checked ? "CONST ADD SUB " : "CONST ADD CONST ADD SUB ABS ABS "));
    check_outputs(g.build(), g.samples(), {tensor(int32, {})});
  }
}

TEST_CASE("composites that change only the shape give back the input's own elements") {
  Builder g;
  const Symbol x = g.input(counting(fp32, {1, 4, 1, 1}));
  for (const Symbol& same :
       {g.reshape(x, {2, -1}), g.add_axes(x, {0, -1}), g.remove_axes(x, 0), g.swap_axes(x, 0, 1),
        g.dimshuffle(x, {3, -1, 1}), g.broadcast_to(x, {1, 1, 4, 1, 1}),
        x[{0, Ellipsis{}, NewAxis{}}], g.relayout(x, "NCHW", "CHWN4"), g.split(x, 1).front(),
        g.pad(x, Ints(8, 0), "reflect"), g.param_pack_concat({x})}) {
    g.output(same);
  }
  for (const Tensor& output : Session(g.build(), {}).run(g.samples())) {
    CHECK(output.data() == g.samples()[0].data());
  }
}

}  // namespace
}  // namespace assay::testing
