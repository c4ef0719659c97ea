// Builds a Plan. Nothing here may change a result, or which failure is reported.
#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "runtime/arena.h"
#include "runtime/plan.h"

namespace assay {
namespace {

// A folded result lives as long as the plan, so it must not be much larger than its source.
constexpr int64_t largest_folded_growth = 1 << 20;

bool have_data(std::span<Tensor* const> tensors) {
  return std::ranges::all_of(tensors, &Tensor::has_data);
}

bool has_weights(const Declaration& op, std::span<Tensor* const> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (op.inputs[i].kind == Operand::Weight && !inputs[i]->has_data()) return false;
  }
  return true;
}

int64_t total_bytes(std::span<Tensor* const> tensors) {
  int64_t bytes = 0;
  for (const Tensor* tensor : tensors) bytes = saturating_add(bytes, tensor->type().bytes());
  return bytes;
}

}  // namespace

Plan& PlanSet::plan_for(const CheckedBlock& block) {
  std::unique_ptr<Plan>& plan = plans_[&block];
  if (!plan) plan = std::make_unique<Plan>(block, *this);
  return *plan;
}

void Plan::prepare() {
  if (!block_.failures_if_run.empty()) throw Error(block_.failures_if_run.front());
  tensors_.clear();
  groups_.clear();
  for (const CheckedValue& value : block_.values) {
    tensors_.push_back(set_.context.options().precise ? value.tensor.widened() : value.tensor);
  }

  std::vector<int> readers(tensors_.size());
  for (const CheckedOperator& op : block_.operators) {
    for (const ValueId input : op.inputs) ++readers[input];
  }
  for (const ValueId output : block_.outputs) ++readers[output];

  // Until memory is laid out, exactly the constant tensors have data.
  const bool optimise = !set_.context.options().plain;
  for (const CheckedOperator& op : block_.operators) {
    if (op.declaration->role == Role::Constant) continue;
    Step step = make_step(op);
    if (optimise && fold(step)) continue;
    if (groups_.empty() || !optimise || !fuse(groups_.back(), step, readers)) {
      groups_.emplace_back().epilogue.may_rescale =
          op.declaration->tuning == Tuning::WithRescaleAndClamp;
    }
    groups_.back().steps.push_back(std::move(step));
  }

  if (optimise) {
    for (Group& group : std::exchange(groups_, {})) {
      if (tune(group) || group.steps.size() == 1) {
        groups_.push_back(std::move(group));
        continue;
      }
      // With no kernel for them all, each may still have its own.
      for (Step& step : group.steps) tune(groups_.emplace_back(Group{{std::move(step)}}));
    }
    tabulate(readers);
  }
  lay_out_memory();
  is_prepared_ = true;
}

// Returns whether the group has a kernel, or may get one when it runs.
bool Plan::tune(Group& group) {
  const Step& head = group.steps.front();
  if (!head.is_tunable()) return false;
  group.tune_each_run = head.op->check_again || !has_weights(*head.op->declaration, head.inputs);
  if (!group.tune_each_run) group.kernel = head.node->tune(call(head), group.epilogue);
  return group.tune_each_run || group.kernel;
}

Plan::Step Plan::make_step(const CheckedOperator& op) {
  const auto tensor = [&](ValueId id) {
    const std::optional<size_t> variable = block_.values[id].variable;
    return variable ? &set_.variables[*variable] : &tensors_[id];
  };
  Step step{&op, set_.context.options().precise ? op.node->widened() : op.node};
  step.is_substituted =
      set_.observer && set_.observer->substitutes(block_.source->operators[op.index]);
  for (const ValueId id : op.inputs) step.inputs.push_back(tensor(id));
  for (const ValueId id : op.outputs) {
    step.outputs.push_back(tensor(id));
    step.is_observed |= set_.observer && set_.observer->wants(std::string(block_.values[id].name));
  }
  for (const CheckedBlock* block : op.subgraphs) step.subgraphs.push_back(&set_.plan_for(*block));
  return step;
}

// An operator that fails is left in the plan, so that it fails in its turn.
bool Plan::fold(const Step& step) {
  const Role role = step.op->declaration->role;
  if (role != Role::Compute && role != Role::Alias) return false;
  if (step.is_custom()) return false;  // Its implementation may keep state.
  if (step.is_observed || step.is_substituted || !have_data(step.inputs)) return false;
  if (role == Role::Compute) {
    if (total_bytes(step.outputs) - total_bytes(step.inputs) > largest_folded_growth) return false;
    memory_.add(total_bytes(step.outputs));
    for (Tensor* output : step.outputs) output->set_buffer(allocate(output->type().bytes()));
  }
  try {
    run_step(step);
    return true;
  } catch (const Error&) {
    for (Tensor* output : step.outputs) output->set_buffer(nullptr);
    return false;
  }
}

// Only neighbours fuse, so the operators still fail in their order.
bool Plan::fuse(Group& group, const Step& step, const std::vector<int>& readers) {
  const Step& last = group.steps.back();
  if (!group.steps.front().is_tunable() || step.is_substituted) return false;
  const ValueId between = last.op->outputs.front();
  return !last.is_observed && readers[between] == 1 && !step.inputs.empty() &&
         step.op->inputs.front() == between && !step.op->check_again &&
         step.node->join(group.epilogue, call(step));
}

void Plan::lay_out_memory() {
  // An alias keeps alive the tensor that it shares elements with.
  const size_t count = tensors_.size();
  std::vector<ValueId> owner(count);
  std::iota(owner.begin(), owner.end(), 0);
  std::vector<size_t> last_use(count);
  borrowed_ = block_.inputs;
  for (size_t i = 0; i < groups_.size(); ++i) {
    const CheckedOperator& head = *groups_[i].steps.front().op;
    if (head.declaration->role == Role::Alias) {
      owner[head.outputs.front()] = owner[head.inputs.front()];
      borrowed_.push_back(head.outputs.front());
    }
    for (const Step& step : groups_[i].steps) {
      for (const ValueId id : step.op->inputs) last_use[owner[id]] = i;
      for (const ValueId id : step.op->outputs) last_use[owner[id]] = i;
    }
  }
  for (const ValueId id : block_.outputs) last_use[owner[id]] = groups_.size();

  ArenaLayout layout;
  std::vector<std::pair<ValueId, int64_t>> offsets;
  std::multimap<size_t, std::pair<int64_t, int64_t>> alive;  // by last use: offset and size
  results_.clear();
  for (size_t i = 0; i < groups_.size(); ++i) {
    for (const ValueId id : groups_[i].steps.back().op->outputs) {
      if (owner[id] != id || block_.values[id].variable) continue;
      const int64_t bytes = tensors_[id].type().bytes();
      if (last_use[id] == groups_.size()) {
        memory_.add(bytes);
        results_.push_back(id);
        continue;
      }
      const int64_t size_before = layout.size();
      offsets.emplace_back(id, layout.place(bytes));
      memory_.add(layout.size() - size_before);
      alive.emplace(last_use[id], std::pair{offsets.back().second, bytes});
    }
    for (; !alive.empty() && alive.begin()->first == i; alive.erase(alive.begin())) {
      layout.release(alive.begin()->second.first, alive.begin()->second.second);
    }
  }

  std::set<ValueId> unclaimed(results_.begin(), results_.end());
  output_results_.clear();
  for (const ValueId id : block_.outputs) {
    const bool is_owned = unclaimed.erase(owner[id]) > 0;
    output_results_.push_back(is_owned ? std::optional(owner[id]) : std::nullopt);
  }

  // These buffers own nothing, and never leave the plan.
  arena_ = allocate(layout.size());
  for (const auto& [id, offset] : offsets)
    tensors_[id].set_buffer({Buffer(), arena_.get() + offset});
}

}  // namespace assay
