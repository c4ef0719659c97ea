#include <algorithm>

#include "runtime/target.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

const TensorType pair{int32, {2}};

Analysis analysed(const Graph& graph) { return analyse(graph, Variables(graph), level_none); }

// output = ABS(input), in the tensors t0 and t1.
TestBlock absolute() {
  TestBlock main;
  main.output(main.apply("ABS", {main.input(vector(int32, {-1, 2}))}, pair));
  return main;
}

TEST_CASE("operators may be stored in any order") {
  TestBlock main = absolute();
  main.output(main.apply("ADD", {"t1", main.constant(vector(int32, {10, 20}))}, pair));
  std::ranges::reverse(main.block.operators);
  check_outputs(main.graph(), main.values, {vector(int32, {1, 2}), vector(int32, {11, 22})});
}

TEST_CASE("faults in how a graph is put together") {
  const auto breaks = [](const std::string& rule, const std::function<void(TestBlock&)>& damage) {
    TestBlock main = absolute();
    damage(main);
    return check_breaks(rule, main.graph());
  };
  breaks("graph.unique_names", [](auto& b) { b.block.tensors.push_back(b.block.tensors[0]); });
  breaks("graph.declared", [](auto& b) { b.block.operators[0].inputs = {"absent"}; });
  breaks("graph.declared", [](auto& b) { b.block.inputs.push_back("absent"); });
  breaks("graph.declared", [](auto& b) { b.output("absent"); });
  breaks("graph.written", [](auto& b) { b.block.inputs.clear(); });
  breaks("graph.written", [](auto& b) { b.output(b.declare(pair)); });
  breaks("graph.written_once", [](auto& b) { b.add("ABS", {"t0"}, {"t1"}); });
  breaks("graph.written_once", [](auto& b) { b.add("ABS", {"t1"}, {"t0"}); });
  breaks("graph.interface", [](auto& b) { b.output(b.constant(shape({1}))); });
  breaks("operator.opcode", [](auto& b) { b.block.operators[0].op = "MATMUL_T"; });
  breaks("operator.operand_count", [](auto& b) { b.block.operators[0].inputs = {"t0", "t0"}; });
  breaks("operator.operand_count", [](auto& b) { b.add("ABS", {"t0"}, {}); });
  breaks("operator.types", [](auto& b) { b.block.tensors[1].type.dtype = fp32; });
  breaks("tensor.type", [](auto& b) { b.block.tensors[0].type.dtype = DType::Unknown; });
  breaks("const.data", [](auto& b) { b.apply("CONST", {}, pair); });

  // The reader of the cycle's result is stored first, but is not part of it.
  const Diagnostic cycle = breaks("graph.acyclic", [](TestBlock& b) {
    const std::string x = b.declare(pair);
    b.block.operators[0].inputs = {x};
    b.add("ABS", {b.apply("ABS", {x}, pair)}, {x});
  });
  CHECK(cycle.where->index != 0);
}

TEST_CASE("attributes and ranks are checked against the declaration") {
  const Example reduce{"REDUCE_MAX", {vector(fp32, {1})}, {{"axis", int64_t{0}}}};
  const TensorType one{fp32, {1}};
  check_contains(reduce.breaks("operator.attribute", one).detail, "nan_mode");
  reduce.with("nan_mode", "UNKNOWN").breaks("operator.attribute", one);
  reduce.with("nan_mode", "IGNORE").with("axis", "zero").breaks("operator.attribute", one);
  reduce.with(0, vector(int8, {1})).gives(vector(int8, {1}));
  reduce.with(0, tensor(fp32, {})).breaks("operator.operand_rank", one);
  Example{"RFFT2D", {vector(fp32, {1})}}.breaks("operator.operand_rank", {fp32, {1, 1, 1}});
}

TEST_CASE("sizes, and the limits of the levels") {
  const auto passing_on = [](const TensorType& type) {
    TestBlock main;
    main.output(main.apply("IDENTITY", {main.input(type)}, type));
    return main.graph();
  };
  check_breaks("tensor.dimension", passing_on({int8, {2, 0}}));
  check_breaks("tensor.size", passing_on({int8, {1 << 21, 1 << 21, 1 << 21}}));
  check_breaks("limit.dimension", passing_on({int8, {1LL << 31}}));
  check_breaks("level.tensor_size", passing_on({int32, {1 << 29}}), {}, level_8k);
  check_breaks("level.rank", passing_on({int8, Shape(7, 1)}), {}, level_8k);
  check_breaks("level.rank", passing_on({int8, Shape(33, 1)}));
  const Tensor deep = tensor(int8, Shape(32, 1), {5});
  Example{"TILE", {deep, shape(std::vector<double>(32, 1))}}.gives(deep);

  const auto joining = [](size_t count) {
    return Example{"CONCAT", std::vector(count, vector(int8, {1})), {{"axis", int64_t{0}}}};
  };
  joining(64).at_8k().gives(tensor(int8, {64}, {1}));
  joining(65).at_8k().breaks("level.tensor_list", {int8, {65}});
  joining(257).breaks("level.tensor_list", {int8, {257}});
}

TEST_CASE("every violation is listed, and an error outranks what is unpredictable") {
  TestBlock main = absolute();
  main.apply("MUL", {"t0", "t0", main.constant(vector(int8, {64}))}, pair);
  const std::string wrong = main.apply("SIN", {"t0"}, pair);
  main.apply("ADD", {wrong, wrong}, {int32, {3}});
  const Graph graph = main.graph();
  std::string rules;
  for (const Diagnostic& violation : analysed(graph).violations) {
    rules += std::string(violation.rule->id) + " ";
  }
  CHECK(rules == "mul.shift_range operator.types output.shape ");
  check_breaks("operator.types", graph);
}

TEST_CASE("a graph's version picks its rows") {
  TestBlock main;
  main.output(main.apply("ARGMAX", {main.input(vector(int8, {1, 2}))}, {int64, {}},
                         {{"axis", int64_t{0}}}));
  check_outputs(main.graph({}, 1), main.values, {tensor(int64, {}, {1})});
  check_breaks("tensor.type", main.graph());
  main.block.operators[0].op = "ARGMIN";
  main.block.tensors.back().type.dtype = int32;
  check_outputs(main.graph({}, 1), main.values, {tensor(int32, {}, {0})});
  check_contains(check_breaks("operator.opcode", main.graph()).detail, "only TOSA 1.1 has ARGMIN");
}

TEST_CASE("a shape that the inputs do not determine is refused") {
  TestBlock main;
  main.apply("CUSTOM", {}, {int8, {dynamic}}, {{"operator_name", "a"}, {"domain_name", "b"}});
  check_breaks("limit.dynamic_shape", main.graph());
}

TEST_CASE("a graph's needs are those of its rows, and a target must meet them") {
  TestBlock main;
  main.apply("ADD", {main.input(pair), "t0"}, pair);
  Graph graph = main.graph();
  CHECK(to_string(analysed(graph).needs) == "PRO-INT or PRO-FP");
  CHECK(analysed(graph).fits_8k);

  const TensorType deep{int16, Shape(7, 1)};
  main.apply("TABLE", {main.input(deep), main.input({int16, {513}})}, {int32, deep.shape});
  graph = main.graph();
  const Analysis analysis = analysed(graph);
  CHECK(to_string(analysis.needs) == "PRO-INT and EXT-INT16 and EXT-DYNAMIC");
  CHECK_FALSE(analysis.fits_8k);

  CHECK(beyond_target(analysis, Target::parse("TOSA-1.0+INT+int16+dynamic")).empty());
  const std::vector<Diagnostic> lacking =
      beyond_target(analysis, Target::parse("tosa-1.0.2+FP+dynamic"));
  REQUIRE(lacking.size() == 1);
  CHECK(lacking[0].where->op == "TABLE");
  CHECK(lacking[0].detail == "it lacks PRO-INT and EXT-INT16");
  coverage().record(lacking[0]);

  CHECK(Target::parse("TOSA-1.1+INT+8K").level.name == "8k");
  for (const char* text : {"TOSA-0.80+BI", "TOSA-1.0", "TOSA-1.0+INT+int3", "TOSA-1.01+INT"}) {
    CHECK(failure_of([&] { Target::parse(text); }).status == Status::Unusable);
  }
}

}  // namespace
}  // namespace assay::testing
