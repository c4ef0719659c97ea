// Runs a Plan.
#include "runtime/plan.h"

#include <chrono>

namespace assay {

std::vector<Tensor> Plan::run(std::span<const Tensor> inputs, std::span<const Tensor> places) {
  if (!is_prepared_) prepare();
  for (size_t i = 0; i < inputs.size(); ++i) {
    tensors_[block_.inputs[i]].set_buffer(inputs[i].buffer());
  }
  for (const ValueId id : results_) {
    // The last run's buffer can serve again unless the caller still holds it.
    Tensor& result = tensors_[id];
    if (result.buffer().use_count() != 1) result.set_buffer(allocate(result.type().bytes()));
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (!places[i].has_data() || !owns_output(i)) continue;
    // This buffer owns nothing, so the next run replaces it.
    tensors_[*output_results_[i]].set_buffer({Buffer(), places[i].buffer().get()});
  }

  const std::function<void()>& checkpoint = set_.context.options().checkpoint;
  using Clock = std::chrono::steady_clock;
  const bool timing = set_.observer != nullptr && set_.observer->wants_times();
  for (Group& group : groups_) {
    if (checkpoint) checkpoint();
    const Clock::time_point start = timing ? Clock::now() : Clock::time_point();
    run_group(group);
    // The operators inside control flow are timed by their own plan.
    if (timing && group.steps.front().subgraphs.empty()) {
      const std::chrono::duration<double> elapsed = Clock::now() - start;
      set_.observer->timed(label(group), elapsed.count());
    }
  }

  std::vector<Tensor> outputs;
  outputs.reserve(block_.outputs.size());
  for (const ValueId id : block_.outputs) outputs.push_back(tensors_[id]);
  for (const ValueId id : borrowed_) tensors_[id].set_buffer(nullptr);
  return outputs;
}

void Plan::run_group(Group& group) {
  const Step& last = group.steps.back();
  if (!run_tuned(group)) {
    MemoryReservation memory(set_.context);
    for (const Step& step : group.steps) {
      if (&step != &last) {
        memory.add(step.outputs.front()->type().bytes());
        step.outputs.front()->set_buffer(allocate(step.outputs.front()->type().bytes()));
      }
      run_step(step);
      if (&step != &group.steps.front()) step.inputs.front()->set_buffer(nullptr);
    }
  }
  for (size_t i = 0; last.is_observed && i < last.outputs.size(); ++i) {
    const std::string name(block_.values[last.op->outputs[i]].name);
    if (last.outputs[i]->has_data() && set_.observer->wants(name)) {
      set_.observer->computed(block_.label(last.op->index), name, *last.outputs[i]);
    }
  }
}

bool Plan::run_tuned(const Group& group) {
  const Step& head = group.steps.front();
  std::unique_ptr<TunedKernel> for_this_run;
  if (group.tune_each_run && !check_again(head)) {
    for_this_run = head.node->tune(call(head), group.epilogue);
  }
  const TunedKernel* kernel = group.kernel ? group.kernel.get() : for_this_run.get();
  return kernel != nullptr &&
         kernel->run(set_.context, group.keys.empty() ? head.inputs : group.keys,
                     *group.steps.back().outputs.front());
}

void Plan::run_step(const Step& step) {
  try {
    if (auto violation = check_again(step)) throw Error(*std::move(violation));
    if (step.is_substituted) {
      set_.observer->substitute(block_.source->operators[step.op->index], call(step));
    } else if (set_.context.options().precise && step.is_custom()) {
      run_in_declared_types(step);
    } else {
      step.node->evaluate(call(step));
    }
  } catch (const Error& error) {
    if (error.diagnostic().where) throw;  // from an operator of an inner block
    Diagnostic placed = error.diagnostic();
    placed.where = block_.label(step.op->index);
    throw Error(std::move(placed));
  }
}

// A CUSTOM operator's implementation knows nothing of precise evaluation.
void Plan::run_in_declared_types(const Step& step) {
  std::deque<Tensor> narrow;
  std::vector<Tensor*> inputs;
  std::vector<Tensor*> outputs;
  for (const Tensor* wide : step.inputs) {
    const TensorType& type = block_.values[step.op->inputs[inputs.size()]].tensor.type();
    Tensor value = wide->values().converted(type.values().dtype);
    if (is_block_scaled(type.dtype)) {
      value = Tensor::with_scales(value, wide->scales().converted(type.scales().dtype));
    }
    inputs.push_back(&narrow.emplace_back(std::move(value)));
  }
  for (const ValueId id : step.op->outputs) {
    outputs.push_back(&narrow.emplace_back(Tensor::uninitialised(block_.values[id].tensor.type())));
  }
  step.node->evaluate({set_.context, inputs, outputs});
  for (size_t i = 0; i < outputs.size(); ++i) step.outputs[i]->copy_from(outputs[i]->widened());
}

std::optional<Diagnostic> Plan::check_again(const Step& step) const {
  if (!step.op->check_again) return std::nullopt;
  Site site(set_.context.options().level, step.inputs, step.outputs);
  step.node->check(site);
  const Diagnostic* violation = decisive(site.violations);
  return violation != nullptr ? std::optional(*violation) : std::nullopt;
}

Call Plan::call(const Step& step) const {
  return {set_.context, step.inputs, step.outputs, step.subgraphs};
}

OperatorLabel Plan::label(const Group& group) const {
  OperatorLabel label = block_.label(group.steps.front().op->index);
  for (size_t i = 1; i < group.steps.size(); ++i) {
    label.op += fmt::format("+{}", group.steps[i].op->declaration->name);
  }
  return label;
}

}  // namespace assay
