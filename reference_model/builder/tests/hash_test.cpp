#include "builder/hash.h"

#include <algorithm>
#include <set>

#include "io/json_file.h"
#include "io/mlir_file.h"
#include "io/tosa_file.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

// It has something of everything. Each `change` from 1 on alters one thing that matters.
constexpr int changes = 12;
Graph everything(int change = 0) {
  Builder g;
  const Symbol a = g.input({fp32, {2, 3}});
  const Symbol b = g.input({fp32, {change == 1 ? 1 : 2, 3}});
  const Symbol v = g.variable("v", tensor(fp32, {2, 3}, {change == 2 ? 1.0 : 0.0}));
  const Symbol w = g.variable("w", tensor(fp32, {2, 3}));
  Symbol x = change == 3 ? g.op("SUB", {b, a}) : g.op("SUB", {a, b});
  x = g.op(change == 4 ? "MAXIMUM" : "MINIMUM", {x, {1, 2, change == 5 ? -0.0 : 0.0}},
           {{"nan_mode", change == 6 ? "IGNORE" : "PROPAGATE"}});
  x = g.op("CLAMP", {x, 0, change == 7 ? 5 : 6});

  if (change == 8) g.variable_write(v, x);
  const Symbol old = g.variable_read(v);
  if (change != 8) g.variable_write(change == 9 ? w : v, x);
  const auto then = [&](const Symbols&) {
    g.variable_write(w, a);
    return Symbols{g.op("REVERSE", {x, change == 10 ? 0 : 1})};
  };
  const auto otherwise = [&](const Symbols&) { return Symbols{old}; };
  const Symbol flag = g.input({boolean, {}});
  const Symbol chosen =
      (change == 11 ? g.cond_if(flag, otherwise, then) : g.cond_if(flag, then, otherwise))[0];
  const Symbol flat = g.reshape(g.op("ARGMAX", {g.op("CAST", {x, int8}), 0}), {1, -1});
  for (const Symbol& output : change == 12 ? Symbols{flat, chosen} : Symbols{chosen, flat}) {
    g.output(output);
  }
  return g.build();
}

TEST_CASE("every change that matters changes the hash") {
  std::set<std::string> hashes;
  for (int change = 0; change <= changes; ++change)
    hashes.insert(structural_hash(everything(change)));
  CHECK(hashes.size() == changes + 1);
}

TEST_CASE("the hash is the same in every format") {
  const Graph graph = everything();
  for (const Graph& read :
       {parse_tosa(serialise_tosa(graph), ""), parse_mlir(serialise_mlir(graph), ""),
        parse_json_graph(serialise_json(graph), "")}) {
    CHECK(structural_hash(read) == structural_hash(graph));
  }
}

TEST_CASE("the hash ignores names, order, padding and attributes that say nothing") {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    Graph graph = everything();
    const auto rename = [](std::vector<std::string>& names) {
      for (std::string& name : names) name += "'";
    };
    const auto padded = [](const Bytes& bytes) { return Bytes(std::string(bytes.text()) + '\0'); };
    for (Block& block : graph.blocks) {
      if (block.name != "main") block.name += "'";
      rename(block.inputs);
      rename(block.outputs);
      for (TensorDeclaration& tensor : block.tensors) {
        tensor.name += "'";
        if (tensor.variable) tensor.variable_name += "?";
        if (!tensor.data.empty()) tensor.data = padded(tensor.data);
      }
      std::ranges::reverse(block.tensors);

      std::vector<Operator> pure;
      std::vector<Operator> shuffled;
      for (Operator& op : block.operators) {
        rename(op.inputs);
        rename(op.outputs);
        op.location = "elsewhere";
        if (op.op == "ARGMAX") op.attributes["nan_mode"] = "UNKNOWN";
        if (op.op == "CAST") op.attributes.clear();
        for (auto& [name, value] : op.attributes) {
          if (name.ends_with("_graph")) std::get<std::string>(value) += "'";
          if (name.ends_with("_val")) value = padded(std::get<Bytes>(value));
        }
        (op.op.starts_with("VARIABLE") || op.op == "COND_IF" ? shuffled : pure).push_back(op);
      }
      for (const Operator& op : pure) {
        shuffled.insert(shuffled.begin() + random.between(0, std::ssize(shuffled)), op);
      }
      block.operators = shuffled;
    }
    CHECK(structural_hash(graph) == structural_hash(everything()));
  }
}

TEST_CASE("deep, tangled and faulty graphs have hashes too") {
  // Following every path through this ladder would take 2^20000 steps.
  const auto ladder = [](int rungs) {
    Builder g = Builder::unchecked();
    Symbol x = g.input({int32, {1}});
    for (int i = 0; i < rungs; ++i) x = g.append("ADD", {x, x}, x.type());
    g.output(x);
    return g.build();
  };
  std::set<std::string> hashes{structural_hash(ladder(20'000)), structural_hash(ladder(20'001)),
                               structural_hash(ladder(2))};
  for (const Operator& faulty :
       {Operator{"ADD", {"t2", "t2"}, {"t1"}}, Operator{"ADD", {"absent"}, {"t1"}},
        Operator{"CONST", {}, {"t1"}}, Operator{"UNKNOWN", {"t0"}, {"t1"}},
        Operator{"COND_IF", {"t0"}, {"t1"}, {{"then_graph", "main"}}}}) {
    Graph graph = ladder(2);
    graph.blocks[0].operators[0] = faulty;
    hashes.insert(structural_hash(graph));
  }
  CHECK(hashes.size() == 8);
}

}  // namespace
}  // namespace assay::testing
