// Shares loops between threads. Threads start only when a loop is long enough to need them.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/function_ref.h"

namespace assay {

class ThreadPool {
 public:
  // Runs the items [first, last) and returns whether all of them succeeded.
  using Range = FunctionRef<bool(int64_t first, int64_t last)>;

  // `threads` counts the caller; 0 means one for each processor that this process may use.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return threads_; }

  // Covers [0, count) with calls of `range`, and returns whether all of them succeeded. `cost` is
  // the rough work of one item, where adding two numbers in a vectorised loop is 1.
  bool for_ranges(int64_t count, int64_t cost, Range range);

 private:
  void work(uint32_t seen);
  void take_ranges();
  void forget_workers_after_fork();

  int threads_;
  std::vector<std::thread> workers_;
  int process_ = 0;                       // that started the workers
  std::atomic<uint32_t> generation_ = 0;  // advances for each loop, and once more to stop
  std::atomic<uint32_t> busy_ = 0;        // workers that have not finished this generation

  const Range* range_ = nullptr;  // null tells the workers to stop
  int64_t count_ = 0;
  int64_t step_ = 0;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> succeeded_ = true;
  std::mutex exception_mutex_;
  std::exception_ptr exception_;
};

}  // namespace assay
