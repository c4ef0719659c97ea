// Cases for the operators that only move elements.
#include <algorithm>

#include "verif/generate/cases.h"

namespace assay {
namespace {

// The operands after the first, and the attributes, for an input of this shape.
void add_layout(RowCases& row, const std::string& label, const Tensor& input) {
  const std::string_view op = row.op.name;
  DataSource& source = row.source;
  // Block-scaled values move in whole blocks, so sizes here count those.
  const bool has_blocks = is_block_scaled(input.dtype());
  const Shape shape = has_blocks ? input.type().scales().shape : input.shape();
  const auto in_elements = [&](Shape sizes) {
    if (has_blocks) sizes.back() *= scale_block_size;
    return sizes;
  };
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
      added.inputs.push_back(row.any(input.dtype(), in_elements(other)));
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
  } else if (op.starts_with("RESHAPE")) {
    Shape reshaped(input.size() == 1 && rank > 0 ? 0 : source.integer(1, 6), 1);
    for (size_t i = 0; i < shape.size() && !reshaped.empty(); ++i)
      reshaped[source.integer(0, std::ssize(reshaped) - 1)] *= shape[i];
    added.inputs.push_back(shape_value(in_elements(reshaped)));
  } else if (op == "SLICE") {
    const Ints start = per_axis([&](int64_t i) { return source.integer(0, shape[i] / 2); });
    const Ints size = per_axis([&](int64_t i) {
      return source.chance() ? shape[i] - start[i] : source.integer(1, shape[i] - start[i]);
    });
    added.inputs.insert(added.inputs.end(),
                        {shape_value(in_elements(start)), shape_value(in_elements(size))});
  } else if (op == "TILE") {
    added.inputs.push_back(shape_value(
        per_axis([&](int64_t i) { return i == axis ? 3 : source.integer(1, rank > 4 ? 1 : 2); })));
  } else if (op == "TRANSPOSE") {
    const int64_t moved = has_blocks ? rank - 1 : rank;
    Ints perms = source.distinct_indices({DType::Int32, {moved}}, moved - 1).integers();
    if (has_blocks) perms.push_back(moved);
    added.attributes["perms"] = perms;
  }
}

void add_indexed(RowCases& row) {
  const DType dtype = row.scaled("in_out_t");
  // {N, K, W, C}
  for (const Shape& sizes : std::vector<Shape>{{2, 5, 3, 4},
                                               {1, 1, 1, 1},
                                               {3, 17, 17, 1},
                                               {1, 300, 7, 33},
                                               {2, 4, 40, 9},
                                               {1, 70'000, 5, 1}}) {
    const Shape s = row.fit(sizes);
    if (s[1] * s[3] > 100'000) continue;
    const TensorType indices{row.type("index_t"), {s[0], s[2]}};
    const Tensor values = row.cases.size() == 3 ? row.special(0, dtype, {s[0], s[1], s[3]})
                                                : row.any(dtype, {s[0], s[1], s[3]});
    if (row.op.name != "SCATTER") {
      const bool takes_rows = row.op.name != "GATHER";
      const int64_t count = takes_rows ? std::min<int64_t>(s[1], 2 + row.cases.size()) : 1;
      Tensor positions = row.source.tensor(indices, {0, 1.0 * (s[1] - count)});
      positions.set_integer(0, s[1] - count);
      OperatorCase& added = row.add("random", {values, positions});
      if (takes_rows) added.inputs.push_back(tensor_of({DType::Int32, {1}}, {1.0 * count}));
    } else if (s[2] <= s[1]) {
      row.add("random", {values, row.source.distinct_indices(indices, s[1] - 1),
                         row.any(dtype, {s[0], s[2], s[3]})});
    }
  }
}

}  // namespace

bool add_movement_cases(RowCases& row) {
  constexpr std::array layout{"CONCAT", "PAD",       "RESHAPE",  "REVERSE", "SLICE",
                              "TILE",   "TRANSPOSE", "IDENTITY", "CONST",   "RESHAPE_BLOCK_SCALED"};
  if (row.op.name.find("GATHER") != std::string_view::npos || row.op.name == "SCATTER") {
    add_indexed(row);
  } else if (std::ranges::count(layout, row.op.name) > 0) {
    const DType dtype = row.scaled(row.op.outputs[0].type);
    for (const Shape& shape : row.shapes(row.op.outputs[0].min_rank))
      add_layout(row, "random", row.any(dtype, shape));
    add_layout(row, "special", row.special(0, dtype, row.fit({3, 21})));
    if (row.op.name == "CONCAT") {
      std::vector<Tensor> longest(level_8k.max_tensor_list_size);
      for (Tensor& input : longest) input = row.any(dtype, row.fit({2, 1}));
      row.add("max_list", longest, {{"axis", int64_t{1}}});
    }
  }
  return !row.cases.empty();
}

}  // namespace assay
