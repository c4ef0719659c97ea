// Each parser, followed by what users do with its result. Whatever the bytes, a target must return.
#pragma once

#include <array>
#include <string_view>

#include "io/files.h"

namespace assay::fuzz {

enum class Target : uint8_t { Tosa, Json, Mlir, Arrays, Descriptor };
inline constexpr std::array<std::string_view, 5> target_names{"tosa", "json", "mlir", "arrays",
                                                              "descriptor"};

// Keeps jobs small, so that a slow input is a fault. It must come before anything asks for memory.
void limit_memory(uint64_t bytes);

// Returns whether the input was valid. Throws only on finding a fault. It writes in `scratch`.
bool run(Target target, std::string_view input, const Path& scratch);

}  // namespace assay::fuzz
