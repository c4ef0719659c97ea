// A value's digest is made from its operator's and its operands', so names and order drop out.
#include "builder/hash.h"

#include <fmt/core.h>

#include <algorithm>

#include "builder/digest.h"
#include "runtime/wiring.h"

namespace assay {
namespace {

class GraphHasher {
 public:
  explicit GraphHasher(const Graph& graph)
      : variables_(graph), stateful_blocks_(blocks_with_variables(graph)) {
    for (const Block& block : graph.blocks) blocks_.emplace(block.name, &block);
    for (size_t i = 0; i < variables_.names().size(); ++i) {
      const Tensor& initial = variables_[i];
      declared_.push_back(Digester()
                              .add(initial.type())
                              .add(initial.has_data() ? initial.bytes().text() : "")
                              .finish());
    }
  }

  Digest of_graph(const Block& entry) {
    const Digest computation = of_block(entry);
    std::vector<Digest> variables = declared_;
    std::ranges::sort(variables);
    return Digester().add(computation).add(variables).finish();
  }

 private:
  // A block being hashed.
  struct Walk {
    CheckedBlock block;
    std::vector<Digest> values;
    std::vector<Digest> operators;
    std::vector<Digest> constants;
    Digest last_stateful{};

    void add_values(Digester& digester, const std::vector<ValueId>& ids) const {
      digester.add(std::ssize(ids));
      for (const ValueId id : ids) digester.add(values[id]);
    }
  };

  Digest of_block(const Block& source) {
    // A block that runs itself, or lies too deep to be legal, counts as empty.
    if (depth_ > level_none.max_nesting) return {};
    const auto [known, is_new] = digests_.try_emplace(&source);
    if (!is_new) return known->second;
    ++depth_;

    Walk walk{.block{.source = &source}};
    std::vector<Diagnostic> ignored;
    wire(walk.block, variables_, stateful_blocks_, ignored);
    for (const CheckedValue& value : walk.block.values) {
      walk.values.push_back(Digester().add(value.tensor.type()).finish());
    }
    for (int64_t i = 0; i < std::ssize(walk.block.inputs); ++i) {
      Digest& input = walk.values[walk.block.inputs[i]];
      input = Digester().add("input").add(i).add(input).finish();
    }
    for (const CheckedOperator& op : walk.block.operators) add_operator(walk, op);

    // Writers differ in whether equal constants are shared.
    std::ranges::sort(walk.operators);
    std::ranges::sort(walk.constants);
    walk.constants.erase(std::unique(walk.constants.begin(), walk.constants.end()),
                         walk.constants.end());
    Digester whole;
    walk.add_values(whole, walk.block.inputs);
    walk.add_values(whole, walk.block.outputs);
    const int64_t left_in_cycles = std::ssize(source.operators) - std::ssize(walk.block.operators);
    --depth_;
    return known->second =
               whole.add(walk.operators).add(walk.constants).add(left_in_cycles).finish();
  }

  void add_operator(Walk& walk, const CheckedOperator& op) {
    const Operator& source = walk.block.source->operators[op.index];
    const Role role = op.declaration != nullptr ? op.declaration->role : Role::Compute;
    // VARIABLE only repeats a declaration, and files may leave it out.
    if (source.op == "VARIABLE") return;

    const std::vector<CheckedValue>& values = walk.block.values;
    for (const auto* side : {&op.inputs, &op.outputs}) {
      for (const ValueId id : *side) {
        if (values[id].variable) walk.values[id] = of_variable(*values[id].variable);
      }
    }
    Digester node;
    node.add_operator(source,
                      op.inputs.empty() ? DType::Unknown : values[op.inputs[0]].tensor.dtype());
    walk.add_values(node, op.inputs);
    walk.add_values(node, op.outputs);  // So far, these stand for the types.
    for (const ValueId id : op.outputs) {
      if (role == Role::Constant)
        node.add_elements(values[id].tensor.type(), values[id].declaration->data);
    }
    const bool runs_variables = role == Role::ControlFlow && add_blocks(node, source);
    const bool is_stateful = role == Role::Variable || runs_variables;
    if (is_stateful) node.add(walk.last_stateful);

    const Digest digest = node.finish();
    if (is_stateful) walk.last_stateful = digest;
    (role == Role::Constant ? walk.constants : walk.operators).push_back(digest);
    for (int64_t i = 0; i < std::ssize(op.outputs); ++i) {
      walk.values[op.outputs[i]] = Digester().add(digest).add(i).finish();
    }
  }

  // Returns whether any of them uses variables.
  bool add_blocks(Digester& node, const Operator& op) {
    bool is_stateful = false;
    for (const auto& [attribute, value] : op.attributes) {
      const auto* name = std::get_if<std::string>(&value);
      if (name == nullptr || !blocks_.contains(*name)) continue;
      node.add(attribute).add(of_block(*blocks_.at(*name)));
      is_stateful |= stateful_blocks_.contains(*name);
    }
    return is_stateful;
  }

  // Accesses keep their order, so the order of first access tells like variables apart.
  Digest of_variable(size_t variable) {
    const int64_t number = first_access_.try_emplace(variable, first_access_.size()).first->second;
    return Digester().add(declared_[variable]).add(number).finish();
  }

  Variables variables_;
  std::set<std::string_view> stateful_blocks_;
  std::map<std::string_view, const Block*> blocks_;
  std::map<const Block*, Digest> digests_;
  std::vector<Digest> declared_;  // by variable
  std::map<size_t, int64_t> first_access_;
  int64_t depth_ = 0;
};

}  // namespace

std::string structural_hash(const Graph& graph) {
  const Digest digest = GraphHasher(graph).of_graph(graph.entry());
  return fmt::format("{:016x}{:016x}", digest[0], digest[1]);
}

}  // namespace assay
