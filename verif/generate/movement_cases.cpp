// Cases for the operators that only move elements.
#include <algorithm>

#include "verif/generate/cases.h"

namespace assay {
namespace {

// The operands after the first, and the attributes, for an input of this shape.
void add_layout(RowCases& row, const std::string& label, const Tensor& input) {
  const std::string_view op = row.op.name;
  DataSource& source = row.source;
  const Shape& shape = input.shape();
  const int64_t rank = input.rank();
  const auto per_axis = [&](const auto& value) {
    Ints values;
    for (int64_t axis = 0; axis < rank; ++axis) values.push_back(value(axis));
    return values;
  };
  const int64_t axis = rank > 0 ? source.integer(0, rank - 1) : 0;
  OperatorCase& added = row.add(label, {input}, {{"axis", axis}});

  if (op == "CONCAT") {
    for (int64_t i = row.cases.size() == 1 ? 1 : source.integer(0, 3); i > 0; --i) {
      Shape other = shape;
      other[axis] = source.integer(1, 4);
      added.inputs.push_back(row.any(input.dtype(), other));
    }
  } else if (op == "PAD") {
    Ints padding(2 * rank);
    for (int64_t& amount : padding) amount = source.integer(0, rank > 4 ? 1 : 3);
    ++padding.back();
    // For int32, a value that fp32 cannot hold.
    const Tensor value = input.dtype() == DType::Int32 && label == "special"
                             ? tensor_of({DType::Int32, {1}}, {0x1p24 + 1})
                             : row.any(input.dtype(), {1});
    added.inputs.insert(added.inputs.end(), {shape_value(padding), value});
  } else if (op == "RESHAPE") {
    Shape reshaped(input.size() == 1 && rank > 0 ? 0 : source.integer(1, 6), 1);
    for (size_t i = 0; i < shape.size() && !reshaped.empty(); ++i)
      reshaped[source.integer(0, std::ssize(reshaped) - 1)] *= shape[i];
    added.inputs.push_back(shape_value(reshaped));
  } else if (op == "SLICE") {
    const Ints start = per_axis([&](int64_t i) { return source.integer(0, shape[i] / 2); });
    const Ints size = per_axis([&](int64_t i) {
      return source.chance() ? shape[i] - start[i] : source.integer(1, shape[i] - start[i]);
    });
    added.inputs.insert(added.inputs.end(), {shape_value(start), shape_value(size)});
  } else if (op == "TILE") {
    added.inputs.push_back(shape_value(
        per_axis([&](int64_t i) { return i == axis ? 3 : source.integer(1, rank > 4 ? 1 : 2); })));
  } else if (op == "TRANSPOSE") {
    added.attributes["perms"] =
        source.distinct_indices({DType::Int32, {rank}}, rank - 1).integers();
  }
}

void add_indexed(RowCases& row) {
  const DType dtype = row.types[1];
  // {N, K, W, C}
  for (const Shape& s : std::vector<Shape>{{2, 5, 3, 4},
                                           {1, 1, 1, 1},
                                           {3, 17, 17, 1},
                                           {1, 300, 7, 33},
                                           {2, 4, 40, 9},
                                           {1, 70'000, 5, 1}}) {
    const TensorType indices{DType::Int32, {s[0], s[2]}};
    const Tensor values = row.cases.size() == 3 ? row.special(0, dtype, {s[0], s[1], s[3]})
                                                : row.any(dtype, {s[0], s[1], s[3]});
    if (row.op.name == "GATHER") {
      Tensor positions = row.source.tensor(indices, {0, s[1] - 1.0});
      positions.set_integer(0, s[1] - 1);
      row.add("random", {values, positions});
    } else if (s[2] <= s[1]) {
      row.add("random", {values, row.source.distinct_indices(indices, s[1] - 1),
                         row.any(dtype, {s[0], s[2], s[3]})});
    }
  }
}

}  // namespace

bool add_movement_cases(RowCases& row) {
  constexpr std::array layout{"CONCAT", "PAD",       "RESHAPE",  "REVERSE", "SLICE",
                              "TILE",   "TRANSPOSE", "IDENTITY", "CONST"};
  if (row.op.name == "GATHER" || row.op.name == "SCATTER") {
    add_indexed(row);
  } else if (std::ranges::count(layout, row.op.name) > 0) {
    const DType dtype = row.types[0];
    for (const Shape& shape : awkward_shapes(row.op.outputs[0].min_rank))
      add_layout(row, "random", row.any(dtype, shape));
    add_layout(row, "special", row.special(0, dtype, {3, 21}));
    if (row.op.name == "CONCAT") {
      std::vector<Tensor> longest(level_8k.max_tensor_list_size);
      for (Tensor& input : longest) input = row.any(dtype, {2, 1});
      row.add("max_list", longest, {{"axis", int64_t{1}}});
    }
  }
  return !row.cases.empty();
}

}  // namespace assay
