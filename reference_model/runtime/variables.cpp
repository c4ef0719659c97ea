#include "runtime/variables.h"

#include <algorithm>
#include <set>

#include "core/packing.h"
#include "ops/general_rules.h"

namespace assay {

Variables::Variables(const Graph& graph) {
  for (const Block& block : graph.blocks) {
    std::set<std::string_view> seen;
    for (const TensorDeclaration& tensor : block.tensors) {
      if (tensor.variable) declare(tensor, !seen.insert(tensor.variable_key()).second);
    }
  }
}

void Variables::declare(const TensorDeclaration& declaration, bool again_in_block) {
  const std::string& key = declaration.variable_key();
  const auto [entry, is_new] = by_key_.try_emplace(key, keys_.size());
  by_tensor_name_.try_emplace(declaration.name, entry->second);
  if (is_new) {
    keys_.push_back(key);
    types_.push_back(declaration.type);
    values_.emplace_back(declaration.type);
  }
  Tensor& initial = values_[entry->second];
  const auto violate = [&](const Rule& rule, const std::string& detail) {
    violations_.push_back(Diagnostic::of(rule, fmt::format("variable \"{}\": {}", key, detail)));
  };

  if (again_in_block) return violate(rule::variable_unique, "one block declares it twice");
  if (initial.type() != declaration.type) {
    return violate(rule::variable_unique,
                   fmt::format("it is both {} and {}", to_string(initial.type()),
                               to_string(declaration.type)));
  }
  // A shape that is not sound is reported where the variable is used.
  if (declaration.data.empty() || initial.has_data() || !declaration.type.holds_elements()) return;
  if (const auto fault = packing_fault(declaration.type, declaration.data)) {
    return violate(rule::variable_initial, *fault);
  }
  initial = unpack(declaration.type, declaration.data);
}

std::optional<size_t> Variables::find(const std::string& name) const {
  for (const auto* names : {&by_tensor_name_, &by_key_}) {
    if (const auto entry = names->find(name); entry != names->end()) return entry->second;
  }
  return std::nullopt;
}

size_t Variables::index_of(const TensorDeclaration& declaration) const {
  return by_key_.at(declaration.variable_key());
}

void Variables::widen() {
  for (Tensor& value : values_) value = value.widened();
}

// Plans point at the elements of `values_`, so it must not move.
void Variables::restore(const Variables& earlier) {
  std::ranges::copy(earlier.values_, values_.begin());
}

}  // namespace assay
