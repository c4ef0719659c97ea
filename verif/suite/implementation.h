// What a suite examines: Assay itself, perhaps with a fault planted, or a vendor's program.
#pragma once

#include <atomic>
#include <functional>

#include "verif/catalogue/catalogue.h"
#include "verif/suite/examiner.h"

namespace assay {

struct Response {
  // Valid with outputs; Illegal if it rejected the graph; anything else if it failed.
  Status status = Status::Valid;
  std::vector<Tensor> outputs;  // one for each that the test names
  std::string message;
};

struct Implementation {
  std::string name;
  // A vendor may do anything with an unpredictable graph, but Assay must notice it.
  bool detects_unpredictable;
  std::function<Response(Examiner&)> run;
};

// `fault` may be null.
Implementation assay_itself(const Fault* fault = nullptr);

// docs/verification.md describes the command's placeholders. `cancelled` must outlive the result.
Implementation vendor(const std::string& command, double timeout_seconds,
                      const std::atomic<bool>& cancelled);

}  // namespace assay
