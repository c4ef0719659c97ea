// Short graphs in which compilers fuse, fold or reuse buffers.
#include "verif/generate/cases.h"

namespace assay {
namespace {

constexpr DType int8 = DType::Int8, int16 = DType::Int16, int32 = DType::Int32, fp32 = DType::Fp32;

// A builder that makes up its own data.
class Sketch : public Builder {
 public:
  Sketch(DataSource& source, const Version& version) : Builder(version), source_(source) {}

  Symbol random(DType dtype, const Shape& shape) {
    const TensorType type{dtype, shape};
    return input(info(dtype).is_float ? source_.tensor(type, {-4, 4}) : source_.tensor(type));
  }

  Symbol clamp(const Symbol& x, double low, double high) { return op("CLAMP", {x, low, high}); }

  // Multiplies by a little over 2 to the power of `exponent`.
  Symbol rescale(const Symbol& x, DType dtype, int exponent) {
    return op("RESCALE", {x, source_.integer(1 << 30, 5 << 28), 30 - exponent,
                          x.dtype() == int8 ? 3 : 0, dtype == int8 ? -5 : 0, dtype});
  }

  // Three by three, from four channels to four.
  Symbol conv(const Symbol& x, int64_t pad) {
    const bool is_int8 = x.dtype() == int8;
    const Interval range = is_int8 ? Interval::of(int8) : Interval{-1, 1};
    return op("CONV2D",
              {x, source_.tensor({x.dtype(), {4, 3, 3, 4}}, range),
               source_.tensor({is_int8 ? int32 : x.dtype(), {4}}, range), is_int8 ? -7 : 0},
              {{"pad", pad}});
  }

  Symbol framed(const Symbol& x, double value) {
    return pad(x, {{0, 0}, {1, 1}, {1, 1}, {0, 0}}, "constant", value);
  }

 private:
  DataSource& source_;
};

const Shape image{1, 9, 10, 4};

}  // namespace

std::vector<GraphCase> graph_cases(DataSource& source, const Version& version) {
  std::vector<GraphCase> cases;
  const auto add = [&](const std::string& name, const std::string& op,
                       FunctionRef<Symbols(Sketch&)> outputs) {
    Sketch sketch(source, version);
    for (const Symbol& output : outputs(sketch)) sketch.output(output);
    cases.emplace_back(name, op, sketch);
  };

  add("conv_rescale_clamp", "CONV2D", [](Sketch& s) {
    return Symbols{s.clamp(s.rescale(s.conv(s.random(int8, image), 1), int8, -9), -5, 90)};
  });
  add("conv_every_stage_is_output", "CONV2D", [](Sketch& s) {
    const Symbol sums = s.conv(s.random(int8, image), 1);
    const Symbol scaled = s.rescale(sums, int8, -9);
    return Symbols{s.clamp(scaled, -5, 90), scaled, sums};
  });
  add("conv_two_rescales", "CONV2D", [](Sketch& s) {
    const Symbol sums = s.conv(s.random(int8, image), 0);
    return Symbols{s.rescale(sums, int8, -9), s.rescale(sums, int16, -2)};
  });
  add("residual", "ADD", [](Sketch& s) {
    const Symbol x = s.random(int8, image);
    const Symbol branch = s.rescale(s.rescale(s.conv(x, 1), int8, -9), int32, 12);
    return Symbols{s.rescale(s.op("ADD", {branch, s.rescale(x, int32, 12)}), int8, -13)};
  });
  add("rescale_down_and_up", "RESCALE", [](Sketch& s) {
    return Symbols{s.rescale(s.rescale(s.random(int16, {200}), int8, -6), int16, 6)};
  });
  add("widen_and_sum", "REDUCE_SUM", [](Sketch& s) {
    return Symbols{s.op("REDUCE_SUM", {s.op("CAST", {s.random(int16, {9, 70}), int32}), 1})};
  });
  add("negate_twice", "NEGATE", [](Sketch& s) {
    return Symbols{s.op("NEGATE", {s.op("NEGATE", {s.input(full_range({int8, {256}}))})})};
  });
  for (const DType t : {int32, fp32}) {
    add(fmt::format("cast_there_and_back_{}", name_of(t)), "CAST", [&](Sketch& s) {
      return Symbols{s.op("CAST", {s.op("CAST", {s.random(t, {99}), int8}), t})};
    });
  }
  add("softmax", "EXP", [](Sketch& s) {
    const Symbol x = s.random(fp32, {7, 33});
    const Symbol e = s.op("EXP", {s.op("SUB", {x, s.op("REDUCE_MAX", {x, 1})})});
    return Symbols{s.op("MUL", {e, s.op("RECIPROCAL", {s.op("REDUCE_SUM", {e, 1})})})};
  });

  for (const DType t : {int8, fp32}) {
    const std::string suffix = fmt::format("_{}", name_of(t));
    for (const double value : {0.0, t == int8 ? 120 : 3.5}) {
      const std::string pad = value == 0 ? "pad_zero_" : "pad_value_";
      for (const auto& pool : {std::pair{"max_pool", "MAX_POOL2D"}, {"avg_pool", "AVG_POOL2D"}}) {
        add(fmt::format("{}{}{}", pad, pool.first, suffix), pool.second, [&](Sketch& s) {
          return Symbols{s.op(pool.second, {s.framed(s.random(t, image), value)}, {{"kernel", 3}})};
        });
      }
      add(fmt::format("{}conv{}", pad, suffix), "CONV2D",
          [&](Sketch& s) { return Symbols{s.conv(s.framed(s.random(t, image), value), 0)}; });
    }
    add("clamp_shared_input" + suffix, "CLAMP", [&](Sketch& s) {
      const Symbol x = s.op("REVERSE", {s.random(t, {4, 33}), 1});
      return Symbols{s.concat({s.clamp(x, 0, 2), x})};
    });
    add("clamps_that_do_not_overlap" + suffix, "CLAMP",
        [&](Sketch& s) { return Symbols{s.clamp(s.clamp(s.random(t, {50}), -3, -1), 1, 3)}; });
    add("same_operand_twice" + suffix, "CONCAT", [&](Sketch& s) {
      const Symbol x = s.random(t, {3, 5});
      return Symbols{s.concat({x, x}, 1), s.op("MUL", {x, x})};
    });
    add("transposes_that_do_not_cancel" + suffix, "TRANSPOSE", [&](Sketch& s) {
      return Symbols{s.dimshuffle(s.dimshuffle(s.random(t, {4, 4, 4}), {1, 2, 0}), {1, 2, 0})};
    });
    add("slice_across_concat" + suffix, "SLICE", [&](Sketch& s) {
      const Symbol first = s.random(t, {3, 4});
      const Symbol joined = s.concat({first, s.random(t, {3, 5})}, 1);
      return Symbols{s.reshape(joined[{Slice{1, 3}, Slice{2, 7}}], {5, 2}),
                     s.op("IDENTITY", {first})};
    });
  }
  if (version.minor == 0) return cases;

  add("flatten_by_shape_arithmetic", "DIM", [](Sketch& s) {
    const Symbol x = s.random(fp32, {2, 3, 5});
    const Symbol rows = s.op("MUL_SHAPE", {s.op("DIM", {x, 0}), s.op("DIM", {x, 1})});
    return Symbols{s.reshape(x, s.op("CONCAT_SHAPE", {rows, s.op("DIM", {x, 2})}))};
  });
  for (const DType t : {DType::BlockFp8E4M3, DType::BlockFp4E2M1}) {
    add(fmt::format("linear_{}", name_of(t)), "MATMUL_T", [&](Sketch& s) {
      const Symbol x = s.op("CAST", {s.random(fp32, {1, 9, 64}), t});
      return Symbols{
          s.op("MATMUL_T", {x, source.tensor({t, {1, 7, 64}}, {-1, 1})}, {{"dtype", fp32}})};
    });
  }
  return cases;
}

}  // namespace assay
