// The block that a region is becoming, and the values that its operations can see.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/graph.h"
#include "io/mlir/types.h"

namespace assay::mlir {

// Hands out names, each only once.
class Names {
 public:
  std::string claim(const std::string& wanted);

 private:
  std::unordered_set<std::string> taken_;
};

// An index into the block's tensors.
using TensorId = size_t;

class Scope {
 public:
  Scope(const Source& source, Scope* outer) : source_(source), outer_(outer) {}

  // The tensor gets another name if its own is taken.
  TensorId declare(TensorDeclaration tensor);
  TensorId declare(const std::string& name, const Type& type);
  TensorId declare_constant(TensorDeclaration tensor, const std::string& location);

  // Gives a name in the text to `count` tensors that were declared in a row.
  void define(std::string_view name, TensorId first, size_t count);

  // A region may use the values around it, but a block cannot. So a constant from outside is
  // declared again here, and any other value becomes one of the captures().
  TensorId find(const ValueName& use);
  TensorId capture(TensorId outside);

  // For each tensor of the outer scope, the one that stands for it here. They are not yet inputs.
  const std::map<TensorId, TensorId>& captures() const { return captures_; }

  TensorDeclaration& operator[](TensorId id) { return block.tensors[id]; }

  Block block;
  std::map<std::string, TensorId> variables;  // by symbol

 private:
  struct Definition {
    TensorId first;
    size_t count;
  };

  const Source& source_;
  Scope* outer_;
  Names names_;
  std::unordered_map<std::string_view, Definition> definitions_;
  std::unordered_map<TensorId, std::string> constant_locations_;
  std::map<TensorId, TensorId> copied_constants_;
  std::map<TensorId, TensorId> captures_;
};

}  // namespace assay::mlir
