#include "core/context.h"

#include <unistd.h>

#include <algorithm>

#include "numeric/integer.h"

namespace assay {

int64_t physical_memory() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGE_SIZE); }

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
