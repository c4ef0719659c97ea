// Judges many of a vendor's tensors at once. Each is held to what the vendor's own earlier tensors
// lead to, so neither legal drift nor an earlier fault counts against it.
#pragma once

#include "verif/compare/bench.h"
#include "verif/compare/cut.h"

namespace assay {

// Steps that fail together.
struct Suspect {
  Steps steps;
  Specimen specimen;
  Failure failure;
};

// `outputs` in their places among the trace's values.
Values placed(const Trace& trace, const ValueIds& ids, std::span<const Tensor> outputs);

// Judges one step's results together with the steps back to the nearest tensors that are `seen`.
// Where those differ from `trusted`, which the vendor is known to reach legally, that is.
std::optional<Suspect> survey_step(const Trace& trace, size_t step, const Values& seen,
                                   const Values& trusted);

// Judges one step's results, which the vendor computed from the reference's values.
std::optional<Suspect> judge_alone(const Trace& trace, size_t step, const Values& seen);

// Sets of tensors to expose. For any few operators in a row, one set leaves them free to fuse and
// shows their result. Sets that would show nothing new are left out.
std::vector<ValueIds> sparse_exposures(const Trace& trace);

}  // namespace assay
