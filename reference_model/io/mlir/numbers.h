// One element of a constant, between its literal and its bits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "numeric/dtype.h"

namespace assay::mlir {

// Nothing, if the type cannot hold the literal. Decimal floats are rounded to nearest, as in MLIR.
std::optional<uint64_t> read_number(std::string_view literal, DType dtype);

// A literal that gives exactly these bits.
std::string write_number(uint64_t bits, DType dtype, bool is_unsigned);

}  // namespace assay::mlir
