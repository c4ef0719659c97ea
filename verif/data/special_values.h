// The values at the edges of each type, combined so that they break no REQUIRE.
#pragma once

#include <string>
#include <vector>

#include "verif/data/source.h"

namespace assay {

std::vector<double> special_values(DType dtype);

struct SpecialData {
  std::string op;
  std::string set = "DEFAULT";  // as descriptors name it
  int64_t start = 0;
  bool is_unsigned = false;
  bool exact_sums =
      false;  // Sums get only values with which no order of adding rounds or overflows.

  // The operands of an elementwise operator pair up when they have the same shape and `start`.
  Tensor operand(int position, const TensorType& type, DataSource& source) const;

  // How many elements it takes to reach every combination.
  int64_t period(DType dtype) const;
};

}  // namespace assay
