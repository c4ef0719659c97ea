// Resolves a block's names and orders its operators, whatever order they were stored in.
#pragma once

#include <set>
#include <vector>

#include "runtime/analysis.h"

namespace assay {

// The blocks that use variables, themselves or through their control flow.
std::set<std::string_view> blocks_with_variables(const Graph& graph);

// Fills in the values, inputs, outputs and operators of `block`, from its source.
void wire(CheckedBlock& block, const Variables& variables,
          const std::set<std::string_view>& blocks_with_variables,
          std::vector<Diagnostic>& violations);

}  // namespace assay
