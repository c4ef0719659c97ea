// What the tests of the 1.1 draft share.
#pragma once

#include "ops/registry.h"
#include "testing/expectations.h"

namespace assay::testing {

constexpr DType scale_t = DType::Fp8UE8M0;

// Calls `test` with the types of each row that only the draft has.
inline void for_each_draft_row(const std::string& op,
                               const std::function<void(const Types&)>& test) {
  for (const TypeRow& row : find_operator(op)->rows) {
    if (row.needs.draft) test(row.types);
  }
}

// Each of `values` 32 times over, along the last axis.
inline std::vector<double> in_blocks(const std::vector<double>& values) {
  std::vector<double> repeated;
  for (const double value : values) repeated.insert(repeated.end(), scale_block_size, value);
  return repeated;
}

}  // namespace assay::testing
