#include "builder/working_graph.h"

#include <algorithm>
#include <unordered_set>

#include "builder/inference.h"
#include "builder/literals.h"
#include "core/packing.h"
#include "ops/general_rules.h"

namespace assay {

WorkingGraph::WorkingGraph(const Version& version, bool is_checked)
    : version(version), is_checked(is_checked), scopes_{Scope{.name = "main"}}, open_{0} {}

Symbols WorkingGraph::symbols(const Ids& ids) {
  Symbols result;
  for (const Id id : ids) result.push_back(symbol(id));
  return result;
}

WorkingGraph::Id WorkingGraph::id_of(const Symbol& symbol) const {
  if (symbol.work_.get() != this) throw mistake("\"{}\" is from another builder", symbol.name());
  return symbol.id_;
}

WorkingGraph::Id WorkingGraph::local(Id id) {
  const Entry& entry = entries_[id];
  if (entry.scope == open_.back()) return id;
  if (const auto known = scope().borrowed.find(id); known != scope().borrowed.end()) {
    return known->second;
  }
  if (entry.value.has_data() && !entry.declaration.variable) return constant(entry.value);
  if (!scopes_[entry.scope].is_open) {
    throw mistake("\"{}\" was made in a branch or loop, which must return it for use outside",
                  entry.declaration.name);
  }

  const Id stand_in = scope().borrowed[id] = declare(entry.declaration.type);
  if (entry.declaration.variable) {
    names_.erase(entries_[stand_in].declaration.name);
    entries_[stand_in].declaration = entry.declaration;
  } else {
    scope().captured.push_back(id);
  }
  return stand_in;
}

WorkingGraph::Ids WorkingGraph::locals(const Symbols& symbols) {
  Ids ids;
  for (const Symbol& symbol : symbols) ids.push_back(local(symbol));
  return ids;
}

WorkingGraph::Id WorkingGraph::declare(const TensorType& type) {
  const Id id = entries_.size();
  entries_.push_back({.declaration{.type = type},
                      .value = Tensor(type),
                      .scope = open_.back(),
                      .digest = Digester().add(static_cast<int64_t>(id)).finish()});
  make_up_name(id);
  scope().entries.push_back(id);
  return id;
}

WorkingGraph::Id WorkingGraph::add_input(const TensorType& type) {
  const Id id = scope().inputs.emplace_back(declare(type));
  entries_[id].is_input = true;
  return id;
}

WorkingGraph::Id WorkingGraph::constant(const Tensor& value) {
  const Id id = declare(value.type());
  entries_[id].value = value;
  entries_[id].declaration.data = pack(value);
  Step step{{value.dtype() == DType::Shape ? "CONST_SHAPE" : "CONST"}, {}, {id}};
  if (is_checked) return add(std::move(step)).front();
  scope().steps.push_back(std::move(step));
  return id;
}

// A tensor has one name, so any further one needs a copy.
void WorkingGraph::add_output(Id id, const std::string& name) {
  const Entry& entry = entries_[id];
  if (name != entry.declaration.name || entry.is_output) require_free(name);
  const bool has_other_name =
      !name.empty() && name != entry.declaration.name && (entry.is_named || entry.is_input);
  if (has_other_name || (entry.is_output && (is_checked || !name.empty()))) {
    id = add({.op{"IDENTITY"},
              .inputs{id},
              .outputs{declare(entry.declaration.type)},
              .is_kept = true})
             .front();
  }
  if (!name.empty()) rename(id, name);
  entries_[id].is_output = true;
  scope().outputs.push_back(id);
}

void WorkingGraph::make_up_name(Id id) {
  std::string name = fmt::format("t{}", id);
  while (names_.contains(name)) name += '_';
  names_[name] = id;
  entries_[id].declaration.name = std::move(name);
}

void WorkingGraph::require_free(const std::string& name) const {
  const auto holder = names_.find(name);
  if (is_checked && holder != names_.end() && entries_[holder->second].is_named) {
    throw Error(rule::unique_names, fmt::format("\"{}\" is taken", name));
  }
}

void WorkingGraph::rename(Id id, const std::string& name) {
  const Id holder = names_.try_emplace(name, id).first->second;
  if (holder != id && !entries_[holder].is_named) make_up_name(holder);
  if (entries_[id].declaration.name != name) names_.erase(entries_[id].declaration.name);
  names_[name] = id;
  entries_[id].declaration.name = name;
  entries_[id].is_named = true;
}

Digest WorkingGraph::digest_of(const Step& step) const {
  Digester node;
  node.add_operator(step.op, step.inputs.empty() ? DType::Unknown
                                                 : entries_[step.inputs[0]].declaration.type.dtype);
  for (const Id id : step.inputs) node.add(entries_[id].digest);
  for (const Id id : step.outputs) {
    const TensorDeclaration& output = entries_[id].declaration;
    node.add(output.type).add(output.data.text());
  }
  return node.finish();
}

WorkingGraph::Ids WorkingGraph::add(Step step) {
  step.op.location = location;
  infer_outputs(*this, step);
  if (is_checked && !step.is_kept) {
    const Digest digest = digest_of(step);
    const auto [earlier, is_new] = scope().results.try_emplace(digest, step.outputs);
    if (!is_new) {
      for (const Id id : step.outputs) entries_[id] = {};  // frees a constant's elements
      return earlier->second;
    }
    for (int64_t i = 0; i < std::ssize(step.outputs); ++i) {
      entries_[step.outputs[i]].digest = Digester().add(digest).add(i).finish();
    }
  }
  return scope().steps.emplace_back(std::move(step)).outputs;
}

size_t WorkingGraph::new_scope(const std::string& role) {
  scopes_.push_back({.name = fmt::format("{}_{}", role, scopes_.size())});
  return scopes_.size() - 1;
}

void WorkingGraph::open(size_t index) {
  open_.push_back(index);
  scope().is_open = true;
}

void WorkingGraph::close() {
  scope().is_open = false;
  open_.pop_back();
}

std::vector<std::string> WorkingGraph::names_of(const Ids& ids) const {
  std::vector<std::string> names;
  for (const Id id : ids) names.push_back(entries_[id].declaration.name);
  return names;
}

Operator WorkingGraph::named(const Step& step) const {
  Operator op = step.op;
  op.inputs = names_of(step.inputs);
  op.outputs = names_of(step.outputs);
  return op;
}

void WorkingGraph::write_blocks(size_t index, std::vector<Block>& blocks) const {
  const Scope& source = scopes_[index];
  std::unordered_set<Id> needed(source.outputs.begin(), source.outputs.end());
  needed.insert(source.inputs.begin(), source.inputs.end());
  const auto is_needed = [&](Id id) { return needed.contains(id); };

  std::deque<const Step*> steps;
  for (size_t i = source.steps.size(); i-- > 0;) {
    const Step* step = &source.steps[i];
    if (is_checked && !step->is_kept && std::ranges::none_of(step->outputs, is_needed)) continue;
    needed.insert(step->inputs.begin(), step->inputs.end());
    needed.insert(step->outputs.begin(), step->outputs.end());
    steps.push_front(step);
  }

  Block block{.name = source.name,
              .region = source.name,
              .inputs = names_of(source.inputs),
              .outputs = names_of(source.outputs)};
  for (const Id id : source.entries) {
    const TensorDeclaration& tensor = entries_[id].declaration;
    if (!is_checked || is_needed(id) || tensor.variable) block.tensors.push_back(tensor);
  }
  for (const Step* step : steps) block.operators.push_back(named(*step));
  blocks.push_back(std::move(block));
  for (const Step* step : steps) {
    for (const size_t inner : step->scopes) write_blocks(inner, blocks);
  }
}

}  // namespace assay
