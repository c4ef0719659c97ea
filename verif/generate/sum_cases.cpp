// Cases for the operators that fold an axis: MATMUL, the reductions and the Fourier transforms.
#include <cmath>

#include "verif/data/dot_product_sets.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

void add_matmuls(RowCases& row) {
  const std::array types{row.scaled("A_t"), row.scaled("B_t")};
  const bool transposed = row.op.name != "MATMUL";
  const auto add = [&](const std::string& label, const Shape& nhcw, const auto& make,
                       int set = -1) {
    if (!row.takes_next()) return;
    const Shape a = row.fit({nhcw[0], nhcw[1], nhcw[2]});
    // A transposed B may be one matrix for the whole batch.
    const Shape b =
        transposed ? Shape{a[0] % 2 == 1 ? 1 : a[0], nhcw[3], a[2]} : Shape{a[0], a[2], nhcw[3]};
    OperatorCase& added =
        row.add(label, {make(0, TensorType{types[0], a}), make(1, TensorType{types[1], b})});
    added.test_set = set;
    for (size_t i = 2; i < 4 && !has_separate_scales(row.op); ++i) {
      added.inputs.push_back(row.zero_point(row.type(row.op.inputs[i].type)));
    }
  };
  for (const Shape& sizes : std::vector<Shape>{{2, 3, 4, 5},
                                               {1, 1, 1, 1},
                                               {1, 1, 257, 1},
                                               {3, 17, 1, 33},
                                               {1, 65, 31, 7},
                                               {5, 2, 64, 64},
                                               {1, 7, 1001, 3}}) {
    add("random", sizes,
        [&](int, const TensorType& type) { return row.moderate(type.dtype, type.shape); });
  }
  // The draft's products take any rank from 2, and their leading axes broadcast.
  if (row.draft && !has_separate_scales(row.op)) {
    for (const auto& leading :
         {std::array<Shape, 2>{}, {Shape{2, 1}, Shape{1, 3}}, {Shape{3}, Shape{2, 1, 1, 3}}}) {
      add("batches", {1, 3, 5, 4}, [&](int position, const TensorType& type) {
        Shape shape = leading[position];
        shape.insert(shape.end(), type.shape.begin() + 1, type.shape.end());
        return row.moderate(type.dtype, shape);
      });
    }
  }
  if (!info(types[0]).is_float) {
    add("special", {1, 2, 300, 2}, [&](int, const TensorType& type) {
      return tensor_of(type, {Interval::of(type.dtype).low});
    });
    return;
  }
  add("special", {2, 9, 3, 11}, [&](int position, const TensorType& type) {
    return row.special(position, type.dtype, type.shape);
  });
  for (int number = 0; number < DotProductSet::count; ++number) {
    DotProductSet set{number, std::string(row.op.name), row.fit({45})[0], types[0],
                      row.type("out_t")};
    set.other_input = types[1];
    add(
        fmt::format("set{}", number), {2, 23, set.ks, 25},
        [&](int position, const TensorType& type) { return set.operand(position, type); }, number);
  }
}

Tensor reduced_values(RowCases& row, const TensorType& type) {
  if (row.op.name == "REDUCE_PRODUCT") return row.source.tensor(type, {0.75, 1.3});
  if (row.op.name == "REDUCE_SUM" && type.dtype == DType::Int32) {
    const double limit = row.cases.size() % 2 == 0 ? 32767 : 0x1p22;
    return row.source.tensor(type, {-limit / 2, limit});
  }
  if (row.op.name == "REDUCE_SUM" && type.dtype == DType::Int64) return row.source.tensor(type);
  if (row.op.name == "REDUCE_SUM") return row.moderate(type.dtype, type.shape);
  if (type.dtype != DType::Bool)
    return row.source.tensor(type,
                             row.source.chance() ? Interval::of(type.dtype) : Interval{-3, 3});
  // Mostly what leaves the result open.
  const double usual = row.op.name == "REDUCE_ALL" ? 1 : 0;
  Tensor values = tensor_of(type, {usual});
  for (int64_t i = 0; i < values.size(); ++i)
    values.set_number(i, row.source.chance(12) ? 1 - usual : usual);
  return values;
}

void add_reductions(RowCases& row) {
  const DType dtype = row.types[0];
  const auto add = [&](const std::string& label, const Tensor& input, int64_t axis,
                       const std::string& mode = "PROPAGATE") -> OperatorCase& {
    return row.add(fmt::format("{}_axis{}", label, axis), {input},
                   {{"axis", axis}, {"nan_mode", mode}});
  };
  for (const Shape& shape : row.shapes(1)) {
    for (int64_t axis = 0; axis < std::ssize(shape);
         axis += std::max<int64_t>(std::ssize(shape) / 2, 1))
      add("random", reduced_values(row, {dtype, shape}), axis);
    if (shape.size() > 3) add("random", reduced_values(row, {dtype, shape}), std::ssize(shape) - 1);
  }

  const auto [lowest, max] = Interval::of(dtype);
  const bool is_float = info(dtype).is_float;
  if (row.op.name == "REDUCE_SUM" && !is_float) {
    add("special",
        tensor_of({dtype, {3, 3}}, {max, lowest, 1, lowest, max, max, 32767, 32767, 32767}), 1);
  } else if (row.op.name == "REDUCE_SUM") {
    add("special", row.special(0, dtype, {40, 5}), 1);
    for (int number = 0; number < DotProductSet::count; ++number) {
      const int64_t axis = number % 2;
      const DotProductSet set{number, "REDUCE_SUM", 37, dtype, dtype, {}, axis};
      add(fmt::format("set{}", number),
          set.operand(0, {dtype, axis == 0 ? Shape{37, 1003} : Shape{1003, 37}}), axis)
          .test_set = number;
    }
  } else if (row.op.name == "REDUCE_PRODUCT") {
    add("special",
        tensor_of({dtype, {5, 2}}, {NAN, 1, HUGE_VAL, 0, -HUGE_VAL, 2, -0.0, 3, max, -2}), 1);
  } else {
    // Rows of one extreme, of ties, and of NaN in each place.
    const double least = is_float && dtype != DType::Fp8E4M3 ? -HUGE_VAL : lowest;
    const double most = is_float ? -least : max;
    const double nan = is_float ? NAN : 0;
    const Tensor rows = tensor_of(
        {dtype, {8, 3}}, {least, least, least, most, most, most, 0, 1, 1,   nan,  nan, nan,
                          nan,   least, least, 1,    nan,  0,    0, 1, nan, -0.0, 0,   least});
    for (const std::string& mode : nan_modes(dtype)) {
      add("special_" + mode, rows, 1, mode);
      add("special_" + mode, row.special(0, dtype, {4, 21}), 0, mode);
    }
  }
}

void add_transforms(RowCases& row) {
  const DType dtype = row.types[0];
  const auto add = [&](const std::string& label, const auto& make) -> OperatorCase& {
    std::vector<Tensor> inputs{make(0)};
    if (row.op.name == "FFT2D") inputs.push_back(make(1));
    return row.add(
        label, inputs,
        {{"inverse", row.cases.size() % 2 == 1}, {"local_bound", row.cases.size() % 3 == 0}});
  };
  for (const Shape& shape : std::vector<Shape>{
           {2, 4, 8}, {1, 1, 1}, {3, 2, 1}, {1, 1, 64}, {2, 32, 2}, {1, 16, 32}, {1, 8192, 1}}) {
    add("random", [&](int) { return row.moderate(dtype, shape); });
  }
  add("special", [&](int position) { return row.special(position, dtype, {24, 2, 2}); });
  for (int number = 0; number < DotProductSet::count; ++number) {
    const DotProductSet set{number, std::string(row.op.name), 128 * std::ssize(row.op.inputs),
                            dtype, dtype};
    add(fmt::format("set{}", number), [&](int position) {
      return set.operand(position, {dtype, {14, 8, 16}});
    }).test_set = number;
  }
}

}  // namespace

bool add_sum_cases(RowCases& row) {
  if (row.op.name.starts_with("MATMUL")) add_matmuls(row);
  if (row.op.name.starts_with("REDUCE_") || row.op.name.starts_with("ARG")) add_reductions(row);
  if (row.op.name.ends_with("FFT2D")) add_transforms(row);
  return !row.cases.empty();
}

}  // namespace assay
