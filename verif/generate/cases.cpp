#include "verif/generate/cases.h"

#include <algorithm>

#include "core/text.h"
#include "numeric/integer.h"
#include "verif/data/special_values.h"

namespace assay {

DType RowCases::type(std::string_view variable) const {
  const auto match = std::ranges::find(op.type_variables, variable);
  return match != op.type_variables.end() ? types[match - op.type_variables.begin()]
                                          : *dtype_named(variable);
}

DType RowCases::scaled(std::string_view variable) const {
  const bool has_scales = has_separate_scales(op) && type("scale_t") != DType::Unknown;
  return has_scales ? block_scaled_type(type(variable)) : type(variable);
}

// There are about as many shares as cases: a prime number, to stay out of step with the types.
bool RowCases::takes_next() {
  const size_t shares = op.name.starts_with("MATMUL") ? 17 : 23;
  return offered++ == 0 || !share || offered % shares == *share % shares;
}

int64_t RowCases::block() const {
  int64_t block = 1;
  for (const DType dtype : types) {
    if (is_block_scaled(dtype) || (has_separate_scales(op) && dtype == DType::Fp8UE8M0)) {
      return scale_block_size;
    }
    if (info(dtype).is_float && info(dtype).bits < 8) block = 4;
  }
  return block;
}

Shape RowCases::fit(Shape shape) const {
  if (!shape.empty()) shape.back() = round_up(shape.back(), block());
  return shape;
}

std::vector<Shape> RowCases::shapes(size_t least_rank) const {
  std::vector<Shape> all;
  for (const Shape& shape : std::vector<Shape>{{5, 7},
                                               {},
                                               {1},
                                               {259},
                                               {2, 1, 65},
                                               {1, 5, 3, 33},
                                               {2, 3, 1, 4, 17},
                                               {2, 1, 3, 2, 5, 9}}) {
    if (shape.size() >= least_rank && (block() == 1 || !shape.empty())) all.push_back(fit(shape));
  }
  return all;
}

OperatorCase& RowCases::add(std::string label, std::vector<Tensor> inputs, AttributeMap attributes,
                            Feed feed) {
  return cases.emplace_back(
      OperatorCase{std::move(label), std::move(inputs), std::move(attributes), feed});
}

// An int64 gets more bits than a double holds, but leaves room for one sum.
Tensor RowCases::any(DType dtype, const Shape& shape) {
  if (dtype != DType::Int64) return source.tensor({dtype, shape});
  Tensor wide = Tensor::uninitialised({dtype, shape});
  for (int64_t i = 0; i < wide.size(); ++i)
    wide.set_integer(i, source.integer(INT64_MIN / 2 + 1, INT64_MAX / 2));
  return wide;
}

Tensor RowCases::moderate(DType dtype, const Shape& shape) {
  return info(dtype).is_float ? source.tensor({dtype, shape}, {-4, 4}) : any(dtype, shape);
}

Tensor RowCases::zero_point(DType dtype) {
  return dtype == DType::Int8 ? any(dtype, {1}) : tensor_of({dtype, {1}}, {0});
}

Tensor RowCases::special(int position, DType dtype, const Shape& shape) {
  // Casting special values would leave few blocks whose scale is not NaN.
  if (is_block_scaled(dtype)) {
    const Tensor values = special(position, info(dtype).values, shape);
    return Tensor::with_scales(values, source.tensor(TensorType{dtype, shape}.scales(), {0.25, 4}));
  }
  const bool to_integer = op.name == "CAST" && !info(types.back()).is_float;
  return SpecialData{std::string(op.name), to_integer ? "CAST_FP_TO_INT" : "DEFAULT"}.operand(
      position, {dtype, shape}, source);
}

RowCases cases_for(const Declaration& op, size_t row, uint64_t seed, const Version& version) {
  constexpr size_t most_rows_in_full = 200;
  RowCases cases{op, op.rows[row].types, DataSource(seed), version.minor > 0};
  if (op.rows[row].needs.draft && op.rows.size() > most_rows_in_full) cases.share = row;
  if (op.role == Role::ControlFlow || op.role == Role::Variable) return cases;
  for (const auto add :
       {add_rescale_cases, add_block_cast_cases, add_shape_cases, add_movement_cases,
        add_window_cases, add_sum_cases, add_elementwise_cases}) {
    if (add(cases)) break;
  }
  for (OperatorCase& test : cases.cases) {
    test.attributes["block_size"] = cases.block() > 1 ? "BLOCK_SIZE_32" : "BLOCK_SIZE_1";
  }
  return cases;
}

GraphCase::GraphCase(std::string name, std::string_view op, const Builder& builder,
                     std::string_view broken_rule)
    : name(std::move(name)),
      operator_name(op),
      folder(lower_case(op)),
      graph(builder.build()),
      inputs(builder.samples()),
      broken_rule(broken_rule) {}

std::vector<std::string> nan_modes(DType dtype) {
  if (info(dtype).is_float) return {"PROPAGATE", "IGNORE"};
  return {"PROPAGATE"};
}

}  // namespace assay
