// What one operator needs of its inputs to give a box of its output.
#pragma once

#include "core/function_ref.h"
#include "verif/compare/crop.h"

namespace assay {

Box whole_box(const Shape& shape);

struct CroppedOperator {
  Box output;  // may be larger than was asked
  std::vector<Box> inputs;
  Span operands{};                                // which inputs stay
  std::map<size_t, std::vector<int64_t>> shapes;  // new values for shape operands
  AttributeMap attributes;
};

// `inner` gives the part to keep of an axis, of that name and size, that the output does not
// decide.
std::optional<CroppedOperator> crop_operator(
    const Trace& trace, size_t step, const Box& output,
    FunctionRef<Span(const std::string& name, int64_t size)> inner);

}  // namespace assay
