// Steps for operators that only move elements: where the element comes from.
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

void copy_of(Worksheet& sheet, size_t input, const Shape& at) {
  sheet.step("result", fmt::format("a copy of \"{}\"{}", sheet.op.inputs[input], to_string(at)),
             sheet.take(input, at));
}

// `source` gives the input's position along an axis.
void copy_by_axis(Worksheet& sheet, FunctionRef<int64_t(int64_t axis)> source) {
  Shape at;
  for (int64_t axis = 0; axis < sheet.input().rank(); ++axis) at.push_back(source(axis));
  copy_of(sheet, 0, at);
}

void explain_concat(Worksheet& sheet) {
  const int64_t axis = sheet.attribute<int64_t>("axis");
  Shape at = sheet.index;
  size_t input = 0;
  for (; at[axis] >= sheet.input(input).dim(axis); ++input)
    at[axis] -= sheet.input(input).dim(axis);
  copy_of(sheet, input, at);
}

void explain_pad(Worksheet& sheet) {
  Shape at = sheet.index;
  for (int64_t axis = 0; axis < std::ssize(at); ++axis) {
    at[axis] -= sheet.input(1).integer(2 * axis);
    if (at[axis] >= 0 && at[axis] < sheet.input().dim(axis)) continue;
    sheet.step("result", fmt::format("pad_const, as this is padding on axis {}", axis),
               sheet.take(2, {0}));
    return;
  }
  copy_of(sheet, 0, at);
}

void explain_reshape(Worksheet& sheet) {
  int64_t offset = 0;
  for (int64_t axis = 0; axis < sheet.output.rank(); ++axis)
    offset = offset * sheet.output.dim(axis) + sheet.index[axis];
  sheet.step("offset", "the elements before this one", offset);
  copy_of(sheet, sheet.which_output, index_of(sheet.input(sheet.which_output).shape(), offset));
}

void explain_reverse(Worksheet& sheet) {
  copy_by_axis(sheet, [&](int64_t axis) {
    const int64_t at = sheet.index[axis];
    return axis == sheet.attribute<int64_t>("axis") ? sheet.output.dim(axis) - 1 - at : at;
  });
}

void explain_slice(Worksheet& sheet) {
  copy_by_axis(sheet,
               [&](int64_t axis) { return sheet.input(1).integer(axis) + sheet.index[axis]; });
}

void explain_tile(Worksheet& sheet) {
  copy_by_axis(sheet, [&](int64_t axis) { return sheet.index[axis] % sheet.input().dim(axis); });
}

void explain_transpose(Worksheet& sheet) {
  Shape at = sheet.index;
  for (size_t axis = 0; axis < at.size(); ++axis)
    at[sheet.attribute<Shape>("perms")[axis]] = sheet.index[axis];
  copy_of(sheet, 0, at);
}

// Each index takes as many rows as the output has for it.
void explain_gather(Worksheet& sheet) {
  const size_t indices = sheet.op.outputs.size();
  const int64_t count = sheet.output.dim(1) / sheet.input(indices).dim(1);
  const Shape position{sheet.index[0], sheet.index[1] / count};
  const int64_t row =
      whole(sheet.step("row", sheet.cite(indices, position), sheet.take(indices, position)));
  copy_of(sheet, sheet.which_output,
          {sheet.index[0], row + sheet.index[1] % count, sheet.index[2]});
}

void explain_scatter(Worksheet& sheet) {
  for (int64_t w = 0; w < sheet.input(1).dim(1); ++w) {
    const Shape position{sheet.index[0], w};
    if (whole(element_of(sheet.input(1), position)) != sheet.index[1]) continue;
    sheet.step("row", sheet.cite(1, position), sheet.take(1, position));
    return copy_of(sheet, 2, {sheet.index[0], w, sheet.index[2]});
  }
  copy_of(sheet, 0, sheet.index);
}

void explain_copy(Worksheet& sheet) { copy_of(sheet, 0, sheet.index); }

}  // namespace

Explainers movement_explainers() {
  return {{"CONCAT", explain_concat},
          {"GATHER", explain_gather},
          {"IDENTITY", explain_copy},
          {"PAD", explain_pad},
          {"RESHAPE", explain_reshape},
          {"RESHAPE_BLOCK_SCALED", explain_reshape},
          {"REVERSE", explain_reverse},
          {"ROW_GATHER", explain_gather},
          {"ROW_GATHER_BLOCK_SCALED", explain_gather},
          {"SCATTER", explain_scatter},
          {"SLICE", explain_slice},
          {"TILE", explain_tile},
          {"TRANSPOSE", explain_transpose},
          {"VARIABLE_READ", explain_copy},
          {"VARIABLE_WRITE", explain_copy}};
}

}  // namespace assay
