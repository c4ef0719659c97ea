// COND_IF, WHILE_LOOP and variables.
#include "runtime/session.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

const TensorType number{int32, {1}};
const TensorType truth{boolean, {1}};

Tensor integer(double value) { return vector(int32, {value}); }

using Blocks = std::vector<std::pair<std::string, Builder>>;

// op(x, operand), for an int32 x.
Builder function(const std::string& op, double operand) {
  Builder block;
  block.output(block.op(op, {block.input(number), operand}));
  return block;
}

Graph with_blocks(Builder main, const Blocks& blocks) {
  for (const auto& [name, block] : blocks) main.add_block(name, block);
  return main.build();
}

Builder branching(const std::string& then, const std::string& otherwise,
                  const TensorType& condition = truth, const TensorType& result = number) {
  Builder block = Builder::unchecked();
  block.output(block.append(
      "COND_IF", {block.constant(tensor(boolean, condition.shape, {1})), block.input(number)},
      result, {{"then_graph", then}, {"else_graph", otherwise}}));
  return block;
}

Graph looping(const Builder& cond, const Builder& body, const TensorType& result = number) {
  Builder main = Builder::unchecked();
  main.output(main.append("WHILE_LOOP", {main.input(number)}, result,
                          {{"cond_graph", "cond"}, {"body_graph", "body"}}));
  return with_blocks(main, {{"cond", cond}, {"body", body}});
}

TEST_CASE("COND_IF runs one branch, and faults in the other are harmless") {
  const auto adding_or = [](const Builder& otherwise) {
    Builder main = Builder::unchecked();
    main.output(main.append("COND_IF", {main.input(truth), main.input(number)}, number,
                            {{"then_graph", "then"}, {"else_graph", "else"}}));
    return with_blocks(main, {{"then", function("ADD", 10)}, {"else", otherwise}});
  };
  Builder bad_shift = Builder::unchecked();
  const Symbol x = bad_shift.input(number);
  bad_shift.output(bad_shift.append("MUL", {x, x, bad_shift.constant(vector(int8, {64}))}, number));
  const Tensor yes = vector(boolean, {1});
  const Tensor no = vector(boolean, {0});

  for (const auto& [faulty, rule] : {std::pair{function("INTDIV", 0), "intdiv.by_zero"},
                                     std::pair{bad_shift, "mul.shift_range"}}) {
    const Graph graph = adding_or(faulty);
    check_outputs(graph, {yes, integer(5)}, {integer(15)});
    CHECK(check_breaks(rule, graph, {no, integer(5)}).where->block == "else");
  }
  check_outputs(adding_or(function("SUB", 1)), {no, integer(5)}, {integer(4)});
}

TEST_CASE("WHILE_LOOP runs every round, and an endless one has no result") {
  const Graph countdown = looping(function("GREATER", 3), function("SUB", 1));
  check_outputs(countdown, {integer(12'000)}, {integer(3)});
  check_outputs(countdown, {integer(-7)}, {integer(-7)});
  const Graph endless = looping(function("GREATER", 3), function("SUB", 0));
  CHECK(check_breaks("limit.iterations", endless, {integer(4)}).status == Status::Unsupported);

  Session exact(countdown, {.max_iterations = 2});
  for (int run = 0; run < 2; ++run) check_same_bits(exact.run({{integer(5)}})[0], integer(3));
  CHECK(failure_of([&] { exact.run({{integer(6)}}); }).rule->id == "limit.iterations");
}

TEST_CASE("a loop's body may swap and pass on its inputs") {
  // (n, a, b) becomes (n - 1, b, a + b).
  Builder main;
  const auto cond = [&](const Symbols& in) { return Symbols{main.op("GREATER", {in[0], 0})}; };
  const auto body = [&](const Symbols& in) {
    return Symbols{main.op("SUB", {in[0], 1}), in[2], main.op("ADD", {in[1], in[2]})};
  };
  const Arguments carried{main.input(number), main.input(number), main.input(number)};
  for (const Symbol& result : main.while_loop(cond, body, carried)) main.output(result);
  check_outputs(main.build(), {integer(10), integer(0), integer(1)},
                {integer(0), integer(55), integer(89)});
}

TEST_CASE("the rules of control flow") {
  const Builder plus_one = function("ADD", 1);
  const Blocks add{{"add", plus_one}};
  check_breaks("subgraph.exists", with_blocks(branching("add", "absent"), add));
  check_breaks("control_flow.condition", with_blocks(branching("add", "add", {boolean, {2}}), add));
  check_breaks("control_flow.results",
               with_blocks(branching("add", "add", truth, {fp32, {1}}), add));
  check_breaks("control_flow.condition", looping(plus_one, plus_one));
  check_breaks("control_flow.results", looping(function("GREATER", 1), plus_one, {int32, {2}}));
  check_breaks("graph.unique_names", with_blocks(branching("add", "add"), {add[0], add[0]}));
  check_breaks("level.nesting", branching("main", "main").build());

  Builder wider;
  wider.output(wider.input({int32, {2}}));
  check_breaks("subgraph.inputs", with_blocks(branching("add", "add"), {{"add", wider}}));
}

TEST_CASE("nesting is limited by the level, even where branches share blocks") {
  const auto nested = [](int depth) {
    Blocks blocks{{"0", function("ADD", 1)}};
    const auto around_last = [&] { return branching(blocks.back().first, blocks.back().first); };
    for (int i = 1; i < depth; ++i) blocks.emplace_back(std::to_string(i), around_last());
    return with_blocks(around_last(), blocks);
  };
  check_outputs(nested(6), {integer(1)}, {integer(2)}, level_8k);
  check_breaks("level.nesting", nested(7), {}, level_8k);
  check_outputs(nested(256), {integer(1)}, {integer(2)});
  check_breaks("level.nesting", nested(5000));
}

TEST_CASE("blocks that each run the next one twice are refused before they run for ever") {
  const auto doubling = [](int depth) {
    Blocks blocks{{"0", function("ADD", 1)}};
    for (int i = 1; i <= depth; ++i) {
      Builder block = Builder::unchecked();
      Symbol x = block.input(number);
      const Symbol always = block.constant(tensor(boolean, {}, {1}));
      const std::string inner = blocks.back().first;
      for (int call = 0; call < 2; ++call) {
        x = block.append("COND_IF", {always, x}, number,
                         {{"then_graph", inner}, {"else_graph", inner}});
      }
      block.output(x);
      blocks.emplace_back(std::to_string(i), block);
    }
    return with_blocks(branching(blocks.back().first, "0"), blocks);
  };
  check_outputs(doubling(10), {integer(1)}, {integer(1025)});
  check_breaks("limit.block_runs", doubling(100));
}

TEST_CASE("a read sees the write before it, for every row") {
  for_each_row("VARIABLE", [](const Types& t) {
    Builder main = Builder::unchecked();
    const TensorType type{t[0], {2}};
    const Symbol v = main.variable("v", vector(t[0], {1, 2}));
    main.connect("VARIABLE", {}, {v});
    main.output(main.append("VARIABLE_READ", {v}, type));
    main.connect("VARIABLE_WRITE", {main.input(vector(t[0], {3, 4}))}, {v});
    main.output(main.append("VARIABLE_READ", {v}, type));
    check_outputs(main.build(), main.samples(), {vector(t[0], {1, 2}), vector(t[0], {3, 4})});
  });
}

TEST_CASE("variables last between runs, and keep their order around control flow") {
  const TensorType real{fp32, {1}};
  Builder body = function("SUB", 1);
  const Symbol v = body.variable("v", Tensor(real));
  body.variable_write(v, body.op("MUL", {body.variable_read(v), 2}));

  // The loop's input is made last, so only the stored order keeps the read after the loop.
  Builder main = Builder::unchecked();
  const Symbol rounds = main.declare(number);
  main.append("WHILE_LOOP", {rounds}, number, {{"cond_graph", "cond"}, {"body_graph", "body"}});
  main.output(main.append("VARIABLE_READ", {main.variable("v", vector(fp32, {1}))}, real));
  main.connect("IDENTITY", {main.input(number)}, {rounds});

  Session session(with_blocks(main, {{"cond", function("GREATER", 0)}, {"body", body}}), {});
  const Tensor first = session.run({{integer(3)}})[0];
  check_same_bits(session.run({{integer(2)}})[0], vector(fp32, {32}));
  check_same_bits(first, vector(fp32, {8}));
}

TEST_CASE("the rules of variables") {
  const TensorType pair{fp32, {2}};
  // The operator's operands are a variable and a tensor of this type.
  const auto access = [](const std::string& op, const Tensor& initial, const TensorType& type) {
    Builder main = Builder::unchecked();
    const Symbol v = main.variable("v", initial);
    if (op == "VARIABLE_WRITE") {
      main.connect(op, {main.input(type)}, {v});
    } else {
      main.append(op, {v}, type);
    }
    return main.build();
  };
  for (const char* op : {"VARIABLE_READ", "VARIABLE_WRITE"}) {
    check_breaks("variable.shape", access(op, tensor(fp32, {2}), {fp32, {1, 2}}));
    check_breaks("variable.type", access(op, tensor(fp32, {2}), {fp16, {2}}));
  }
  check_breaks("variable.access", access("ABS", Tensor(pair), pair));

  Graph reader = access("VARIABLE_READ", Tensor(pair), pair);
  check_breaks("variable.written", reader);
  reader.blocks[0].operators[0].inputs = {"w"};
  check_breaks("variable.declared", reader);

  Graph twice = access("VARIABLE_READ", Tensor(pair), pair);
  twice.blocks[0].tensors.push_back({"other", pair, {}, true, "v"});
  check_breaks("variable.unique", twice);

  Graph too_long = access("VARIABLE_READ", vector(fp32, {1, 2, 3}), pair);
  too_long.blocks[0].tensors[0].type = pair;
  check_breaks("variable.initial_value", too_long);
}

}  // namespace
}  // namespace assay::testing
