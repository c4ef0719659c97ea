// Evaluates a graph in fp64, and gives each output the rule and bounds of the operator that made
// it.
#pragma once

#include <map>
#include <set>

#include "runtime/analysis.h"
#include "runtime/session.h"
#include "verif/accuracy/judge.h"

namespace assay {

class PreciseSession final : private Observer {
 public:
  // `watcher` is shown the tensors that it wants.
  PreciseSession(const Graph& graph, Options options, Observer* watcher = nullptr);

  Session& session() { return session_; }

  // Bounds can take longer than the results, so they are optional.
  std::vector<Expectation> run(std::span<const Tensor> inputs, bool with_bounds = true);

 private:
  bool wants(const std::string& tensor) const override {
    return wanted_.contains(tensor) || (watcher_ != nullptr && watcher_->wants(tensor));
  }
  void computed(const OperatorLabel& by, const std::string& tensor, const Tensor& value) override;

  Observer* watcher_;
  std::set<std::string> wanted_;  // the operands of the operators that make outputs
  std::map<std::string, Tensor, std::less<>> seen_;
  Session session_;
};

// Whether the specification allows only one result for this operator, given its inputs.
bool is_exact(const CheckedBlock& block, const CheckedOperator& op, Context& context);

}  // namespace assay
