#include "api/recent_models.h"

#include <algorithm>

#include "numeric/integer.h"

namespace assay {
namespace {

constexpr size_t most_models = 8;
constexpr int64_t most_bytes = 256 << 20;

// About the most that its plans can hold, which a dynamic shape leaves open.
int64_t memory_bound(const Graph& graph) {
  int64_t bytes = 0;
  for (const Block& block : graph.blocks) {
    for (const TensorDeclaration& tensor : block.tensors) {
      if (!tensor.type.is_static()) return INT64_MAX;
      bytes = saturating_add(bytes, std::max<int64_t>(tensor.type.bytes(), 0));
    }
  }
  return bytes;
}

}  // namespace

std::shared_ptr<Model> RecentModels::find(std::string_view contents, const Options& options) {
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& each) {
    const Options& kept = each.model->options();
    return kept.level.name == options.level.name && kept.precise == options.precise &&
           each.contents.text() == contents;
  });
  if (entry == entries_.end() || options.custom_operators) return nullptr;
  entries_.splice(entries_.begin(), entries_, entry);
  return entry->model;
}

void RecentModels::keep(Bytes contents, std::shared_ptr<Model> model) {
  const int64_t bytes = saturating_add(memory_bound(model->graph()), std::ssize(contents.text()));
  if (bytes > most_bytes || !model->variable_names().empty() || model->options().custom_operators) {
    return;
  }
  entries_.push_front({std::move(contents), std::move(model), bytes});
  for (bytes_ += bytes; entries_.size() > most_models || bytes_ > most_bytes; entries_.pop_back()) {
    bytes_ -= entries_.back().bytes;
  }
}

}  // namespace assay
