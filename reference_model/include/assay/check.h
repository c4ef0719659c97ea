// What can be said of a graph without running it.
#pragma once

#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/graph.h"
#include "core/level.h"

namespace assay {

struct Findings {
  Status status = Status::Valid;
  std::vector<Diagnostic> violations;
  std::vector<Diagnostic> violations_if_run;  // in branches and loop bodies, which may never run

  // What a device needs for the graph.
  std::vector<std::string_view> profiles;  // such as "PRO-INT"
  bool either_profile = false;
  std::vector<std::string_view> extensions;
  bool fits_8k = true;
};

// `target`, if given, describes a device, as in "TOSA-1.0+INT+int16+8k".
Findings check_graph(const Graph& graph, const Level& level = level_none,
                     std::string_view target = {});

}  // namespace assay
