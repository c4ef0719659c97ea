// Cases for the operators that slide over images: convolutions, pools and RESIZE.
#include <algorithm>
#include <cmath>

#include "kernels/window.h"
#include "verif/data/dot_product_sets.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

struct Geometry {
  std::string label;
  int64_t batch;
  std::vector<WindowAxis> axes;
  int64_t channels;
  int64_t filters;  // output channels or, for a depthwise convolution, the multiplier

  Shape input() const {
    Shape shape{batch};
    for (const WindowAxis& axis : axes) shape.push_back(axis.input);
    shape.push_back(channels);
    return shape;
  }

  Ints each(int64_t WindowAxis::*field) const {
    Ints values;
    for (const WindowAxis& axis : axes) values.push_back(axis.*field);
    return values;
  }

  AttributeMap attributes(DType accumulator) const {
    Ints pad;
    for (const WindowAxis& axis : axes) pad.insert(pad.end(), {axis.pad_before, axis.pad_after});
    return {{"pad", pad},
            {"out_pad", pad},
            {"kernel", each(&WindowAxis::kernel)},
            {"stride", each(&WindowAxis::stride)},
            {"dilation", each(&WindowAxis::dilation)},
            {"acc_type", schema_name(accumulator)},
            {"nan_mode", "PROPAGATE"}};
  }
};

// Chosen geometries, then random ones. Inputs grow as needed for the strides to fit.
std::vector<Geometry> geometries(RowCases& row) {
  const bool is_pool = row.op.name.find("POOL2D") != std::string_view::npos;
  const bool transposed = row.op.name == "TRANSPOSE_CONV2D";
  DataSource& source = row.source;
  // Each axis is {input, kernel, stride, dilation, pad before, pad after}.
  std::vector<Geometry> all{
      {"small", 1, {{5, 2, 1, 1, 1, 0}, {6, 3, 1, 1, 1, 1}}, 3, 2},
      {"pointwise", 2, {{7}, {9}}, 33, 17},
      {"same", 1, {{9, 3, 1, 1, 1, 1}, {13, 3, 1, 1, 1, 1}}, 16, 9},
      {"strided", 1, {{11, 3, 2, 1, 0, 1}, {12, 5, 3, 1, 2, 0}}, 5, 3},
      {"dilated", 2, {{9, 2, 1, 3, 1, 1}, {10, 3, 2, 2, 0, 2}}, 4, 1},
      {"whole_image", 3, {{4, 4}, {5, 5}}, 67, 1},
      {"one_pixel", 1, {{1, 3, 1, 1, 1, 1}, {1, 3, 1, 1, 2, 2}}, 1, 1},
      {"sparse", 1, {{9, 1, 4}, {8, 2, 5}}, 2, 4},
      {"max_stride", 1, {{1}, {transposed ? 2 : 8193, 1, 8192}}, 1, 1},
      {"max_kernel", 1, {{1}, {transposed ? 1 : 8192, 8192, 1, 1, 0, 1}}, 1, 1},
  };
  // That one is slow when transposed, so the draft's many rows go without it.
  if (transposed && row.share) all.pop_back();
  if (transposed) all.push_back({"cropped", 1, {{5, 3, 2, 1, -1, 0}, {4, 4, 2, 1, -2, 1}}, 3, 2});
  if (!is_pool) all.push_back({"max_pad", 1, {{1, 1, 1, 1, 8192, 0}, {2}}, 2, 1});
  if (!is_pool && !transposed) all.push_back({"max_dilation", 1, {{1}, {4098, 2, 1, 4096}}, 1, 2});
  for (int i = 0; i < 4; ++i) {
    Geometry random{
        "random", source.integer(1, 2), {}, source.integer(1, 20), source.integer(1, 5)};
    for (int axis = 0; axis < 2; ++axis) {
      const int64_t kernel = source.integer(1, 4);
      const Interval pad{transposed ? 1.0 - kernel : 0, is_pool ? kernel - 1.0 : 4};
      random.axes.push_back({source.integer(5, 12), kernel, source.integer(1, 3),
                             source.integer(1, 2), source.integer(pad.low, pad.high),
                             source.integer(pad.low, pad.high)});
    }
    all.push_back(random);
  }

  for (Geometry& geometry : all) {
    const bool is_small =
        element_count(geometry.input()) < 1000 && !geometry.label.starts_with("max");
    geometry.channels = row.fit({geometry.channels})[0];
    if (row.op.name == "CONV3D") {
      geometry.axes.insert(geometry.axes.begin(),
                           is_small ? WindowAxis{3, 2, source.integer(1, 2), source.integer(1, 2),
                                                 source.integer(0, 1), 1}
                                    : WindowAxis{});
    }
    for (WindowAxis& axis : geometry.axes) {
      axis.transposed = transposed;
      if (is_pool || transposed) axis.dilation = 1;
      while (!transposed && (axis.travel() < 0 || axis.travel() % axis.stride != 0)) ++axis.input;
    }
  }
  return all;
}

// At least the thousand sums that the specification's statistical tests need.
Geometry for_test_set(const RowCases& row, int number) {
  Geometry geometry{fmt::format("set{}", number),
                    2,
                    {{11, 3, 1, 1, 1, 1}, {12, 2 + number % 2, 1, 1, 0, 1}},
                    7,
                    5};
  if (row.op.name == "CONV2D" || row.op.name == "TRANSPOSE_CONV2D") geometry.channels = 35;
  if (row.op.name == "CONV3D") geometry.axes.insert(geometry.axes.begin(), {3, 2});
  geometry.channels = row.fit({geometry.channels})[0];
  return geometry;
}

// Floats stay small, so that long sums do not overflow the narrow accumulators.
Tensor summand(RowCases& row, DType dtype, const Shape& shape) {
  return info(dtype).is_float ? row.source.tensor({dtype, shape}, {-1, 1}) : row.any(dtype, shape);
}

void add_convolutions(RowCases& row) {
  const DType in = row.scaled("in_t");
  const DType weight = row.scaled("weight_t");
  const DType out = row.type("out_t");
  const bool is_plain = !has_separate_scales(row.op);  // The other has no zero points or acc_type.
  const bool depthwise = row.op.name == "DEPTHWISE_CONV2D";
  const auto add = [&](const Geometry& geometry, const auto& make, int set = -1) {
    if (!row.takes_next()) return;
    Shape weights = geometry.each(&WindowAxis::kernel);
    weights.push_back(geometry.channels);
    weights.insert(depthwise ? weights.end() : weights.begin(), geometry.filters);
    const int64_t biases =
        row.cases.size() % 4 == 3 ? 1 : geometry.filters * (depthwise ? geometry.channels : 1);
    AttributeMap attributes = geometry.attributes(is_plain ? row.type("acc_t") : out);
    attributes["local_bound"] = row.cases.size() % 2 == 0;
    OperatorCase& added = row.add(
        geometry.label,
        {make(0, in, geometry.input()), make(1, weight, weights), make(2, out, Shape{biases})},
        attributes);
    added.test_set = set;
    if (is_plain) {
      added.inputs.insert(added.inputs.end(), {row.zero_point(row.type("in_zp_t")),
                                               row.zero_point(row.type("weight_zp_t"))});
    }
  };
  const auto random = [&](int position, DType dtype, const Shape& shape) {
    const double limit = dtype == DType::Int32 ? 0x1p30 : 0x1p46;
    return position == 2 && !info(dtype).is_float
               ? row.source.tensor({dtype, shape}, {-limit, limit})
               : summand(row, dtype, shape);
  };
  const std::vector<Geometry> all = geometries(row);
  for (const Geometry& geometry : all) add(geometry, random);

  Geometry edges = all.front();
  edges.label = "special";
  if (!info(in).is_float) {
    for (const bool lowest : {true, false}) {
      add(edges, [&](int position, DType dtype, const Shape& shape) {
        return position == 2 ? random(2, dtype, shape)
                             : tensor_of({dtype, shape}, {lowest ? Interval::of(dtype).low
                                                                 : Interval::of(dtype).high});
      });
    }
    return;
  }
  add(edges, [&](int position, DType dtype, const Shape& shape) {
    return row.special(position, dtype, shape);
  });
  for (int number = 0; number < DotProductSet::count; ++number) {
    const Geometry geometry = for_test_set(row, number);
    const Ints kernel = geometry.each(&WindowAxis::kernel);
    const DotProductSet set{number,
                            std::string(row.op.name),
                            element_count(kernel) * (depthwise ? 1 : geometry.channels),
                            in,
                            out,
                            kernel,
                            0,
                            weight};
    add(
        geometry,
        [&](int position, DType dtype, const Shape& shape) {
          return set.operand(position, {dtype, shape});
        },
        number);
  }
}

void add_pools(RowCases& row) {
  const DType dtype = row.types[0];
  const bool averages = row.op.name.starts_with("AVG_");
  const auto add = [&](const Geometry& geometry, const Tensor& input) -> OperatorCase& {
    OperatorCase& added = row.add(geometry.label, {input}, geometry.attributes(row.types.back()));
    if (averages)
      added.inputs.insert(added.inputs.end(), {row.zero_point(dtype), row.zero_point(dtype)});
    return added;
  };
  const std::vector<Geometry> all = geometries(row);
  for (const Geometry& geometry : all)
    add(geometry,
        averages ? summand(row, dtype, geometry.input()) : row.any(dtype, geometry.input()));

  Geometry edges = all.front();
  edges.label = "special";
  const bool is_float = info(dtype).is_float;
  if (averages && is_float) {
    // The largest values would overflow a sum whose mean is finite, so only the others are used.
    add(edges, tensor_of({dtype, edges.input()},
                         {1, -0.0, 0.5, 2,        NAN, -1, 0,   3,  1.5, -2, 0.25, 1,
                          1, 4,    -3,  HUGE_VAL, 2,   1,  0.5, -1, 2,   3,  0.5}));
    for (int number = 0; number < DotProductSet::count; ++number) {
      const Geometry geometry = for_test_set(row, number);
      const Ints kernel = geometry.each(&WindowAxis::kernel);
      add(geometry,
          DotProductSet{number, "AVG_POOL2D", element_count(kernel), dtype, dtype, kernel}.operand(
              0, {dtype, geometry.input()}))
          .test_set = number;
    }
    return;
  }
  for (const std::string& mode : nan_modes(dtype)) {
    const double lowest = is_float && dtype != DType::Fp8E4M3 ? -HUGE_VAL : Interval::of(dtype).low;
    const TensorType type{dtype, edges.input()};
    for (const Tensor& input :
         {row.special(0, dtype, type.shape),
          tensor_of(type, {lowest, Interval::of(dtype).high, is_float ? NAN : 0})}) {
      add(edges, input).attributes["nan_mode"] = mode;
    }
  }
}

void add_resizes(RowCases& row) {
  struct Axis {
    int64_t input, scale_n, scale_d, offset, border;
  };
  const Axis same{3, 1, 1, 0, 0};
  std::vector<std::tuple<std::string, Axis, Axis>> all{
      {"corners", {3, 2, 1, 0, 0}, {4, 3, 1, 0, 0}},
      {"half_pixel", {4, 4, 2, -1, 1}, {5, 8, 2, -3, 3}},
      {"negative_offset", {4, 4, 1, -3, 0}, {5, 2, 1, -2, -1}},
      {"down", {17, 2, 4, 1, 1}, {31, 1, 15, 0, 0}},
      {"one_pixel", {1, 4, 2, -1, 1}, {1, 1, 1, 0, 0}},
      {"max_scale", {2, 256, 1, 0, 0}, same},
      {"max_numerator", same, {6, 2048, 1024, 0, 0}},
      {"offset_limits", {20, 2, 1, 31, 1}, {20, 2, 1, -2, -32}},
  };
  for (int i = 0; i < 3; ++i) {
    std::array<Axis, 2> axes{};
    for (Axis& axis : axes) {
      const int64_t n = row.source.integer(3, 9);
      axis = {row.source.integer(5, 12), n, row.source.integer(2, 9), row.source.integer(-n, n),
              row.source.integer(-n, n - 1)};
      axis.border -= ((axis.input - 1) * n - axis.offset + axis.border) % axis.scale_d;
    }
    all.emplace_back("random", axes[0], axes[1]);
  }
  const DType in = row.types[1];
  for (const std::string mode : {"NEAREST", "BILINEAR"}) {
    if (!info(in).is_float && (in == row.types[2]) != (mode == "NEAREST")) continue;
    if (is_block_scaled(in) && mode != "NEAREST") continue;
    for (const auto& [label, y, x] : all) {
      row.add(fmt::format("{}_{}", label, mode),
              {row.moderate(in, row.fit({row.source.integer(1, 2), y.input, x.input,
                                         row.source.one_of({1, 3, 9})})),
               shape_value({y.scale_n, y.scale_d, x.scale_n, x.scale_d}),
               shape_value({y.offset, x.offset}), shape_value({y.border, x.border})},
              {{"mode", mode}});
    }
  }
}

}  // namespace

bool add_window_cases(RowCases& row) {
  if (row.op.name.find("CONV") != std::string_view::npos) {
    add_convolutions(row);
  } else if (row.op.name.find("POOL2D") != std::string_view::npos) {
    add_pools(row);
  } else if (row.op.name == "RESIZE") {
    add_resizes(row);
  }
  return !row.cases.empty();
}

}  // namespace assay
