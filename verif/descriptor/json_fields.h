// The JSON in a descriptor's "meta": accuracy rules, and recipes for inputs.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/tensor.h"
#include "ops/accuracy.h"

namespace assay {

// An entry of meta.compliance.tensors, less its type and shape.
accuracy::Rule rule_from_json(const nlohmann::json& entry);
nlohmann::json rule_to_json(const accuracy::Rule& rule);

// `recipes` is meta.data_gen.tensors, which has an entry called `name`.
Tensor generate_tensor(const nlohmann::json& recipes, const std::string& name,
                       const TensorType& type);

}  // namespace assay
