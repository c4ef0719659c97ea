#include "core/thread_pool.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "numeric/integer.h"

namespace assay {
namespace {

// A few microseconds: below that, handing work over costs more than doing it.
constexpr int64_t least_shared_cost = 30'000;

// A new thread costs far more, and at first often shares its maker's processor.
constexpr int64_t least_shares_to_start = 30;

// A few ranges for each thread even out their speeds.
constexpr int64_t ranges_per_thread = 4;

thread_local bool is_worker = false;

int usable_processors() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

// Operators follow each other within microseconds, sooner than a sleeping thread wakes.
void await_change(const std::atomic<uint32_t>& counter, uint32_t old) {
  for (int spins = 0; spins < 500; ++spins) {
    if (counter != old) return;
    std::this_thread::yield();
  }
  counter.wait(old);
}

}  // namespace

ThreadPool::ThreadPool(int threads) : threads_(threads > 0 ? threads : usable_processors()) {}

ThreadPool::~ThreadPool() {
  if (workers_.empty()) return;
  forget_workers_after_fork();
  range_ = nullptr;
  ++generation_;
  generation_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool ThreadPool::for_ranges(int64_t count, int64_t cost, Range range) {
  const int64_t worth = saturating_multiply(count, cost) / least_shared_cost;
  const int64_t shares = std::min(count, worth);
  if (threads_ == 1 || shares < 2 || (workers_.empty() && worth < least_shares_to_start)) {
    return range(0, count);
  }

  forget_workers_after_fork();
  while (std::ssize(workers_) + 1 < std::min<int64_t>(threads_, shares)) {
    workers_.emplace_back([this, seen = generation_.load()] { work(seen); });
  }
  const int64_t threads = std::ssize(workers_) + 1;
  range_ = &range;
  count_ = count;
  step_ = ceil_divide(count, std::min(round_up(shares, threads), threads * ranges_per_thread));
  next_ = 0;
  succeeded_ = true;
  busy_ = workers_.size();
  ++generation_;
  generation_.notify_all();

  take_ranges();
  for (uint32_t busy = busy_; busy != 0; busy = busy_) await_change(busy_, busy);
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
  return succeeded_;
}

// A child process has none of its parent's threads, so it may neither join nor detach them.
void ThreadPool::forget_workers_after_fork() {
  const int process = getpid();
  if (std::exchange(process_, process) == process) return;
  for (std::thread& worker : workers_) std::construct_at(&worker);
  workers_.clear();
}

void ThreadPool::work(uint32_t seen) {
  is_worker = true;
  for (;; ++seen) {
    await_change(generation_, seen);
    if (range_ == nullptr) return;
    take_ranges();
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::take_ranges() {
  try {
    // The caller works from the front and the others from the back, so that in the next operator
    // a thread mostly reads what is in its own cache. The upper half of `next_` counts the latter.
    const bool from_back = is_worker;
    const int64_t ranges = ceil_divide(count_, step_);
    for (;;) {
      const int64_t ticket = next_.fetch_add(1 + (int64_t{from_back} << 32));
      const int64_t taken = ticket & UINT32_MAX;
      if (taken >= ranges) break;
      const int64_t first =
          step_ * (from_back ? ranges - 1 - (ticket >> 32) : taken - (ticket >> 32));
      if (!(*range_)(first, std::min(first + step_, count_))) succeeded_ = false;
    }
  } catch (...) {
    const std::lock_guard lock(exception_mutex_);
    exception_ = std::current_exception();
  }
}

}  // namespace assay
