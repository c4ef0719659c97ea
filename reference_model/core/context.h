// The options of an evaluation, and the resources that its operators share.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/diagnostic.h"
#include "core/level.h"
#include "core/thread_pool.h"
#include "numeric/isa.h"

namespace assay {

class CustomOperators;

int64_t physical_memory();

struct Options {
  Level level = level_none;
  int threads = 0;  // 0: one for each processor
  Isa isa = available_isas().front();
  bool plain = false;  // Use only the operators' definitions: no tuned kernels and no fusion.
  int64_t max_memory = physical_memory();  // bytes of computed tensors
  int64_t max_iterations = 1'000'000;      // rounds of all loops together, in one evaluation
  bool precise = false;  // Every floating-point tensor is computed, and given, in fp64.
  // Arm's bounds files follow the 1.1 draft for the bias of CONV3D and TRANSPOSE_CONV2D.
  bool arm_bounds = false;
  std::shared_ptr<const CustomOperators> custom_operators;
  // Called between operators, on the thread that runs the graph. It throws to stop the run.
  std::function<void()> checkpoint;
};

class Context {
 public:
  static constexpr Rule memory_limit{Rule::Limit, "limit.memory",
                                     "the tensors must fit in --max-memory"};
  static constexpr Rule iteration_limit{Rule::Limit, "limit.iterations",
                                        "loops must end within --max-iterations rounds"};

  explicit Context(const Options& options) : options_(options), pool_(options.threads) {}

  const Options& options() const { return options_; }
  Isa isa() const { return options_.isa; }
  ThreadPool& pool() { return pool_; }

  // Throws on passing the limit.
  void count_iteration();
  void restart_iterations() { iterations_ = 0; }

 private:
  friend class MemoryReservation;

  Options options_;
  ThreadPool pool_;
  int64_t reserved_ = 0;
  int64_t iterations_ = 0;
};

// A share of the context's memory limit, held for as long as this object lives.
class MemoryReservation {
 public:
  explicit MemoryReservation(Context& context) : context_(context) {}
  ~MemoryReservation() { context_.reserved_ -= bytes_; }
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;

  // Throws on passing the limit.
  void add(int64_t bytes);

 private:
  Context& context_;
  int64_t bytes_ = 0;
};

}  // namespace assay
