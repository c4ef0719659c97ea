#include "io/mlir/scope.h"

namespace assay::mlir {

std::string Names::claim(const std::string& wanted) {
  std::string name = wanted;
  for (size_t number = taken_.size(); !taken_.insert(name).second; ++number) {
    name = fmt::format("{}_{}", wanted, number);
  }
  return name;
}

TensorId Scope::declare(TensorDeclaration tensor) {
  tensor.name = names_.claim(tensor.name);
  block.tensors.push_back(std::move(tensor));
  return block.tensors.size() - 1;
}

TensorId Scope::declare(const std::string& name, const Type& type) {
  return declare({.name = name, .type = type.tensor, .is_unsigned = type.is_unsigned});
}

TensorId Scope::declare_constant(TensorDeclaration tensor, const std::string& location) {
  const bool is_shape = tensor.type.dtype == DType::Shape;
  const TensorId id = declare(std::move(tensor));
  block.operators.push_back({.op = is_shape ? "CONST_SHAPE" : "CONST",
                             .outputs = {block.tensors[id].name},
                             .location = location});
  constant_locations_.emplace(id, location);
  return id;
}

void Scope::define(std::string_view name, TensorId first, size_t count) {
  if (!definitions_.emplace(name, Definition{first, count}).second) {
    throw source_.error(name, fmt::format("{} is defined twice", excerpt(name)));
  }
}

TensorId Scope::find(const ValueName& use) {
  const auto entry = definitions_.find(use.name);
  if (entry == definitions_.end()) {
    if (outer_ != nullptr) return capture(outer_->find(use));
    throw source_.error(use.name, fmt::format("{} is not defined before here", excerpt(use.name)));
  }
  if (static_cast<size_t>(use.number) >= entry->second.count) {
    throw source_.error(use.name,
                        fmt::format("{} has no result #{}", excerpt(use.name), use.number));
  }
  return entry->second.first + use.number;
}

TensorId Scope::capture(TensorId outside) {
  const auto location = outer_->constant_locations_.find(outside);
  const bool is_constant = location != outer_->constant_locations_.end();
  const auto [entry, is_new] = (is_constant ? copied_constants_ : captures_).try_emplace(outside);
  if (is_new) {
    const TensorDeclaration& tensor = (*outer_)[outside];
    entry->second = is_constant ? declare_constant(tensor, location->second) : declare(tensor);
  }
  return entry->second;
}

}  // namespace assay::mlir
