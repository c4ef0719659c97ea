// Cases for DIM and the operators on shapes. A result is seen as the multiples of a TILE, so each
// is short, and its entries are small and positive.
#include "verif/generate/cases.h"

namespace assay {
namespace {

void add_shapes(RowCases& row, const std::string& label, const std::vector<Ints>& operands,
                size_t length, const AttributeMap& attributes = {}) {
  std::vector<Tensor> inputs;
  inputs.reserve(operands.size());
  for (const Ints& operand : operands) inputs.push_back(shape_value(operand));
  row.add(label, inputs, attributes).shape_length = length;
}

// Operands that give results from 1 to about 6. Wide ones need more than 32 bits, where they can.
std::vector<Ints> arithmetic_operands(RowCases& row, size_t length, bool wide) {
  const std::string_view op = row.op.name;
  std::vector<Ints> operands(row.op.inputs.size());
  for (size_t i = 0; i < length; ++i) {
    const int64_t result = row.source.integer(1, 3);
    const int64_t other = row.source.integer(4, 9) << (wide ? 35 : 0);
    const int64_t rest = row.source.one_of<int64_t>({0, 1, other - 1});
    std::array<int64_t, 2> pair{result * other + rest, other};  // a division
    if (op == "ADD_SHAPE") pair = {result - other, other};
    if (op == "SUB_SHAPE") pair = {result + other, other};
    if (op == "MUL_SHAPE") pair = {wide ? -result : result, wide ? -2 : 2};
    if (op == "MOD_SHAPE") pair = {rest % 7 * other + result, other};
    if (op == "MAX_SHAPE") pair = {result, wide ? -other : 2};
    if (op == "MIN_SHAPE") pair = {wide ? other : 2, result};
    if (op == "EXP2_SHAPE") pair = {result - 1};
    if (op.starts_with("LOG2_")) pair = {(int64_t{2} << (wide ? 35 : result)) + rest % 3 - 1};
    for (size_t side = 0; side < operands.size(); ++side) operands[side].push_back(pair[side]);
  }
  return operands;
}

}  // namespace

bool add_shape_cases(RowCases& row) {
  const std::string_view op = row.op.name;
  if (op == "DIM") {
    for (const Shape& shape : row.shapes(1)) {
      const int64_t axis = row.source.integer(0, std::ssize(shape) - 1);
      row.add("random", {row.any(row.types[0], shape)}, {{"axis", axis}}).shape_length = 1;
    }
  } else if (op == "CONST_SHAPE") {
    return false;  // It is in most other tests.
  } else if (op == "CONCAT_SHAPE") {
    add_shapes(row, "two", {{2, 3}, {4}}, 3);
    add_shapes(row, "one", {{5, 1, 2}}, 3);
    add_shapes(row, "six", {{3}, {1}, {2}, {4}, {1}, {2}}, 6);
  } else if (op == "SLICE_SHAPE") {
    Ints longest(level_8k.max_shape_length);
    for (int64_t& entry : longest) entry = row.source.integer(1, 4);
    for (const auto& [start, size] : {std::pair{1, 2}, {0, 1}, {10, 6}, {15, 1}}) {
      add_shapes(row, "random", {longest}, size);
      for (const int operand : {start, size}) {
        row.cases.back().inputs.push_back(tensor_of({DType::Int32, {1}}, {1.0 * operand}));
      }
    }
  } else if (op == "ASSERT_EQUAL_SHAPE") {
    const Ints longest(level_8k.max_shape_length, int64_t{1} << 40);
    add_shapes(row, "equal", {{2, 3}, {2, 3}}, 0, {{"allow_broadcast", false}});
    add_shapes(row, "longest", {longest, longest}, 0, {{"allow_broadcast", false}});
    add_shapes(row, "broadcast", {{1, 3, 4}, {2, 1, 4}}, 0, {{"allow_broadcast", true}});
  } else if (op.ends_with("_SHAPE")) {
    for (const size_t length : {3, 1, 6}) {
      add_shapes(row, "random", arithmetic_operands(row, length, false), length);
    }
    add_shapes(row, "wide", arithmetic_operands(row, 2, true), 2);
  }
  return !row.cases.empty();
}

}  // namespace assay
