#include <algorithm>

#include "runtime/target.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

const TensorType pair{int32, {2}};

Analysis analysed(const Graph& graph) { return analyse(graph, Variables(graph), level_none); }

// output = ABS(input), in the tensors t0 and t1.
struct Absolute {
  Builder main = Builder::unchecked();
  Symbol t0 = main.input(vector(int32, {-1, 2}));
  Symbol t1 = main.append("ABS", {t0}, pair);

  Absolute() { main.output(t1); }

  Diagnostic breaks(const std::string& rule) const { return check_breaks(rule, main.build()); }
};

TEST_CASE_FIXTURE(Absolute, "operators may be stored in any order") {
  main.output(main.op("ADD", {t1, {10, 20}}));
  Graph graph = main.build();
  std::ranges::reverse(graph.blocks[0].operators);
  check_outputs(graph, main.samples(), {vector(int32, {1, 2}), vector(int32, {11, 22})});
}

TEST_CASE("faults in how a graph is put together") {
  const auto breaks = [](const std::string& rule, const std::function<void(Block&)>& damage) {
    Graph graph = Absolute().main.build();
    damage(graph.blocks[0]);
    check_breaks(rule, graph);
  };
  breaks("graph.unique_names", [](Block& b) { b.tensors.push_back(b.tensors[0]); });
  breaks("graph.declared", [](Block& b) { b.operators[0].inputs = {"absent"}; });
  breaks("graph.declared", [](Block& b) { b.inputs.emplace_back("absent"); });
  breaks("graph.declared", [](Block& b) { b.outputs.emplace_back("absent"); });
  breaks("graph.written", [](Block& b) { b.inputs.clear(); });
  breaks("graph.written", [](Block& b) { b.operators.clear(); });
  breaks("graph.written_once", [](Block& b) { b.operators.push_back(b.operators[0]); });
  breaks("graph.written_once", [](Block& b) { b.operators.push_back({"ABS", {"t1"}, {"t0"}}); });
  breaks("operator.opcode", [](Block& b) { b.operators[0].op = "MATMUL_T"; });
  breaks("operator.operand_count", [](Block& b) { b.operators[0].inputs = {"t0", "t0"}; });
  breaks("operator.operand_count", [](Block& b) { b.operators.push_back({"ABS", {"t0"}}); });
  breaks("operator.types", [](Block& b) { b.tensors[1].type.dtype = fp32; });
  breaks("tensor.type", [](Block& b) { b.tensors[0].type.dtype = DType::Unknown; });
}

TEST_CASE_FIXTURE(Absolute, "a shape is not an output") {
  main.output(main.constant(shape({1})));
  breaks("graph.interface");
}

TEST_CASE_FIXTURE(Absolute, "a constant needs its elements") {
  main.append("CONST", {}, pair);
  breaks("const.data");
}

TEST_CASE_FIXTURE(Absolute, "a cycle is reported at one of its operators, not at a reader") {
  const Symbol x = main.declare(pair);
  main.append("ABS", {x}, pair);
  main.connect("ABS", {main.append("ABS", {x}, pair)}, {x});
  CHECK(breaks("graph.acyclic").where->index > 1);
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
    Builder main = Builder::unchecked();
    main.output(main.append("IDENTITY", {main.input(type)}, type));
    return main.build();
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

TEST_CASE_FIXTURE(Absolute, "every violation is listed, and an error outranks the others") {
  main.append("MUL", {t0, t0, main.constant(vector(int8, {64}))}, pair);
  const Symbol wrong = main.append("SIN", {t0}, pair);
  main.append("ADD", {wrong, wrong}, {int32, {3}});
  const Graph graph = main.build();
  std::string rules;
  for (const Diagnostic& violation : analysed(graph).violations) {
    rules += std::string(violation.rule->id) + " ";
  }
  CHECK(rules == "mul.shift_range operator.types output.shape ");
  check_breaks("operator.types", graph);
}

TEST_CASE("a graph's version picks its rows") {
  Builder main(newest_version);
  main.output(main.op("ARGMAX", {main.input(vector(int8, {1, 2})), 0}, {{"dtype", int64}}));
  Graph graph = main.build();
  check_outputs(graph, main.samples(), {tensor(int64, {}, {1})});
  graph.version = {};
  check_breaks("tensor.type", graph);

  Builder least(newest_version);
  least.output(least.op("ARGMIN", {least.input(vector(int8, {1, 2})), 0}));
  graph = least.build();
  check_outputs(graph, least.samples(), {tensor(int32, {}, {0})});
  graph.version = {};
  check_contains(check_breaks("operator.opcode", graph).detail, "only TOSA 1.1 has ARGMIN");
}

TEST_CASE("a shape that the inputs do not determine is refused") {
  Builder main = Builder::unchecked();
  main.append("CUSTOM", {}, {int8, {dynamic}}, {{"operator_name", "a"}, {"domain_name", "b"}});
  check_breaks("limit.dynamic_shape", main.build());
}

TEST_CASE("a graph's needs are those of its rows, and a target must meet them") {
  Builder main = Builder::unchecked();
  const Symbol x = main.input(pair);
  main.append("ADD", {x, x}, pair);
  Graph graph = main.build();
  CHECK(to_string(analysed(graph).needs) == "PRO-INT or PRO-FP");
  CHECK(analysed(graph).fits_8k);

  const TensorType deep{int16, Shape(7, 1)};
  main.append("TABLE", {main.input(deep), main.input({int16, {513}})}, {int32, deep.shape});
  graph = main.build();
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
