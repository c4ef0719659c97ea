// The resources that the operators of an evaluation share.
#pragma once

#include <cstdint>

#include "core/diagnostic.h"
#include "core/options.h"
#include "core/thread_pool.h"

namespace assay {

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
