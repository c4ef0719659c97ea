// What a suite examines: Assay itself, perhaps with a fault planted, or a vendor's program.
#pragma once

#include <atomic>
#include <functional>

#include "verif/suite/examiner.h"
#include "verif/suite/vendor.h"

namespace assay {

struct Implementation {
  std::string name;
  // A vendor may do anything with an unpredictable graph, but Assay must notice it.
  bool detects_unpredictable;
  std::function<Response(Examiner&)> run;  // gives an output for each that the test names
};

// `fault` may be null.
Implementation assay_itself(const Fault* fault = nullptr);

// docs/verification.md describes the command's placeholders. `cancelled` must outlive the result.
Implementation vendor(const std::string& command, double timeout_seconds,
                      const std::atomic<bool>& cancelled);

}  // namespace assay
