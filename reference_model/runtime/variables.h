// The variables of a graph, which all its blocks share and which last from one run to the next.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnostic.h"
#include "core/graph.h"
#include "core/tensor.h"

namespace assay {

class Variables {
 public:
  explicit Variables(const Graph& graph);

  // What is wrong with the declarations.
  const std::vector<Diagnostic>& violations() const { return violations_; }

  const std::vector<std::string>& names() const { return keys_; }

  // By its own name or that of a tensor that declares it.
  std::optional<size_t> find(const std::string& name) const;
  size_t index_of(const TensorDeclaration& declaration) const;

  // It has no elements until it is written, unless it has an initial value.
  Tensor& operator[](size_t i) { return values_[i]; }
  const Tensor& operator[](size_t i) const { return values_[i]; }

  // As the graph declares it.
  const TensorType& type(size_t i) const { return types_[i]; }

  void widen();

  // Goes back to the values of an earlier copy.
  void restore(const Variables& earlier);

 private:
  void declare(const TensorDeclaration& declaration, bool again_in_block);

  std::vector<std::string> keys_;
  std::vector<TensorType> types_;
  std::vector<Tensor> values_;
  std::map<std::string, size_t> by_key_;
  std::map<std::string, size_t> by_tensor_name_;
  std::vector<Diagnostic> violations_;
};

}  // namespace assay
