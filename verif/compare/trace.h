// The reference's evaluation of a graph, with every tensor of the entry block kept.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "runtime/analysis.h"
#include "runtime/session.h"

namespace assay {

// A graph with static shapes, and its inputs: something that a vendor can be asked to run.
struct Specimen {
  Graph graph;
  std::vector<Tensor> inputs;
};

// A step is an operator that gives or stores a tensor when the graph runs. Its number is its
// position in CheckedBlock::operators, so lists of steps in ascending order are in running order.
using Steps = std::vector<size_t>;

// By ValueId. One that is not known has no elements.
using Values = std::vector<Tensor>;

// One time that a control-flow operator ran a block.
struct InnerRun {
  const CheckedBlock* block;
  int64_t round;
  std::vector<Tensor> inputs;
  Variables variables;
};

class Trace final : private Observer {
 public:
  // Throws if the graph is illegal or unpredictable.
  Trace(Specimen specimen, const Options& options);

  const Specimen& specimen() const { return specimen_; }
  const Options& options() const { return options_; }
  const CheckedBlock& block() const { return session_.analysis().blocks.front(); }
  const Values& values() const { return values_; }
  const Steps& steps() const { return steps_; }

  const CheckedOperator& op(size_t step) const { return block().operators[step]; }
  const Operator& source(size_t step) const { return block().source->operators[op(step).index]; }
  OperatorLabel label(size_t step) const { return block().label(op(step).index); }
  std::string name(ValueId id) const { return std::string(block().values[id].name); }

  // The tensors that a step gives. Variables are not among them.
  std::vector<ValueId> results(size_t step) const;
  std::optional<size_t> writer(ValueId id) const { return writers_[id]; }
  const Steps& readers(ValueId id) const { return readers_[id]; }

  // Whether a value follows from constants alone.
  bool is_fixed(ValueId id) const { return is_fixed_[id]; }

  // Whether a step may read or write a variable.
  bool is_stateful(size_t step) const;
  const Variables& variables_before(size_t step) const;

  // Of a loop, only the rounds 0, 1, 2, 4, 8 and so on are kept.
  std::vector<InnerRun> inner_runs(size_t step) const;

 private:
  bool wants(const std::string& /*tensor*/) const override { return true; }
  void computed(const OperatorLabel& by, const std::string& tensor, const Tensor& value) override;
  bool substitutes(const Operator& op) const override;
  void substitute(const Operator& op, const Call& call) override;
  void index_block();

  Specimen specimen_;
  Options options_;
  Session session_;
  MemoryReservation memory_;
  std::unordered_map<std::string_view, ValueId> ids_;
  Values values_;
  Steps steps_;
  std::vector<std::optional<size_t>> writers_;
  std::vector<Steps> readers_;
  std::vector<bool> is_fixed_;
  std::map<const Operator*, const CheckedOperator*> stateful_;  // in every block
  std::map<size_t, Variables> variables_;                       // from this step on
  std::map<size_t, std::vector<InnerRun>> inner_runs_;
};

}  // namespace assay
