#include "runtime/wiring.h"

#include <algorithm>
#include <map>
#include <queue>
#include <unordered_map>
#include <utility>

#include "ops/general_rules.h"
#include "ops/registry.h"

namespace assay {
namespace {

bool has_role(const Declaration* declaration, Role role) {
  return declaration != nullptr && declaration->role == role;
}

// Every string attribute of a control-flow operator names a block.
std::vector<std::string_view> blocks_run_by(const Operator& op) {
  std::vector<std::string_view> names;
  if (!has_role(find_operator(op.op), Role::ControlFlow)) return names;
  for (const auto& attribute : op.attributes) {
    if (const auto* name = std::get_if<std::string>(&attribute.second)) names.emplace_back(*name);
  }
  return names;
}

class Wiring {
 public:
  Wiring(CheckedBlock& block, const Variables& variables, std::vector<Diagnostic>& violations)
      : block_(block), source_(*block.source), variables_(variables), violations_(violations) {}

  void connect() {
    for (const TensorDeclaration& tensor : source_.tensors) declare(tensor);
    connect_interface(source_.inputs, block_.inputs, "input");
    for (const ValueId input : block_.inputs) {
      if (std::exchange(block_.values[input].is_input, true)) {
        violate(rule::written_once, {}, "\"{}\" is an input twice", block_.values[input].name);
      }
    }
    for (size_t i = 0; i < source_.operators.size(); ++i) connect_operator(i);
    connect_interface(source_.outputs, block_.outputs, "output");

    for (const CheckedOperator& op : block_.operators) {
      for (const ValueId input : op.inputs) check_written(input, op.index);
    }
    for (const ValueId output : block_.outputs) check_written(output, {});
  }

  // The earliest stored operator that is ready goes first, so a sound order stays as it is.
  void schedule(const std::set<std::string_view>& stateful_blocks) {
    const size_t count = block_.operators.size();
    std::vector<std::vector<size_t>> predecessors(count);
    std::vector<std::vector<size_t>> successors(count);
    std::optional<size_t> last_stateful;
    for (const CheckedOperator& op : block_.operators) {
      for (const ValueId input : op.inputs) {
        if (const auto writer = writers_[input]) predecessors[op.index].push_back(*writer);
      }
      if (has_role(op.declaration, Role::Variable) ||
          std::ranges::any_of(blocks_run_by(source_.operators[op.index]),
                              [&](auto name) { return stateful_blocks.contains(name); })) {
        if (last_stateful) predecessors[op.index].push_back(*last_stateful);
        last_stateful = op.index;
      }
      for (const size_t before : predecessors[op.index]) successors[before].push_back(op.index);
    }

    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    std::vector<size_t> waiting(count);
    for (size_t i = 0; i < count; ++i) {
      if ((waiting[i] = predecessors[i].size()) == 0) ready.push(i);
    }
    std::vector<CheckedOperator> ordered;
    while (!ready.empty()) {
      const size_t next = ready.top();
      ready.pop();
      ordered.push_back(std::move(block_.operators[next]));
      for (const size_t after : successors[next]) {
        if (--waiting[after] == 0) ready.push(after);
      }
    }
    if (ordered.size() < count) report_cycle(predecessors, waiting);
    block_.operators = std::move(ordered);
  }

 private:
  template <class... Values>
  void violate(const Rule& rule, std::optional<size_t> op, fmt::format_string<Values...> detail,
               const Values&... values) {
    Diagnostic violation =
        Diagnostic::of(rule, fmt::vformat(detail, fmt::make_format_args(values...)));
    if (op) {
      violation.where = block_.label(*op);
    } else if (!block_.is_entry) {
      violation.detail += fmt::format(", in block \"{}\"", source_.name);
    }
    violations_.push_back(std::move(violation));
  }

  ValueId add(CheckedValue value) {
    ids_.emplace(value.name, block_.values.size());
    block_.values.push_back(std::move(value));
    writers_.emplace_back();
    return block_.values.size() - 1;
  }

  void declare(const TensorDeclaration& tensor) {
    if (ids_.contains(tensor.name)) {
      return violate(rule::unique_names, {}, "\"{}\" is declared twice", tensor.name);
    }
    CheckedValue value{.name = tensor.name, .declaration = &tensor, .tensor = Tensor(tensor.type)};
    if (tensor.variable) value.variable = variables_.index_of(tensor);
    add(std::move(value));
  }

  std::optional<ValueId> find_tensor(const std::string& name, std::optional<size_t> op) {
    const auto entry = ids_.find(name);
    if (entry == ids_.end()) {
      violate(rule::declared, op, "there is no tensor \"{}\"", name);
    } else if (block_.values[entry->second].variable) {
      violate(rule::variable_access, op, "\"{}\" is a variable", name);
    } else {
      return entry->second;
    }
    return std::nullopt;
  }

  std::optional<ValueId> find_variable(const std::string& name, size_t op) {
    if (const auto entry = ids_.find(name); entry != ids_.end()) {
      if (block_.values[entry->second].variable) return entry->second;
    } else if (const auto variable = variables_.find(name)) {
      return add(
          {.name = name, .tensor = Tensor(variables_.type(*variable)), .variable = variable});
    }
    violate(rule::variable_declared, op, "there is no variable \"{}\"", name);
    return std::nullopt;
  }

  void connect_interface(const std::vector<std::string>& names, std::vector<ValueId>& ids,
                         std::string_view side) {
    for (const std::string& name : names) {
      const auto id = find_tensor(name, {});
      if (!id) continue;
      ids.push_back(*id);
      if (block_.values[*id].tensor.dtype() == DType::Shape) {
        violate(rule::interface, {}, "the {} \"{}\" is a shape", side, name);
      }
    }
  }

  void connect_operator(size_t index) {
    const Operator& source = source_.operators[index];
    CheckedOperator op{.index = index, .declaration = find_operator(source.op)};
    const auto connect_side = [&](const std::vector<std::string>& names,
                                  std::vector<Operand> Declaration::*side,
                                  std::vector<ValueId>& ids) {
      for (size_t i = 0; i < names.size(); ++i) {
        const Operand* operand = op.declaration ? operand_at(op.declaration->*side, i) : nullptr;
        const bool is_variable = operand != nullptr && operand->kind == Operand::Variable;
        const auto id = is_variable ? find_variable(names[i], index) : find_tensor(names[i], index);
        if (id) ids.push_back(*id);
      }
      op.is_wired &= ids.size() == names.size();
    };
    connect_side(source.inputs, &Declaration::inputs, op.inputs);
    connect_side(source.outputs, &Declaration::outputs, op.outputs);

    for (const ValueId id : op.outputs) {
      CheckedValue& output = block_.values[id];
      if (output.variable) continue;
      output.is_constant = has_role(op.declaration, Role::Constant);
      // Test suites leave a constant empty and feed it as an input.
      const bool is_fed = output.is_constant && output.declaration->data.empty();
      if (writers_[id]) {
        violate(rule::written_once, index, "operator {} also writes \"{}\"", *writers_[id],
                output.name);
      } else if (output.is_input && !is_fed) {
        violate(rule::written_once, index, "\"{}\" is also an input", output.name);
      } else {
        writers_[id] = index;
      }
    }
    block_.operators.push_back(std::move(op));
  }

  void check_written(ValueId id, std::optional<size_t> reader) {
    const CheckedValue& value = block_.values[id];
    if (value.is_input || value.variable || writers_[id]) return;
    violate(rule::written, reader, "nothing writes \"{}\"", value.name);
  }

  // Every operator that is left waits for another that is left, so following them must come round.
  void report_cycle(const std::vector<std::vector<size_t>>& predecessors,
                    const std::vector<size_t>& waiting) {
    const auto is_left = [&](size_t i) { return waiting[i] > 0; };
    const auto awaited_by = [&](size_t i) {
      return *std::ranges::find_if(predecessors[i], is_left);
    };
    size_t op = 0;
    while (!is_left(op)) ++op;
    for (std::vector<bool> seen(waiting.size()); !seen[op]; op = awaited_by(op)) seen[op] = true;
    violate(rule::acyclic, op, "it waits for operator {}, which in the end waits for it",
            awaited_by(op));
  }

  CheckedBlock& block_;
  const Block& source_;
  const Variables& variables_;
  std::vector<Diagnostic>& violations_;
  std::unordered_map<std::string_view, ValueId> ids_;
  std::vector<std::optional<size_t>> writers_;  // by value
};

}  // namespace

std::set<std::string_view> blocks_with_variables(const Graph& graph) {
  std::multimap<std::string_view, std::string_view> callers;
  std::vector<std::string_view> pending;
  for (const Block& block : graph.blocks) {
    for (const Operator& op : block.operators) {
      if (has_role(find_operator(op.op), Role::Variable)) pending.emplace_back(block.name);
      for (const std::string_view callee : blocks_run_by(op)) callers.emplace(callee, block.name);
    }
  }
  std::set<std::string_view> found;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!found.insert(name).second) continue;
    for (auto [caller, end] = callers.equal_range(name); caller != end; ++caller) {
      pending.push_back(caller->second);
    }
  }
  return found;
}

void wire(CheckedBlock& block, const Variables& variables,
          const std::set<std::string_view>& blocks_with_variables,
          std::vector<Diagnostic>& violations) {
  Wiring wiring(block, variables, violations);
  wiring.connect();
  wiring.schedule(blocks_with_variables);
}

}  // namespace assay
