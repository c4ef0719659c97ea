#include "core/context.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "numeric/integer.h"

namespace assay {

int64_t usable_memory() {
  static const uint64_t bytes = [] {
    uint64_t least = uint64_t{1} * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS}) {
      rlimit limit{};
      if (getrlimit(resource, &limit) == 0) least = std::min<uint64_t>(least, limit.rlim_cur);
    }
    uint64_t allowed = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> allowed ? std::min(least, allowed) : least;
  }();
  return static_cast<int64_t>(bytes);
}

void MemoryReservation::add(int64_t bytes) {
  const int64_t total = saturating_add(context_.reserved_, bytes);
  const int64_t limit = std::min(context_.options().max_memory, int64_t{1} << 60);
  if (total > limit) {
    throw Error(Context::memory_limit,
                fmt::format("they need at least {} bytes, and the limit is {}", total, limit));
  }
  context_.reserved_ = total;
  bytes_ += bytes;
}

void Context::count_iteration() {
  if (options_.checkpoint) options_.checkpoint();
  if (++iterations_ > options_.max_iterations) {
    throw Error(iteration_limit,
                fmt::format("still looping after {} rounds", options_.max_iterations));
  }
}

}  // namespace assay
