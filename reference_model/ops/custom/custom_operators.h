// Implementations of CUSTOM operators, which a run is given through its Options.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/tensor.h"

namespace assay {

struct CustomCall {
  std::span<const Tensor> inputs;  // valid only during the call
  std::span<Tensor> outputs;       // zeros of the declared types, to be written in place
  std::string_view attributes;     // the operator's implementation_attrs
};

// It throws to stop the run. Runs on several threads call it at the same time.
using CustomOperator = std::function<void(const CustomCall&)>;

class CustomOperators {
 public:
  // Replaces any earlier implementation of the same operator.
  void add(const std::string& domain, const std::string& name, CustomOperator implementation) {
    operators_[{domain, name}] = std::move(implementation);
  }

  // Null if there is none.
  const CustomOperator* find(const std::string& domain, const std::string& name) const {
    const auto entry = operators_.find({domain, name});
    return entry != operators_.end() ? &entry->second : nullptr;
  }

 private:
  std::map<std::pair<std::string, std::string>, CustomOperator> operators_;
};

}  // namespace assay
