// Short graphs in which compilers fuse, fold or reuse buffers.
#include "core/packing.h"
#include "verif/generate/cases.h"

namespace assay {
namespace {

constexpr DType int8 = DType::Int8, int16 = DType::Int16, int32 = DType::Int32, fp32 = DType::Fp32;

// A block under construction, which tracks each tensor's element type.
class Sketch {
 public:
  struct Ref {
    std::string name;
    DType dtype;
  };

  explicit Sketch(DataSource& source) : source_(source) {}

  BlockBuilder block;

  Ref input(DType dtype, const Shape& shape) {
    const TensorType type{dtype, shape};
    return {
        block.input(info(dtype).is_float ? source_.tensor(type, {-4, 4}) : source_.tensor(type)),
        dtype};
  }
  std::string scalar(DType dtype, double value) {
    return block.constant(tensor_of({dtype, {1}}, {value}));
  }
  void outputs(std::initializer_list<Ref> refs) {
    for (const Ref& ref : refs) block.output(ref.name);
  }

  Ref op(const std::string& name, const Ref& x, const std::vector<std::string>& more = {},
         const AttributeMap& attributes = {}) {
    return to(x.dtype, name, x, more, attributes);
  }
  Ref to(DType dtype, const std::string& name, const Ref& x, std::vector<std::string> more = {},
         const AttributeMap& attributes = {}) {
    more.insert(more.begin(), x.name);
    return {block.apply(name, more, inferred(dtype), attributes), dtype};
  }

  Ref clamp(const Ref& x, double low, double high) {
    const auto bound = [&](double value) { return pack(tensor_of({x.dtype, {1}}, {value})); };
    return op("CLAMP", x, {},
              {{"min_val", bound(low)}, {"max_val", bound(high)}, {"nan_mode", "PROPAGATE"}});
  }

  // Multiplies by a little over 2 to the power of `exponent`.
  Ref rescale(const Ref& x, DType dtype, int exponent) {
    const auto multiplier = static_cast<double>(source_.integer(1 << 30, 5 << 28));
    return to(dtype, "RESCALE", x,
              {scalar(int32, multiplier), scalar(int8, 30 - exponent),
               scalar(x.dtype, x.dtype == int8 ? 3 : 0), scalar(dtype, dtype == int8 ? -5 : 0)},
              {{"scale32", true},
               {"rounding_mode", "SINGLE_ROUND"},
               {"per_channel", false},
               {"input_unsigned", false},
               {"output_unsigned", false}});
  }

  // Three by three, from four channels to four.
  Ref conv(const Ref& x, int64_t pad) {
    const DType sums = x.dtype == int8 ? int32 : x.dtype;
    const Interval range = x.dtype == int8 ? Interval::of(int8) : Interval{-1, 1};
    return to(sums, "CONV2D", x,
              {block.constant(source_.tensor({x.dtype, {4, 3, 3, 4}}, range)),
               block.constant(source_.tensor({sums, {4}}, range)),
               scalar(x.dtype, x.dtype == int8 ? -7 : 0), scalar(x.dtype, 0)},
              {{"pad", Ints(4, pad)},
               {"stride", Ints{1, 1}},
               {"dilation", Ints{1, 1}},
               {"acc_type", schema_name(sums)},
               {"local_bound", false}});
  }

  Ref pad(const Ref& x, double value) {
    return op("PAD", x,
              {block.constant(shape_value({0, 0, 1, 1, 1, 1, 0, 0})), scalar(x.dtype, value)});
  }

  Ref pool(const Ref& x, bool averages) {
    AttributeMap attributes{{"kernel", Ints{3, 3}}, {"stride", Ints{1, 1}}, {"pad", Ints(4, 0)}};
    attributes.emplace(averages ? "acc_type" : "nan_mode",
                       averages ? schema_name(x.dtype == int8 ? int32 : fp32) : "PROPAGATE");
    if (!averages) return op("MAX_POOL2D", x, {}, attributes);
    return op("AVG_POOL2D", x, {scalar(x.dtype, 0), scalar(x.dtype, 0)}, attributes);
  }

 private:
  DataSource& source_;
};

const Shape image{1, 9, 10, 4};

}  // namespace

std::vector<GraphCase> graph_cases(DataSource& source) {
  std::vector<GraphCase> cases;
  const auto add = [&](const std::string& name, const std::string& op,
                       FunctionRef<void(Sketch&)> build) {
    Sketch sketch(source);
    build(sketch);
    cases.push_back({name, op, sketch.block});
  };

  add("conv_rescale_clamp", "CONV2D", [](Sketch& s) {
    s.outputs({s.clamp(s.rescale(s.conv(s.input(int8, image), 1), int8, -9), -5, 90)});
  });
  add("conv_every_stage_is_output", "CONV2D", [](Sketch& s) {
    const auto sums = s.conv(s.input(int8, image), 1);
    const auto scaled = s.rescale(sums, int8, -9);
    s.outputs({s.clamp(scaled, -5, 90), scaled, sums});
  });
  add("conv_two_rescales", "CONV2D", [](Sketch& s) {
    const auto sums = s.conv(s.input(int8, image), 0);
    s.outputs({s.rescale(sums, int8, -9), s.rescale(sums, int16, -2)});
  });
  add("residual", "ADD", [](Sketch& s) {
    const auto x = s.input(int8, image);
    const auto branch = s.rescale(s.rescale(s.conv(x, 1), int8, -9), int32, 12);
    s.outputs({s.rescale(s.op("ADD", branch, {s.rescale(x, int32, 12).name}), int8, -13)});
  });
  add("rescale_down_and_up", "RESCALE", [](Sketch& s) {
    s.outputs({s.rescale(s.rescale(s.input(int16, {200}), int8, -6), int16, 6)});
  });
  add("widen_and_sum", "REDUCE_SUM", [](Sketch& s) {
    s.outputs({s.op("REDUCE_SUM", s.to(int32, "CAST", s.input(int16, {9, 70})), {},
                    {{"axis", int64_t{1}}})});
  });
  add("negate_twice", "NEGATE", [](Sketch& s) {
    const std::vector zeros{s.scalar(int8, 0), s.scalar(int8, 0)};
    s.outputs({s.op(
        "NEGATE", s.op("NEGATE", {s.block.input(full_range({int8, {256}})), int8}, zeros), zeros)});
  });
  add("cast_there_and_back_int32", "CAST", [](Sketch& s) {
    s.outputs({s.to(int32, "CAST", s.to(int8, "CAST", s.input(int32, {99})))});
  });
  add("cast_there_and_back_fp32", "CAST",
      [](Sketch& s) { s.outputs({s.to(fp32, "CAST", s.to(int8, "CAST", s.input(fp32, {99})))}); });
  add("softmax", "EXP", [](Sketch& s) {
    const auto x = s.input(fp32, {7, 33});
    const auto e = s.op(
        "EXP",
        s.op("SUB", x,
             {s.op("REDUCE_MAX", x, {}, {{"axis", int64_t{1}}, {"nan_mode", "PROPAGATE"}}).name}));
    s.outputs({s.op("MUL", e,
                    {s.op("RECIPROCAL", s.op("REDUCE_SUM", e, {}, {{"axis", int64_t{1}}})).name,
                     s.scalar(int8, 0)})});
  });

  for (const DType t : {int8, fp32}) {
    const std::string suffix = fmt::format("_{}", name_of(t));
    const double fill = t == int8 ? 120 : 3.5;
    for (const double value : {0.0, fill}) {
      const std::string pad = value == 0 ? "pad_zero_" : "pad_value_";
      add(fmt::format("{}max_pool{}", pad, suffix), "MAX_POOL2D",
          [&](Sketch& s) { s.outputs({s.pool(s.pad(s.input(t, image), value), false)}); });
      add(fmt::format("{}avg_pool{}", pad, suffix), "AVG_POOL2D",
          [&](Sketch& s) { s.outputs({s.pool(s.pad(s.input(t, image), value), true)}); });
      add(fmt::format("{}conv{}", pad, suffix), "CONV2D",
          [&](Sketch& s) { s.outputs({s.conv(s.pad(s.input(t, image), value), 0)}); });
    }
    add("clamp_shared_input" + suffix, "CLAMP", [&](Sketch& s) {
      const auto x = s.op("REVERSE", s.input(t, {4, 33}), {}, {{"axis", int64_t{1}}});
      s.outputs({s.op("CONCAT", s.clamp(x, 0, 2), {x.name}, {{"axis", int64_t{0}}})});
    });
    add("clamps_that_do_not_overlap" + suffix, "CLAMP",
        [&](Sketch& s) { s.outputs({s.clamp(s.clamp(s.input(t, {50}), -3, -1), 1, 3)}); });
    add("same_operand_twice" + suffix, "CONCAT", [&](Sketch& s) {
      const auto x = s.input(t, {3, 5});
      s.outputs({s.op("CONCAT", x, {x.name}, {{"axis", int64_t{1}}}),
                 s.to(t == int8 ? int32 : t, "MUL", x, {x.name, s.scalar(int8, 0)})});
    });
    add("transposes_that_do_not_cancel" + suffix, "TRANSPOSE", [&](Sketch& s) {
      const AttributeMap rotate{{"perms", Ints{1, 2, 0}}};
      s.outputs(
          {s.op("TRANSPOSE", s.op("TRANSPOSE", s.input(t, {4, 4, 4}), {}, rotate), {}, rotate)});
    });
    add("slice_across_concat" + suffix, "SLICE", [&](Sketch& s) {
      const auto first = s.input(t, {3, 4});
      const auto joined = s.op("CONCAT", first, {s.input(t, {3, 5}).name}, {{"axis", int64_t{1}}});
      const auto part =
          s.op("SLICE", joined,
               {s.block.constant(shape_value({1, 2})), s.block.constant(shape_value({2, 5}))});
      s.outputs({s.op("RESHAPE", part, {s.block.constant(shape_value({5, 2}))}),
                 s.op("IDENTITY", first)});
    });
  }
  return cases;
}

}  // namespace assay
