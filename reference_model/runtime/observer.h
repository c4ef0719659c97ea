// Watches an evaluation. Only what an observer asks for slows it down.
#pragma once

#include <string>

#include "core/diagnostic.h"
#include "core/graph.h"
#include "kernels/call.h"

namespace assay {

class Observer {
 public:
  virtual ~Observer() = default;

  // Asked once for each computed tensor while planning. One that is wanted is not fused away.
  virtual bool wants(const std::string& /*tensor*/) const { return false; }

  // `value` is valid only during the call.
  virtual void computed(const OperatorLabel& /*by*/, const std::string& /*tensor*/,
                        const Tensor& /*value*/) {}

  // Asked once for each operator while planning. The observer then computes it instead, which is
  // how a faulty implementation is imitated.
  virtual bool substitutes(const Operator& /*op*/) const { return false; }
  virtual void substitute(const Operator& /*op*/, const Call& /*call*/) {}

  virtual bool wants_times() const { return false; }

  // For operators that ran as one, `step.op` is such as "CONV2D+RESCALE+CLAMP".
  virtual void timed(const OperatorLabel& /*step*/, double /*seconds*/) {}
};

}  // namespace assay
