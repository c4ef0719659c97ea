// Cases for control flow and variables.
#include <algorithm>

#include "ops/registry.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

Tensor count_of(int64_t value) {
  return tensor_of({DType::Int32, {1}}, {static_cast<double>(value)});
}

// Gives op(first argument, operand).
Builder::Body function_of(const std::string& op, int64_t operand) {
  return [=](const Symbols& in) { return Symbols{in[0].builder().op(op, {in[0], operand})}; };
}

Symbol nested_branches(const Symbol& x, int64_t level, int64_t depth) {
  Builder g = x.builder();
  if (level == depth) return g.op("ADD", {x, 1});
  const auto deeper = [&](const Symbols& in) {
    return Symbols{nested_branches(in[0], level + 1, depth)};
  };
  return g.cond_if(Arguments{true}, deeper, function_of("SUB", level), {x}).front();
}

TensorDeclaration& declaration_of(Block& block, const std::string& name) {
  return *std::ranges::find(block.tensors, name, &TensorDeclaration::name);
}

class StatefulCases {
 public:
  StatefulCases(DataSource& source, const Version& version) : source_(source), version_(version) {}

  std::vector<GraphCase> cases;

  GraphCase& branching(const std::string& name, const Tensor& condition,
                       const Builder::Body& otherwise = function_of("SUB", 3)) {
    Builder g(version_);
    const Symbol chooser = g.input(condition);
    const Symbol x = g.input(count_of(source_.integer(-999, 999)));
    g.output(g.cond_if(chooser, function_of("ADD", 10), otherwise, {x}).front());
    return cases.emplace_back("cond_if_" + name, "COND_IF", g);
  }

  GraphCase& nested(int64_t depth) {
    Builder g(version_);
    g.output(nested_branches(g.input(count_of(7)), 0, depth));
    return cases.emplace_back(fmt::format("cond_if_nested_{}", depth), "COND_IF", g);
  }

  GraphCase& countdown(const std::string& name, int64_t rounds) {
    Builder g(version_);
    g.output(g.while_loop(function_of("GREATER", 0), function_of("SUB", 1),
                          {g.input(count_of(rounds))})[0]);
    return cases.emplace_back("while_loop_" + name, "WHILE_LOOP", g);
  }

  // (n, a, b) becomes (n - 1, b, a + b), so the body must not overwrite what it still reads.
  void fibonacci() {
    Builder g(version_);
    const auto row = [&] { return g.input(source_.tensor({DType::Int32, {5}}, {-99, 99})); };
    const auto body = [&](const Symbols& in) {
      return Symbols{g.op("SUB", {in[0], 1}), in[2], g.op("ADD", {in[1], in[2]})};
    };
    const Arguments carried{g.input(count_of(source_.integer(5, 15))), row(), row()};
    for (const Symbol& result : g.while_loop(function_of("GREATER", 0), body, carried)) {
      g.output(result);
    }
    cases.emplace_back("while_loop_swaps", "WHILE_LOOP", g);
  }

  void variables(const TensorType& type, bool as_identity) {
    Builder g(version_);
    const Tensor initial = source_.tensor(type);
    Symbol v = g.variable("v", initial);
    const auto write = [&] { g.variable_write(v, g.input(source_.tensor(type))); };
    const auto read_and_add = [&](const std::string& name, const std::string& op) {
      g.output(g.variable_read(v));
      GraphCase& test =
          cases.emplace_back(fmt::format("variable_{}_{}_{}", name, name_of(type.dtype),
                                         as_identity ? "identity" : "opcodes"),
                             op, g);
      if (!as_identity) use_opcodes(test.graph);
    };

    read_and_add("initial_value", as_identity ? "VARIABLE_READ" : "VARIABLE");
    for (const char* name : {"read_write_read", "written_twice"}) {
      write();
      read_and_add(name, "VARIABLE_WRITE");
    }

    g = Builder(version_);
    v = g.variable("v", Tensor(type));
    write();
    read_and_add("no_initial_value", "VARIABLE_WRITE");

    g = Builder(version_);
    v = g.variable("v", initial);
    const auto body = [&](const Symbols& in) {
      g.variable_write(v, g.op("REVERSE", {g.variable_read(v), 1}));
      return function_of("SUB", 1)(in);
    };
    g.output(g.while_loop(function_of("GREATER", 0), body, {g.input(count_of(3))})[0]);
    read_and_add("in_loop", "VARIABLE_WRITE");
  }

 private:
  // The builder spells accesses as IDENTITY, and declares a variable only by its flag.
  static void use_opcodes(Graph& graph) {
    for (Block& block : graph.blocks) {
      for (Operator& op : block.operators) op.stored_as_identity = false;
    }
    std::vector<Operator>& operators = graph.blocks.front().operators;
    operators.insert(operators.begin(), {.op = "VARIABLE", .outputs{"v"}});
  }

  DataSource& source_;
  Version version_;
};

}  // namespace

std::vector<GraphCase> stateful_cases(DataSource& source, const Version& version) {
  const TensorType truth{DType::Bool, {1}};
  const Tensor yes = tensor_of(truth, {1});
  StatefulCases made(source, version);
  made.branching("then", yes);
  made.branching("else", tensor_of(truth, {0}));
  made.branching("rank_0", tensor_of({DType::Bool, {}}, {1}));
  made.branching("fault_not_taken", yes, function_of("INTDIV", 0));
  made.nested(level_8k.max_nesting);
  made.countdown("no_rounds", 0);
  made.countdown("one_round", 1);
  made.countdown("long", 12'000);
  made.fibonacci();

  // The illegal cases are legal ones, changed after they are built.
  const auto breaking = [](std::string_view rule, GraphCase& test, size_t block) -> Block& {
    test.broken_rule = rule;
    return test.graph.blocks[block];
  };
  breaking("level.nesting", made.nested(level_8k.max_nesting + 1), 0);
  Block& chooser = breaking("control_flow.condition", made.branching("two_conditions", yes), 0);
  declaration_of(chooser, chooser.inputs[0]).type.shape = {2};
  made.cases.back().inputs[0] = tensor_of({DType::Bool, {2}}, {1});

  Block& cond = breaking("control_flow.condition", made.countdown("int_condition", 1), 1);
  cond.operators.back().op = "ADD";
  declaration_of(cond, cond.outputs[0]).type.dtype = DType::Int32;

  for (const bool loops : {false, true}) {
    const auto wrong = [&](const std::string& name) -> GraphCase& {
      return loops ? made.countdown(name, 1) : made.branching(name, yes);
    };
    Block& main = breaking("control_flow.results", wrong("wrong_output"), 0);
    declaration_of(main, main.outputs[0]).type.shape = {2};
    Block& inner = breaking("subgraph.inputs", wrong("wrong_argument"), 2);
    declaration_of(inner, inner.inputs[0]).type.shape = {1, 1};
  }

  for (const TypeRow& row : operator_named("VARIABLE").rows) {
    if (row.needs.since_minor() > version.minor) continue;
    for (const bool as_identity : {true, false})
      made.variables({row.types[0], {3, 7}}, as_identity);
  }
  return made.cases;
}

}  // namespace assay
