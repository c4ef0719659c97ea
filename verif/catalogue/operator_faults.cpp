// Faults in single operators.
#include <algorithm>
#include <cmath>

#include "builder/values.h"
#include "kernels/arithmetic.h"
#include "verif/catalogue/catalogue.h"
#include "verif/data/source.h"

namespace assay {
namespace {

using F = FaultyCall;

bool is_float(const Tensor& tensor) { return info(tensor.dtype()).is_float; }
bool casts_to_integer(const F& f) { return is_float(f.inputs[0]) && !is_float(f.output()); }

void with_attribute(F& f, const std::string& name, const AttributeValue& right,
                    const AttributeValue& wrong) {
  if (f.has(name, right)) f.attributes[name] = wrong;
  f.evaluate();
}

void before(F& f, bool applies, size_t input, FunctionRef<double(double, int64_t)> change) {
  if (applies) F::edit(f.inputs[input], change);
  f.evaluate();
}

void after(F& f, bool applies, FunctionRef<double(double, int64_t)> change) {
  f.evaluate();
  if (applies) F::edit(f.output(), change);
}

// Keeps the result from passing the largest finite value in the direction of `sign`.
void keep_finite(F& f, double sign) {
  const double most = Interval::of(f.output().dtype()).high;
  after(f, is_float(f.output()),
        [&](double y, int64_t) { return y == sign * HUGE_VAL ? sign * most : y; });
}

void ignore_nan(F& f) { with_attribute(f, "nan_mode", "PROPAGATE", "IGNORE"); }

void truncate_product(F& f) {
  const int64_t shift = f.inputs[2].integer();
  after(f, shift > 0, [&](double, int64_t i) {
    return static_cast<double>(
        static_cast<int64_t>(f.broadcast(0, i)) * static_cast<int64_t>(f.broadcast(1, i)) >> shift);
  });
}

void mark_constant_products(Block& block) {
  for (Operator& op : block.operators) {
    if (op.op != "MUL" || op.inputs.size() < 2) continue;
    const auto factors = block.find({op.inputs[0], op.inputs[1]});
    op.attributes["folded"] = std::ranges::all_of(
        factors, [](const auto* t) { return t != nullptr && !t->data.empty(); });
  }
}

// min(max(x, max_val), min_val) is always min_val.
void swap_clamp_bounds(F& f) {
  f.attributes["max_val"] = f.attributes["min_val"];
  f.evaluate();
}

void multiply_in_32_bits(F& f) {
  const Interval range = Interval::of(f.output().dtype());
  const bool applies = f.has("input_unsigned", false) && f.has("output_unsigned", false);
  after(f, applies, [&](double y, int64_t i) {
    const int64_t c = i % f.inputs[1].size();
    const int64_t product =
        (f.inputs[0].integer(i) - f.inputs[3].integer()) * f.inputs[1].integer(c);
    if (fits<Int32>(product)) return y;
    const int64_t scaled = apply_scale(static_cast<int32_t>(product), 1, f.inputs[2].integer(c));
    return apply_clip(static_cast<double>(scaled) + f.inputs[4].number(), range.low, range.high);
  });
}

void wrap_negative_unsigned(F& f) {
  f.evaluate();
  if (!f.has("output_unsigned", true)) return;
  Tensor wide = Tensor::uninitialised({DType::Int32, f.output().shape()});
  const int64_t zero_point = f.inputs[4].integer() & ((1 << info(f.output().dtype()).bits) - 1);
  f.attributes["output_unsigned"] = false;
  f.inputs[4] = tensor_of({DType::Int32, {1}}, {0});
  f.evaluate_into(wide);
  F::edit(f.output(),
          [&](double y, int64_t i) { return wide.integer(i) + zero_point < 0 ? -1 : y; });
}

// Moves RESIZE's sampling by `shift(axis)`, within what its rules allow, and keeps the output's
// size.
void move_samples(F& f, FunctionRef<double(double offset, double scale_n)> shift) {
  for (const int64_t axis : {0, 1}) {
    const double scale_n = f.inputs[1].number(2 * axis);
    const double offset = f.inputs[2].number(axis);
    const double border = f.inputs[3].number(axis);
    const double by =
        std::clamp(shift(offset, scale_n), std::max(-scale_n - offset, -16 * scale_n - border),
                   scale_n - 1 - border);
    f.inputs[2].set_number(axis, offset + by);
    f.inputs[3].set_number(axis, border + by);
  }
  f.evaluate();
}

void crop_at_the_far_side(F& f) {
  Ints& pad = std::get<Ints>(f.attributes["out_pad"]);
  for (const size_t axis : {0, 1}) {
    const int64_t total = pad[2 * axis] + pad[2 * axis + 1];
    if (pad[2 * axis] >= 0 || total <= -f.inputs[1].dim(static_cast<int64_t>(axis) + 1)) continue;
    pad[2 * axis] = 0;
    pad[2 * axis + 1] = total;
  }
  f.evaluate();
}

// Puts the padding of an NHWC input into the input itself, as `value`.
void pad_with(F& f, double value) {
  Ints& pad = std::get<Ints>(f.attributes["pad"]);
  const Tensor input = f.inputs[0];
  const Shape shape{input.dim(0), input.dim(1) + pad[0] + pad[1], input.dim(2) + pad[2] + pad[3],
                    input.dim(3)};
  if (element_count(shape) > 64 * input.size()) return f.evaluate();
  f.inputs[0] = tensor_of({input.dtype(), shape}, {value});
  const int64_t row_bytes = input.dim(2) * input.dim(3) * input.element_size();
  for (int64_t row = 0; row < input.dim(0) * input.dim(1); ++row) {
    const int64_t pixel =
        (row / input.dim(1) * shape[1] + row % input.dim(1) + pad[0]) * shape[2] + pad[2];
    std::copy_n(input.data() + row * row_bytes, row_bytes,
                f.inputs[0].data() + pixel * shape[3] * input.element_size());
  }
  pad = {0, 0, 0, 0};
  f.evaluate();
}

void prefer_the_last_maximum(F& f) {
  const int64_t axis = std::get<int64_t>(f.attributes["axis"]);
  const Tensor& input = f.call.input();
  const int64_t length = input.dim(axis);
  const int64_t stride = strides_of(input.shape())[axis];
  F::edit(f.inputs[0], [&](double, int64_t i) {
    return input.number(i + (length - 1 - 2 * (i / stride % length)) * stride);
  });
  after(f, true, [&](double y, int64_t) { return static_cast<double>(length) - 1 - y; });
}

}  // namespace

std::vector<Fault> operator_faults() {
  return {
      {"argmax-skips-nan",
       Fault::Reported,
       {"ARGMAX"},
       "NaN is ignored, though the mode is PROPAGATE",
       ignore_nan},
      {"argmax-nan-as-lowest",
       Fault::Observed,
       {"ARGMAX"},
       "With IGNORE, NaN ties with the lowest value instead of losing to it",
       [](F& f) {
         const double lowest = f.inputs[0].dtype() == DType::Fp8E4M3 ? -448 : -HUGE_VAL;
         before(f, f.has("nan_mode", "IGNORE") && is_float(f.inputs[0]), 0,
                [&](double x, int64_t) { return std::isnan(x) ? lowest : x; });
       }},
      {"argmax-picks-nan",
       Fault::Reported,
       {"ARGMAX"},
       "NaN wins, though the mode is IGNORE",
       [](F& f) { with_attribute(f, "nan_mode", "IGNORE", "PROPAGATE"); }},
      {"argmax-last-tie",
       Fault::Typical,
       {"ARGMAX"},
       "The last of equal maxima wins, not the first",
       prefer_the_last_maximum},
      {"avg-pool-counts-padding",
       Fault::Typical,
       {"AVG_POOL2D"},
       "Padding counts towards the divisor",
       [](F& f) { pad_with(f, f.inputs[1].number()); }},
      {"cast-truncates",
       Fault::Reported,
       {"CAST"},
       "A float is truncated to an integer, not rounded",
       [](F& f) {
         before(f, casts_to_integer(f), 0, [](double x, int64_t) { return std::trunc(x); });
       }},
      {"cast-ties-away",
       Fault::Typical,
       {"CAST"},
       "Halves round away from zero, not to even",
       [](F& f) {
         before(f, casts_to_integer(f), 0, [](double x, int64_t) { return std::round(x); });
       }},
      {"cast-fp16-stays-finite",
       Fault::Reported,
       {"CAST"},
       "A value too large for fp16 becomes 65504, not infinity",
       [](F& f) {
         after(f, f.output().dtype() == DType::Fp16, [&](double y, int64_t i) {
           return std::isinf(y) && std::isfinite(f.inputs[0].number(i)) ? std::copysign(65504, y)
                                                                        : y;
         });
       }},
      {"cast-bound-in-fp16",
       Fault::Reported,
       {"CAST"},
       "The bound 32767 is rounded to fp16, so large values wrap to -32768",
       [](F& f) {
         after(f, f.inputs[0].dtype() == DType::Fp16 && f.output().dtype() == DType::Int16,
               [](double y, int64_t) { return y == 32767 ? -32768 : y; });
       }},
      {"cast-int32-wraps",
       Fault::Reported,
       {"CAST"},
       "A float too large for int32 becomes the lowest value, not the greatest",
       [](F& f) {
         after(f, casts_to_integer(f),
               [](double y, int64_t) { return y == INT32_MAX ? INT32_MIN : y; });
       }},
      {"clamp-bounds-swapped",
       Fault::Reported,
       {"CLAMP"},
       "Each bound is applied on the other's side",
       swap_clamp_bounds},
      {"clamp-keeps-nan",
       Fault::Reported,
       {"CLAMP"},
       "NaN passes through, though the mode is IGNORE",
       [](F& f) { with_attribute(f, "nan_mode", "IGNORE", "PROPAGATE"); }},
      {"conv-sums-in-fp16",
       Fault::Reported,
       {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"},
       "fp16 is summed in fp16, though acc_type is FP32",
       [](F& f) {
         with_attribute(f, "acc_type", "FP32", f.output().dtype() == DType::Fp16 ? "FP16" : "FP32");
       }},
      {"conv-pads-with-zero",
       Fault::Typical,
       {"CONV2D", "DEPTHWISE_CONV2D"},
       "The input is padded with 0, not with its zero point",
       [](F& f) { f.inputs[3].number() != 0 ? pad_with(f, 0) : f.evaluate(); }},
      {"transpose-conv-crops-wrong-side",
       Fault::Reported,
       {"TRANSPOSE_CONV2D"},
       "A negative out_pad at the top or left is taken from the other side",
       crop_at_the_far_side},
      {"max-drops-nan",
       Fault::Typical,
       {"MAXIMUM", "MINIMUM", "REDUCE_MAX", "REDUCE_MIN", "MAX_POOL2D"},
       "NaN is ignored, though the mode is PROPAGATE",
       ignore_nan},
      {"max-starts-finite",
       Fault::Observed,
       {"REDUCE_MAX", "MAX_POOL2D"},
       "The maximum of only -infinity is the lowest finite value",
       [](F& f) { keep_finite(f, -1); }},
      {"min-starts-finite",
       Fault::Reported,
       {"REDUCE_MIN"},
       "The minimum of only infinity is the greatest finite value",
       [](F& f) { keep_finite(f, 1); }},
      {"mul-truncates",
       Fault::Reported,
       {"MUL"},
       "The product is shifted without rounding",
       truncate_product},
      {"mul-folding-truncates",
       Fault::Reported,
       {"MUL"},
       "A product of two constants is shifted without rounding",
       [](F& f) { f.has("folded", true) ? truncate_product(f) : f.evaluate(); },
       mark_constant_products},
      {"pad-value-through-fp32",
       Fault::Reported,
       {"PAD"},
       "An int32 pad value is rounded to fp32",
       [](F& f) {
         before(f, f.output().dtype() == DType::Int32, 2, [](double x, int64_t) {
           return std::min<double>(static_cast<float>(x), INT32_MAX);
         });
       }},
      {"rescale-rounds-once",
       Fault::Reported,
       {"RESCALE"},
       "DOUBLE_ROUND rounds only once",
       [](F& f) { with_attribute(f, "rounding_mode", "DOUBLE_ROUND", "SINGLE_ROUND"); }},
      {"rescale-rounds-twice",
       Fault::Reported,
       {"RESCALE"},
       "SINGLE_ROUND rounds twice",
       [](F& f) {
         with_attribute(f, "rounding_mode", "SINGLE_ROUND",
                        f.has("scale32", true) ? "DOUBLE_ROUND" : "SINGLE_ROUND");
       }},
      {"rescale-sign-extends",
       Fault::Reported,
       {"RESCALE"},
       "An unsigned 8-bit input and its zero point are read as signed",
       [](F& f) { with_attribute(f, "input_unsigned", true, f.inputs[0].dtype() != DType::Int8); }},
      {"rescale-product-in-32-bits",
       Fault::Reported,
       {"RESCALE"},
       "The product with the multiplier keeps only 32 bits",
       multiply_in_32_bits},
      {"rescale-negative-to-max",
       Fault::Typical,
       {"RESCALE"},
       "A negative unsigned result becomes the greatest value, not 0",
       wrap_negative_unsigned},
      {"resize-nearest-rounds-down",
       Fault::Reported,
       {"RESIZE"},
       "NEAREST takes the pixel before the sample, not the nearest",
       [](F& f) {
         move_samples(f, [&](double, double n) {
           return f.has("mode", "NEAREST") ? -std::floor(n / 2) : 0;
         });
       }},
      {"resize-drops-negative-offset",
       Fault::Reported,
       {"RESIZE"},
       "A negative offset is taken as 0",
       [](F& f) { move_samples(f, [](double offset, double) { return std::max(-offset, 0.0); }); }},
      {"shift-by-zero-rounds",
       Fault::Reported,
       {"ARITHMETIC_RIGHT_SHIFT"},
       "A rounding shift by 0 adds 1 to a negative value",
       [](F& f) {
         after(f, f.has("round", true),
               [&](double y, int64_t i) { return f.broadcast(1, i) == 0 && y < 0 ? y + 1 : y; });
       }},
      {"logical-shift-sign-extends",
       Fault::Typical,
       {"LOGICAL_RIGHT_SHIFT"},
       "int8 and int16 are sign-extended before the shift",
       [](F& f) {
         after(f, f.output().dtype() != DType::Int32, [&](double, int64_t i) {
           return std::floor(std::ldexp(f.broadcast(0, i), -static_cast<int>(f.broadcast(1, i))));
         });
       }},
      {"sin-coarse-near-zero",
       Fault::Reported,
       {"SIN"},
       "The error is absolute, about 2^-11, so small results are lost",
       [](F& f) {
         after(f, true, [](double y, int64_t) {
           return std::ldexp(std::nearbyint(std::ldexp(y, 11)), -11);
         });
       }},
      {"sum-in-16-bits",
       Fault::Reported,
       {"REDUCE_SUM"},
       "Values that fit in int16 are summed in int16",
       [](F& f) {
         const bool narrow =
             !is_float(f.output()) && std::ranges::all_of(f.inputs[0].integers(), fits<Int16>);
         after(f, narrow,
               [](double y, int64_t) { return static_cast<int16_t>(static_cast<int32_t>(y)); });
       }},
      {"table-index-unsigned",
       Fault::Reported,
       {"TABLE"},
       "An int8 value indexes the table by its bits, not by itself plus 128",
       [](F& f) {
         before(f, f.output().dtype() == DType::Int8, 0,
                [](double x, int64_t) { return x < 0 ? x + 128 : x - 128; });
       }},
  };
}

}  // namespace assay
