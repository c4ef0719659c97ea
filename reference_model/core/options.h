// The options of an evaluation.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/level.h"
#include "numeric/isa.h"

namespace assay {

class CustomOperators;

// The least of the machine's memory, its container's, and the limits that ulimit sets.
int64_t usable_memory();

struct Options {
  Level level = level_none;
  int threads = 0;  // 0: one for each processor
  Isa isa = available_isas().front();
  bool plain = false;  // Use only the operators' definitions: no tuned kernels and no fusion.
  int64_t max_memory = usable_memory();  // bytes of computed tensors
  int64_t max_iterations = 1'000'000;    // rounds of all loops together, in one evaluation
  bool precise = false;  // Every floating-point tensor is computed, and given, in fp64.
  // Arm's bounds files follow the 1.1 draft for the bias of CONV3D and TRANSPOSE_CONV2D.
  bool arm_bounds = false;
  std::shared_ptr<const CustomOperators> custom_operators;
  // Called between operators, on the thread that runs the graph. It throws to stop the run.
  std::function<void()> checkpoint;
};

}  // namespace assay
