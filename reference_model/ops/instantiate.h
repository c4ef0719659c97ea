// Holds one operator of a graph to its declaration.
#pragma once

#include <memory>

#include "core/graph.h"
#include "ops/declaration.h"

namespace assay {

struct Instance {
  std::unique_ptr<Node> node;  // null if the operator does not match its tables
  size_t row = 0;
};

// Checks the operand counts, types, attributes and shapes, and then the operator's own rules.
// Findings go to `site`, whose outputs get their dynamic dimensions filled in.
Instance instantiate(const Declaration& declaration, const AttributeMap& attributes,
                     const Version& version, Site& site);

}  // namespace assay
