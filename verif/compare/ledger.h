// Keeps what is known of each step of a trace, as a Comparison.
#pragma once

#include "verif/compare/comparison.h"
#include "verif/compare/survey.h"

namespace assay {

class Ledger {
 public:
  explicit Ledger(const Trace& trace);

  Station::Standing standing(size_t step) const { return result_.network[station(step)].standing; }
  bool has_findings() const { return !result_.findings.empty(); }
  bool has_faulty(const Steps& steps) const;

  void measure(const Values& seen);
  void set_outputs(Comparison::Outputs outputs) { result_.outputs = outputs; }
  void note(std::string text);
  void count_blocks(int64_t count) { result_.inner_blocks += count; }

  // Steps that are known to be faulty stay so.
  void clear(const Steps& steps);
  void suspect(size_t step);
  void convict(Suspect suspect);

  // What was found inside a block that `step` runs. It replaces a finding against the step itself.
  void convict_inside(size_t step, const std::string& block, std::vector<Finding> findings);

  Comparison close(bool all) &&;

 private:
  size_t station(size_t step) const;

  const Trace& trace_;
  Comparison result_;
};

}  // namespace assay
