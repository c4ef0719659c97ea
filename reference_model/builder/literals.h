// Reads Arguments as numbers, lists, names and tensors. `what` names the argument in messages.
#pragma once

#include <span>
#include <string_view>

#include "builder/argument.h"
#include "core/diagnostic.h"

namespace assay {

inline constexpr Rule builder_argument{Rule::ErrorIf, "builder.argument",
                                       "the arguments must suit the call"};

template <class... Values>
Error mistake(fmt::format_string<Values...> detail, const Values&... values) {
  return {builder_argument, fmt::vformat(detail, fmt::make_format_args(values...))};
}

// These also take tensors and symbols whose elements are known.
int64_t integer_from(const Argument& argument, std::string_view what);
Ints integers_from(const Argument& argument, std::string_view what);  // flattens nested lists
Arguments items_from(const Argument& argument, std::string_view what);
bool is_list(const Argument& argument);

const std::string& text_from(const Argument& argument, std::string_view what);
DType dtype_from(const Argument& argument, std::string_view what);

// Counts a negative axis from the end.
int64_t axis_from(int64_t axis, int64_t rank);

// The type of a symbol or an array. Plain numbers and fp64 or int64 arrays have none: they adapt.
std::optional<DType> fixed_type(const Argument& argument);

// Its fixed type, or else bool, int32 or fp32 as its numbers need.
DType natural_type(const Argument& argument);

// A new tensor. Floats round, but nothing may overflow or lose a fraction. Integers may take the
// unsigned range if asked. A block-scaled type takes numbers to cast, or its values and scales.
Tensor tensor_from(const Argument& argument, DType dtype, std::string_view what,
                   bool is_unsigned = false);

void require_whole_blocks(const Shape& shape);

// A list of symbols may be spelled out, as in concat(a, b, axis=1). This makes it one argument.
Arguments with_list_at(size_t position, Arguments positional);

// One argument for each of `names`, which is empty if it was not given.
Arguments match_arguments(std::span<const std::string_view> names, const Arguments& positional,
                          const NamedArguments& named);

}  // namespace assay
