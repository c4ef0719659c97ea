// How one block runs: constants folded, operators fused, weights packed and memory laid out.
// planning.cpp and tabulation.cpp build it, and plan.cpp runs it.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernels/call.h"
#include "runtime/analysis.h"
#include "runtime/observer.h"

namespace assay {

class Plan;

// The plans for the blocks of one analysis, and what they share.
class PlanSet {
 public:
  PlanSet(Context& context, Variables& variables, Observer* observer)
      : context(context), variables(variables), observer(observer) {}

  Plan& plan_for(const CheckedBlock& block);

  Context& context;
  Variables& variables;
  Observer* observer;

 private:
  std::map<const CheckedBlock*, std::unique_ptr<Plan>> plans_;
};

class Plan final : public Subgraph {
 public:
  Plan(const CheckedBlock& block, PlanSet& set) : block_(block), set_(set), memory_(set.context) {}

  // The first run does this, so a block that never runs costs nothing.
  void prepare();

  std::vector<Tensor> run(std::span<const Tensor> inputs) override { return run(inputs, {}); }

  // An output that the plan owns is computed in the elements of its place, if that has any.
  std::vector<Tensor> run(std::span<const Tensor> inputs, std::span<const Tensor> places);

  // Whether the output shares its elements with no input, constant or earlier output.
  bool owns_output(size_t i) const { return output_results_[i].has_value(); }
  const TensorType& output_type(size_t i) const { return tensors_[block_.outputs[i]].type(); }

 private:
  struct Step {
    const CheckedOperator* op;
    std::shared_ptr<const Node> node;  // widened, for precise evaluation
    std::vector<Tensor*> inputs;
    std::vector<Tensor*> outputs;
    std::vector<Subgraph*> subgraphs;
    bool is_observed = false;
    bool is_substituted = false;

    bool is_custom() const { return op->declaration->name == "CUSTOM"; }
    bool is_tunable() const { return op->declaration->tuning != Tuning::None && !is_substituted; }
  };

  // Operators that run as one. The tensors between them exist only if the kernel declines.
  struct Group {
    std::vector<Step> steps;
    Epilogue epilogue;
    std::unique_ptr<TunedKernel> kernel;
    bool tune_each_run = false;  // Its weights are not constant.
    std::vector<Tensor*> keys;   // if the kernel is a lookup, what it takes in place of the inputs

    ValueId output() const { return steps.back().op->outputs.front(); }
  };

  class Tabulation;

  Step make_step(const CheckedOperator& op);
  bool fold(const Step& step);
  bool fuse(Group& group, const Step& step, const std::vector<int>& readers);
  bool tune(Group& group);
  void tabulate(const std::vector<int>& readers);
  void lay_out_memory();

  Call call(const Step& step) const;
  std::optional<Diagnostic> check_again(const Step& step) const;
  void run_group(Group& group);
  bool run_tuned(const Group& group);
  void run_step(const Step& step);
  void run_in_declared_types(const Step& step);
  OperatorLabel label(const Group& group) const;

  const CheckedBlock& block_;
  PlanSet& set_;
  bool is_prepared_ = false;
  std::vector<Tensor> tensors_;  // by ValueId
  std::vector<Group> groups_;
  MemoryReservation memory_;
  Buffer arena_;
  std::vector<ValueId> results_;   // have buffers of their own, which callers may keep
  std::vector<ValueId> borrowed_;  // inputs and aliases: they have elements only during a run
  std::vector<std::optional<ValueId>> output_results_;  // the result behind each owned output
};

}  // namespace assay
