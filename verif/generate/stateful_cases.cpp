// Cases for control flow and variables.
#include "verif/generate/cases.h"

namespace assay {
namespace {

const TensorType counter{DType::Int32, {1}};
const TensorType truth{DType::Bool, {1}};

Tensor count_of(int64_t value) { return tensor_of(counter, {static_cast<double>(value)}); }

// op(x, operand), for an int32 x.
BlockBuilder function_block(const std::string& name, const std::string& op, int64_t operand) {
  BlockBuilder block(name);
  const std::string x = block.input(counter);
  block.output(
      block.apply(op, {x, block.constant(count_of(operand))}, op == "GREATER" ? truth : counter));
  return block;
}

const AttributeMap branches{{"then_graph", "then"}, {"else_graph", "else"}};
const AttributeMap loop{{"cond_graph", "cond"}, {"body_graph", "body"}};

GraphCase branching(const std::string& name, const Tensor& condition, int64_t value) {
  GraphCase test{"cond_if_" + name, "COND_IF"};
  const std::string chooser = test.main.input(condition);
  test.main.output(
      test.main.apply("COND_IF", {chooser, test.main.input(count_of(value))}, counter, branches));
  test.others = {function_block("then", "ADD", 10), function_block("else", "SUB", 3)};
  return test;
}

GraphCase nested(int64_t depth) {
  GraphCase test{fmt::format("cond_if_nested_{}", depth), "COND_IF"};
  for (int64_t level = 0; level < depth; ++level) {
    BlockBuilder block(level == 0 ? "main" : fmt::format("then{}", level));
    const std::string x = block.input(count_of(7));
    const std::string otherwise = fmt::format("else{}", level + 1);
    block.output(
        block.apply("COND_IF", {block.constant(tensor_of(truth, {1})), x}, counter,
                    {{"then_graph", fmt::format("then{}", level + 1)}, {"else_graph", otherwise}}));
    (level == 0 ? test.main : test.others.emplace_back()) = block;
    test.others.push_back(function_block(otherwise, "SUB", level));
  }
  test.others.push_back(function_block(fmt::format("then{}", depth), "ADD", 1));
  return test;
}

GraphCase countdown(const std::string& name, int64_t rounds) {
  GraphCase test{"while_loop_" + name, "WHILE_LOOP"};
  test.main.output(
      test.main.apply("WHILE_LOOP", {test.main.input(count_of(rounds))}, counter, loop));
  test.others = {function_block("cond", "GREATER", 0), function_block("body", "SUB", 1)};
  return test;
}

// (n, a, b) becomes (n - 1, b, a + b), so the body must not overwrite what it still reads.
GraphCase fibonacci(DataSource& source) {
  GraphCase test = countdown("swaps", source.integer(5, 15));
  const TensorType row{DType::Int32, {5}};
  BlockBuilder& body = test.others[1];
  const std::array carried{body.input(row), body.input(row)};
  body.output(carried[1]);
  body.output(body.apply("ADD", {carried[0], carried[1]}, row));
  for (int i = 0; i < 2; ++i) {
    test.others[0].input(row);
    test.main.input(source.tensor(row, {-99, 99}));
    test.main.output(test.main.declare(row));
  }
  test.main.block.operators[0] = {"WHILE_LOOP", test.main.block.inputs, test.main.block.outputs,
                                  loop};
  return test;
}

void add_variable_cases(std::vector<GraphCase>& cases, const TensorType& type, bool as_identity,
                        DataSource& source) {
  const auto add = [&](GraphCase test, const std::string& name, const std::string& op) {
    test.name = fmt::format("variable_{}_{}_{}", name, name_of(type.dtype),
                            as_identity ? "identity" : "opcodes");
    test.operator_name = op;
    const auto encode = [&](BlockBuilder& block) {
      for (Operator& each : block.block.operators)
        each.stored_as_identity = as_identity && each.op.starts_with("VARIABLE_");
      for (TensorDeclaration& tensor : block.block.tensors)
        tensor.variable_name = tensor.variable ? tensor.name : "";
    };
    encode(test.main);
    for (BlockBuilder& block : test.others) encode(block);
    cases.push_back(std::move(test));
  };
  const Tensor initial = source.tensor(type);
  const auto read = [&](BlockBuilder& block) { return block.apply("VARIABLE_READ", {"v"}, type); };
  const auto write = [&](BlockBuilder& block) {
    block.add("VARIABLE_WRITE", {block.input(source.tensor(type))}, {"v"});
  };

  GraphCase test;
  test.main.variable("v", initial);
  if (!as_identity) test.main.add("VARIABLE", {}, {"v"});
  test.main.output(read(test.main));
  add(test, "initial_value", as_identity ? "VARIABLE_READ" : "VARIABLE");
  for (const char* name : {"read_write_read", "written_twice"}) {
    write(test.main);
    test.main.output(read(test.main));
    add(test, name, "VARIABLE_WRITE");
  }

  test = {};
  test.main.variable("v", Tensor(type));
  write(test.main);
  test.main.output(read(test.main));
  add(test, "no_initial_value", "VARIABLE_WRITE");

  test = countdown("", 3);
  BlockBuilder& body = test.others[1];
  for (BlockBuilder* block : {&test.main, &body}) block->variable("v", initial);
  body.add("VARIABLE_WRITE", {body.apply("REVERSE", {read(body)}, type, {{"axis", int64_t{1}}})},
           {"v"});
  test.main.output(read(test.main));
  add(test, "in_loop", "VARIABLE_WRITE");
}

}  // namespace

std::vector<GraphCase> stateful_cases(DataSource& source) {
  const Tensor yes = tensor_of(truth, {1});
  const int64_t value = source.integer(-999, 999);
  std::vector<GraphCase> cases{branching("then", yes, value),
                               branching("else", tensor_of(truth, {0}), value),
                               branching("rank_0", tensor_of({DType::Bool, {}}, {1}), value),
                               branching("fault_not_taken", yes, value),
                               nested(level_8k.max_nesting),
                               countdown("no_rounds", 0),
                               countdown("one_round", 1),
                               countdown("long", 12'000),
                               fibonacci(source)};
  cases[3].others[1] = function_block("else", "INTDIV", 0);

  const auto illegal = [&](GraphCase test, std::string_view rule) -> GraphCase& {
    test.broken_rule = rule;
    return cases.emplace_back(std::move(test));
  };
  illegal(nested(level_8k.max_nesting + 1), "level.nesting");
  illegal(branching("two_conditions", tensor_of({DType::Bool, {2}}, {1}), value),
          "control_flow.condition");
  illegal(countdown("int_condition", 1), "control_flow.condition").others[0] =
      function_block("cond", "ADD", 0);
  for (GraphCase test : {branching("wrong", yes, value), countdown("wrong", 1)}) {
    GraphCase& wrong_output = illegal(test, "control_flow.results");
    wrong_output.name += "_output";
    wrong_output.main.block.tensors.back().type.shape = {2};
    test.name += "_argument";
    test.others[1].block.tensors.front().type.shape = {1, 1};
    illegal(test, "subgraph.inputs");
  }

  for (const DType dtype : {DType::Int8, DType::Fp16, DType::Fp32}) {
    for (const bool as_identity : {true, false})
      add_variable_cases(cases, {dtype, {3, 7}}, as_identity, source);
  }
  return cases;
}

}  // namespace assay
