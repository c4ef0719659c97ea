#include "io/mlir/order.h"

#include <unordered_map>

#include "io/mlir/attributes.h"

namespace assay::mlir {

std::vector<const Operator*> in_order_of_use(const Block& block, bool has_variables) {
  const std::vector<Operator>& all = block.operators;
  std::unordered_map<std::string_view, size_t> writers;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].op.starts_with("VARIABLE") && all[i].op != "VARIABLE_READ") continue;
    for (const std::string& output : all[i].outputs) writers.emplace(output, i);
  }
  std::vector<std::vector<size_t>> needs(all.size());
  for (size_t i = 0, last_stateful = 0; i < all.size(); ++i) {
    for (const std::string& input : all[i].inputs) {
      if (writers.contains(input)) needs[i].push_back(writers[input]);
    }
    if (has_variables &&
        (all[i].op.starts_with("VARIABLE") || !region_attributes(all[i].op).empty())) {
      if (last_stateful > 0) needs[i].push_back(last_stateful - 1);
      last_stateful = i + 1;
    }
  }

  std::vector<const Operator*> ordered;
  std::vector<bool> is_reached(all.size());
  std::vector<size_t> path;
  const auto reach = [&](size_t i) {
    if (!is_reached[i]) path.push_back(i);
    is_reached[i] = true;
  };
  for (size_t first = 0; first < all.size(); ++first) {
    for (reach(first); !path.empty();) {
      if (std::vector<size_t>& pending = needs[path.back()]; !pending.empty()) {
        reach(pending.back());
        pending.pop_back();
      } else {
        ordered.push_back(&all[path.back()]);
        path.pop_back();
      }
    }
  }
  return ordered;
}

}  // namespace assay::mlir
