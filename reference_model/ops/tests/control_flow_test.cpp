// COND_IF, WHILE_LOOP and variables.
#include "runtime/session.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

const TensorType number{int32, {1}};
const TensorType truth{boolean, {1}};

Tensor integer(double value) { return vector(int32, {value}); }

// op(x, operand), for an int32 x.
TestBlock function(const std::string& name, const std::string& op, double operand) {
  TestBlock block(name);
  block.output(block.apply(op, {block.input(number), block.constant(integer(operand))},
                           op == "GREATER" ? truth : number));
  return block;
}

TestBlock branching(const std::string& name, const std::string& then, const std::string& otherwise,
                    const TensorType& condition = truth, const TensorType& result = number) {
  TestBlock block(name);
  block.output(block.apply(
      "COND_IF", {block.constant(tensor(boolean, condition.shape, {1})), block.input(number)},
      result, {{"then_graph", then}, {"else_graph", otherwise}}));
  return block;
}

TestBlock looping(const TensorType& result = number) {
  TestBlock main;
  main.output(main.apply("WHILE_LOOP", {main.input(number)}, result,
                         {{"cond_graph", "cond"}, {"body_graph", "body"}}));
  return main;
}

TEST_CASE("COND_IF runs one branch, and faults in the other are harmless") {
  TestBlock main;
  main.output(main.apply("COND_IF", {main.input(truth), main.input(number)}, number,
                         {{"then_graph", "then"}, {"else_graph", "else"}}));
  TestBlock bad_shift("else");
  const std::string x = bad_shift.input(number);
  bad_shift.output(bad_shift.apply("MUL", {x, x, bad_shift.constant(vector(int8, {64}))}, number));
  const Tensor yes = vector(boolean, {1});
  const Tensor no = vector(boolean, {0});

  for (const auto& [faulty, rule] : {std::pair{function("else", "INTDIV", 0), "intdiv.by_zero"},
                                     std::pair{bad_shift, "mul.shift_range"}}) {
    const Graph graph = main.graph({function("then", "ADD", 10), faulty});
    check_outputs(graph, {yes, integer(5)}, {integer(15)});
    CHECK(check_breaks(rule, graph, {no, integer(5)}).where->block == "else");
  }
  check_outputs(main.graph({function("then", "ADD", 10), function("else", "SUB", 1)}),
                {no, integer(5)}, {integer(4)});
}

TEST_CASE("WHILE_LOOP runs every round, and an endless one has no result") {
  const Graph countdown =
      looping().graph({function("cond", "GREATER", 3), function("body", "SUB", 1)});
  check_outputs(countdown, {integer(12'000)}, {integer(3)});
  check_outputs(countdown, {integer(-7)}, {integer(-7)});
  const Graph endless =
      looping().graph({function("cond", "GREATER", 3), function("body", "SUB", 0)});
  CHECK(check_breaks("limit.iterations", endless, {integer(4)}).status == Status::Unsupported);

  Session exact(countdown, {.max_iterations = 2});
  for (int run = 0; run < 2; ++run) check_same_bits(exact.run({{integer(5)}})[0], integer(3));
  CHECK(failure_of([&] { exact.run({{integer(6)}}); }).rule->id == "limit.iterations");
}

TEST_CASE("a loop's body may swap and pass on its inputs") {
  // (n, a, b) becomes (n - 1, b, a + b).
  TestBlock main;
  TestBlock cond = function("cond", "GREATER", 0);
  TestBlock body = function("body", "SUB", 1);
  const std::string a = body.input(number);
  const std::string b = body.input(number);
  body.output(b);
  body.output(body.apply("ADD", {a, b}, number));
  for (int i = 0; i < 3; ++i) {
    if (i > 0) cond.input(number);
    main.input(number);
    main.output(main.declare(number));
  }
  main.add("WHILE_LOOP", main.block.inputs, main.block.outputs,
           {{"cond_graph", "cond"}, {"body_graph", "body"}});
  check_outputs(main.graph({cond, body}), {integer(10), integer(0), integer(1)},
                {integer(0), integer(55), integer(89)});
}

TEST_CASE("the rules of control flow") {
  const TestBlock add = function("add", "ADD", 1);
  const TestBlock body = function("body", "ADD", 1);
  check_breaks("subgraph.exists", branching("main", "add", "absent").graph({add}));
  check_breaks("control_flow.condition",
               branching("main", "add", "add", {boolean, {2}}).graph({add}));
  check_breaks("control_flow.results",
               branching("main", "add", "add", truth, {fp32, {1}}).graph({add}));
  check_breaks("control_flow.condition", looping().graph({function("cond", "ADD", 1), body}));
  check_breaks("control_flow.results",
               looping({int32, {2}}).graph({function("cond", "GREATER", 1), body}));
  check_breaks("graph.unique_names", branching("main", "add", "add").graph({add, add}));
  check_breaks("level.nesting", branching("main", "main", "main").graph());

  TestBlock wider("add");
  wider.output(wider.input({int32, {2}}));
  check_breaks("subgraph.inputs", branching("main", "add", "add").graph({wider}));
}

TEST_CASE("nesting is limited by the level, even where branches share blocks") {
  const auto nested = [](int depth) {
    std::vector<TestBlock> blocks{function("0", "ADD", 1)};
    for (int i = 1; i <= depth; ++i) {
      const std::string inner = std::to_string(i - 1);
      blocks.push_back(branching(i == depth ? "main" : std::to_string(i), inner, inner));
    }
    return blocks.back().graph({blocks.begin(), blocks.end() - 1});
  };
  check_outputs(nested(6), {integer(1)}, {integer(2)}, level_8k);
  check_breaks("level.nesting", nested(7), {}, level_8k);
  check_outputs(nested(256), {integer(1)}, {integer(2)});
  check_breaks("level.nesting", nested(5000));
}

TEST_CASE("a read sees the write before it, for every row") {
  for_each_row("VARIABLE", [](const Types& t) {
    TestBlock main;
    const TensorType type{t[0], {2}};
    const std::string v = main.variable("v", vector(t[0], {1, 2}));
    main.add("VARIABLE", {}, {v});
    main.output(main.apply("VARIABLE_READ", {v}, type));
    main.add("VARIABLE_WRITE", {main.input(vector(t[0], {3, 4}))}, {v});
    main.output(main.apply("VARIABLE_READ", {v}, type));
    check_outputs(main.graph(), main.values, {vector(t[0], {1, 2}), vector(t[0], {3, 4})});
  });
}

TEST_CASE("variables last between runs, and keep their order around control flow") {
  const TensorType real{fp32, {1}};
  TestBlock body = function("body", "SUB", 1);
  const std::string old = body.apply("VARIABLE_READ", {body.variable("v", Tensor(real))}, real);
  body.add("VARIABLE_WRITE", {body.apply("ADD", {old, old}, real)}, {"v"});

  // The loop's input is made last, so only the stored order keeps the read after the loop.
  TestBlock main;
  const std::string rounds = main.declare(number);
  main.apply("WHILE_LOOP", {rounds}, number, {{"cond_graph", "cond"}, {"body_graph", "body"}});
  main.output(main.apply("VARIABLE_READ", {main.variable("v", vector(fp32, {1}))}, real));
  main.add("IDENTITY", {main.input(number)}, {rounds});

  Session session(main.graph({function("cond", "GREATER", 0), body}), {});
  const Tensor first = session.run({{integer(3)}})[0];
  check_same_bits(session.run({{integer(2)}})[0], vector(fp32, {32}));
  check_same_bits(first, vector(fp32, {8}));
}

TEST_CASE("the rules of variables") {
  const TensorType pair{fp32, {2}};
  const auto with_variable = [](const Tensor& initial) {
    TestBlock main;
    main.variable("v", initial);
    return main;
  };
  for (const auto& [value, rule] : {std::pair{TensorType{fp32, {1, 2}}, "variable.shape"},
                                    std::pair{TensorType{fp16, {2}}, "variable.type"}}) {
    TestBlock reader = with_variable(tensor(fp32, {2}));
    TestBlock writer = reader;
    reader.apply("VARIABLE_READ", {"v"}, value);
    check_breaks(rule, reader.graph());
    writer.add("VARIABLE_WRITE", {writer.input(value)}, {"v"});
    check_breaks(rule, writer.graph());
  }
  for (const auto& [op, name, rule] : {std::tuple{"VARIABLE_READ", "v", "variable.written"},
                                       std::tuple{"VARIABLE_READ", "w", "variable.declared"},
                                       std::tuple{"ABS", "v", "variable.access"}}) {
    TestBlock main = with_variable(Tensor(pair));
    main.apply(op, {name}, pair);
    check_breaks(rule, main.graph());
  }

  TestBlock twice = with_variable(Tensor(pair));
  twice.variable("other", Tensor(pair));
  twice.block.tensors.back().variable_name = "v";
  check_breaks("variable.unique", twice.graph());

  TestBlock too_long = with_variable(vector(fp32, {1, 2, 3}));
  too_long.block.tensors.back().type = pair;
  check_breaks("variable.initial_value", too_long.graph());
}

}  // namespace
}  // namespace assay::testing
