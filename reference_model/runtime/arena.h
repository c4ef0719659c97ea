// Places tensors in one block of memory, so that those not alive together share it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

namespace assay {

class ArenaLayout {
 public:
  // Returns the offset of the smallest gap that fits, aligned to a cache line.
  int64_t place(int64_t bytes);
  void release(int64_t offset, int64_t bytes);

  // Saturates instead of overflowing.
  int64_t size() const { return size_; }

 private:
  void add_gap(int64_t offset, int64_t bytes);
  void remove_gap(int64_t offset, int64_t bytes);

  int64_t size_ = 0;
  std::map<int64_t, int64_t> gaps_;                // offset to size
  std::set<std::pair<int64_t, int64_t>> by_size_;  // size and offset
};

}  // namespace assay
