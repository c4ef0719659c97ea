#include "verif/compare/cut.h"

#include <algorithm>

#include "core/packing.h"

namespace assay {
namespace {

void collect_blocks(const CheckedOperator& op, std::set<const Block*>& blocks) {
  for (const CheckedBlock* block : op.subgraphs) {
    if (!blocks.insert(block->source).second) continue;
    for (const CheckedOperator& inner : block->operators) collect_blocks(inner, blocks);
  }
}

// A graph of `entry` and, in their stored order, the blocks that it runs.
Graph graph_of(Block entry, const std::set<const Block*>& inner, const Graph& original) {
  Graph graph{.version = original.version,
              .blocks{std::move(entry)},
              .compatibility_features = original.compatibility_features,
              .file = original.file};
  for (const Block* block : inner) graph.blocks.push_back(*block);
  return graph;
}

// Declares a variable in the entry block, whose initial value then outranks any other block's.
void declare_variable(Block& entry, const Graph& original, const Variables& state,
                      size_t variable) {
  const auto declares = [&](const TensorDeclaration& tensor) {
    return tensor.variable && state.index_of(tensor) == variable;
  };
  std::vector<const Block*> blocks{&entry, &original.entry()};
  for (const Block& block : original.blocks) blocks.push_back(&block);
  for (const Block* block : blocks) {
    const auto found = std::ranges::find_if(block->tensors, declares);
    if (found == block->tensors.end()) continue;
    if (block != &entry) entry.tensors.push_back(*found);
    break;
  }
  if (state[variable].has_data())
    std::ranges::find_if(entry.tensors, declares)->data = pack(state[variable]);
}

class Cutter {
 public:
  Cutter(const Trace& trace, const Values& values, bool apart)
      : trace_(trace),
        values_(values),
        apart_(apart),
        block_{.name = trace.block().source->name, .region = trace.block().source->region} {
    if (apart) fresh_.emplace(*trace.block().source);
  }

  Specimen cut(const Steps& steps, const ValueIds& outputs) && {
    for (const size_t step : steps) add(step);
    for (const ValueId id : outputs)
      block_.outputs.push_back(made_.contains(id) ? trace_.name(id) : feed(id));
    return {graph_of(std::move(block_), inner_, trace_.specimen().graph), std::move(inputs_)};
  }

 private:
  void add(size_t step) {
    const CheckedOperator& checked = trace_.op(step);
    if (checked.declaration->role == Role::Constant) {
      feed(checked.outputs.front());
      return;
    }
    if (trace_.is_stateful(step)) add_variables(step);
    Operator op = trace_.source(step);
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const ValueId id = checked.inputs[i];
      if (!trace_.block().values[id].variable && (apart_ || !made_.contains(id)))
        op.inputs[i] = feed(id);
    }
    for (const ValueId id : trace_.results(step)) {
      made_.insert(id);
      declare(trace_.name(id), id);
    }
    collect_blocks(checked, inner_);
    block_.operators.push_back(std::move(op));
  }

  // An inner block may use any variable.
  void add_variables(size_t step) {
    const CheckedOperator& checked = trace_.op(step);
    const Variables& state = trace_.variables_before(step);
    for (size_t variable = 0; variable < state.names().size(); ++variable) {
      const auto is_it = [&](ValueId id) { return trace_.block().values[id].variable == variable; };
      const bool is_used = !checked.subgraphs.empty() ||
                           std::ranges::any_of(checked.inputs, is_it) ||
                           std::ranges::any_of(checked.outputs, is_it);
      if (!is_used || !variables_.insert(variable).second) continue;
      declare_variable(block_, trace_.specimen().graph, state, variable);
      for (size_t before = 0; before < step; ++before) {
        const CheckedOperator& other = trace_.op(before);
        if (other.inputs.empty() && std::ranges::any_of(other.outputs, is_it))
          block_.operators.push_back(trace_.source(before));  // its VARIABLE
      }
    }
  }

  const std::string& feed(ValueId id) {
    const auto [entry, is_new] = fed_.try_emplace(id, trace_.name(id));
    std::string& name = entry->second;
    if (!is_new) return name;
    if (made_.contains(id)) name = fresh_->like(name + "_reference");
    const Tensor& tensor = values_[id].has_data() ? values_[id] : trace_.values()[id];
    if (trace_.is_fixed(id)) {
      add_constant(block_, name, tensor);
    } else {
      declare(name, id);
      block_.inputs.push_back(name);
      inputs_.push_back(tensor);
    }
    return name;
  }

  void declare(const std::string& name, ValueId id) {
    block_.tensors.push_back({.name = name,
                              .type = trace_.values()[id].type(),
                              .is_unsigned = trace_.block().values[id].declaration->is_unsigned});
  }

  const Trace& trace_;
  const Values& values_;
  bool apart_;
  std::optional<FreshNames> fresh_;
  Block block_;
  std::vector<Tensor> inputs_;
  std::set<const Block*> inner_;
  std::set<ValueId> made_;
  std::map<ValueId, std::string> fed_;
  std::set<size_t> variables_;
};

}  // namespace

Specimen cut(const Trace& trace, const Steps& steps, const ValueIds& outputs,
             const Values& values) {
  return Cutter(trace, values, false).cut(steps, outputs);
}

Specimen cut(const Trace& trace, const Steps& steps) {
  return cut(trace, steps, leaving(trace, steps), trace.values());
}

Specimen side_by_side(const Trace& trace, const Steps& steps) {
  return Cutter(trace, trace.values(), true).cut(steps, all_results(trace, steps));
}

Specimen block_alone(const Trace& trace, const InnerRun& run) {
  Block entry = *run.block->source;
  entry.name = entry.region = "main";
  std::set<const Block*> inner;
  for (const CheckedOperator& op : run.block->operators) collect_blocks(op, inner);
  for (const CheckedValue& value : run.block->values) {
    if (value.declaration == nullptr) continue;
    entry.tensors[value.declaration - run.block->source->tensors.data()].type = value.tensor.type();
  }
  for (size_t variable = 0; variable < run.variables.names().size(); ++variable) {
    const auto is_it = [&](const CheckedValue& value) { return value.variable == variable; };
    if (!inner.empty() || std::ranges::any_of(run.block->values, is_it))
      declare_variable(entry, trace.specimen().graph, run.variables, variable);
  }
  return {graph_of(std::move(entry), inner, trace.specimen().graph), run.inputs};
}

ValueIds all_results(const Trace& trace, const Steps& steps) {
  ValueIds ids;
  for (const size_t step : steps) std::ranges::copy(trace.results(step), std::back_inserter(ids));
  return ids;
}

ValueIds leaving(const Trace& trace, const Steps& steps) {
  const std::set<ValueId> outputs(trace.block().outputs.begin(), trace.block().outputs.end());
  ValueIds ids = all_results(trace, steps);
  std::erase_if(ids, [&](ValueId id) {
    const auto is_inside = [&](size_t step) { return std::ranges::binary_search(steps, step); };
    return !outputs.contains(id) && !trace.readers(id).empty() &&
           std::ranges::all_of(trace.readers(id), is_inside);
  });
  return ids;
}

Steps cone(const Trace& trace, size_t step, FunctionRef<bool(ValueId)> stops_at) {
  std::set<size_t> found{step};
  for (Steps pending{step}; !pending.empty();) {
    const size_t next = pending.back();
    pending.pop_back();
    const auto follow = [&](size_t earlier) {
      if (found.insert(earlier).second) pending.push_back(earlier);
    };
    for (const ValueId id : trace.op(next).inputs) {
      if (trace.writer(id) && !stops_at(id)) follow(*trace.writer(id));
    }
    if (!trace.is_stateful(next)) continue;
    for (auto at = std::ranges::lower_bound(trace.steps(), next); at != trace.steps().begin();) {
      if (!trace.is_stateful(*--at)) continue;
      follow(*at);
      break;
    }
  }
  return {found.begin(), found.end()};
}

void add_constant(Block& block, const std::string& name, const Tensor& value) {
  block.tensors.push_back({.name = name, .type = value.type(), .data = pack(value)});
  block.operators.push_back({value.dtype() == DType::Shape ? "CONST_SHAPE" : "CONST", {}, {name}});
}

FreshNames::FreshNames(const Block& block) {
  for (const TensorDeclaration& tensor : block.tensors) taken_.insert(tensor.name);
}

std::string FreshNames::like(const std::string& name) {
  std::string fresh = name;
  for (int number = 2; !taken_.insert(fresh).second; ++number)
    fresh = fmt::format("{}_{}", name, number);
  return fresh;
}

}  // namespace assay
