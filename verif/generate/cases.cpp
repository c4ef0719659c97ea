#include "verif/generate/cases.h"

#include <algorithm>

#include "verif/data/special_values.h"

namespace assay {

DType RowCases::type(std::string_view variable) const {
  const auto match = std::ranges::find(op.type_variables, variable);
  return match != op.type_variables.end() ? types[match - op.type_variables.begin()]
                                          : *dtype_named(variable);
}

OperatorCase& RowCases::add(std::string label, std::vector<Tensor> inputs, AttributeMap attributes,
                            Feed feed) {
  return cases.emplace_back(
      OperatorCase{std::move(label), std::move(inputs), std::move(attributes), feed});
}

Tensor RowCases::moderate(DType dtype, const Shape& shape) {
  return info(dtype).is_float ? source.tensor({dtype, shape}, {-4, 4}) : any(dtype, shape);
}

Tensor RowCases::zero_point(DType dtype) {
  return dtype == DType::Int8 ? any(dtype, {1}) : tensor_of({dtype, {1}}, {0});
}

Tensor RowCases::special(int position, DType dtype, const Shape& shape) {
  const bool to_integer = op.name == "CAST" && !info(types.back()).is_float;
  return SpecialData{std::string(op.name), to_integer ? "CAST_FP_TO_INT" : "DEFAULT"}.operand(
      position, {dtype, shape}, source);
}

std::vector<Shape> awkward_shapes(size_t least_rank) {
  std::vector<Shape> shapes{
      {5, 7}, {}, {1}, {259}, {2, 1, 65}, {1, 5, 3, 33}, {2, 3, 1, 4, 17}, {2, 1, 3, 2, 5, 9}};
  std::erase_if(shapes, [&](const Shape& shape) { return shape.size() < least_rank; });
  return shapes;
}

std::vector<std::string> nan_modes(DType dtype) {
  if (info(dtype).is_float) return {"PROPAGATE", "IGNORE"};
  return {"PROPAGATE"};
}

}  // namespace assay
