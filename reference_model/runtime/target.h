// A device, described by what it implements: "TOSA-1.0+INT+int16+8k".
#pragma once

#include <string_view>
#include <vector>

#include "runtime/analysis.h"

namespace assay {

struct Target {
  int minor = 0;  // of TOSA 1
  Features features = 0;
  Level level = level_none;

  static Target parse(std::string_view text);
};

// One diagnostic for each operator that needs something the target lacks.
std::vector<Diagnostic> beyond_target(const Analysis& analysis, const Target& target);

}  // namespace assay
