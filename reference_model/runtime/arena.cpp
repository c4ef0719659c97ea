#include "runtime/arena.h"

#include <iterator>

#include "numeric/integer.h"

namespace assay {
namespace {

int64_t whole_lines(int64_t bytes) { return saturating_add(bytes, 63) / 64 * 64; }

}  // namespace

int64_t ArenaLayout::place(int64_t bytes) {
  bytes = whole_lines(bytes);
  if (const auto fit = by_size_.lower_bound({bytes, 0}); fit != by_size_.end()) {
    const auto [size, offset] = *fit;
    remove_gap(offset, size);
    if (size > bytes) add_gap(offset + bytes, size - bytes);
    return offset;
  }
  int64_t offset = size_;
  if (!gaps_.empty()) {
    const auto [last, size] = *gaps_.rbegin();
    if (last + size == size_) remove_gap(offset = last, size);
  }
  size_ = saturating_add(offset, bytes);
  return offset;
}

void ArenaLayout::release(int64_t offset, int64_t bytes) {
  bytes = whole_lines(bytes);
  if (const auto after = gaps_.find(offset + bytes); after != gaps_.end()) {
    bytes += after->second;
    remove_gap(after->first, after->second);
  }
  if (const auto after = gaps_.lower_bound(offset); after != gaps_.begin()) {
    const auto [before, size] = *std::prev(after);
    if (before + size == offset) {
      remove_gap(offset = before, size);
      bytes += size;
    }
  }
  add_gap(offset, bytes);
}

void ArenaLayout::add_gap(int64_t offset, int64_t bytes) {
  gaps_.emplace(offset, bytes);
  by_size_.emplace(bytes, offset);
}

void ArenaLayout::remove_gap(int64_t offset, int64_t bytes) {
  gaps_.erase(offset);
  by_size_.erase({bytes, offset});
}

}  // namespace assay
