// Pools. Padding adds nothing to a window: only positions on the input count.
#include <bit>

#include "kernels/fold.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/tensor/window_checks.h"

namespace assay {
namespace {

struct PoolAttributes : WindowAttributes {
  std::vector<int64_t> kernel;

  void bind(AttributeBinder& bind) {
    bind("kernel", kernel, 2);
    bind("stride", stride, 2);
    bind("pad", pad, 4);
  }

  Window window(const Tensor& input) const { return make_window(input.shape(), kernel, *this); }
};

struct Pool : OperatorDefaults {
  static constexpr std::array outputs{Operand{"output", "in_out_t", "[N,OH,OW,C]"}};
  static constexpr int rank = 4;

  static constexpr Rule kernel{Rule::ErrorIf, "pool.kernel", "a kernel size must be at least 1"};
  static constexpr Rule pad_below_kernel{Rule::ErrorIf, "pool.pad_below_kernel",
                                         "padding must be smaller than the kernel"};
  static constexpr std::array rules{&kernel,           &pad_below_kernel,  &rule::stride,
                                    &rule::pad,        &rule::whole_steps, &rule::output_shape,
                                    &rule::max_kernel, &rule::max_stride};

  static void check(Site& site, const PoolAttributes& attributes) {
    const Window window = attributes.window(site.input());
    for (const auto& [name, axis] : named_axes(site, window)) {
      if (site.error_if(axis.kernel < 1, kernel, "kernel_{} is {}", name, axis.kernel)) continue;
      site.error_if(std::max(axis.pad_before, axis.pad_after) >= axis.kernel, pad_below_kernel,
                    "the padding in {} is {} and {}, with a kernel of {}", name, axis.pad_before,
                    axis.pad_after, axis.kernel);
    }
    check_window(site, window, site.input().dim(3));
  }
};

struct MaxPool2d : Pool {
  static constexpr auto name = "MAX_POOL2D";
  static constexpr auto summary = "The greatest value in each window";
  static constexpr std::array inputs{Operand{"input", "in_out_t", "[N,IH,IW,C]"}};
  using Rows = TypeRows<Row<pro_int, Int8>, Row<ext_int16, Int16>, Fp8Rows, FloatRows>;

  struct Attributes : PoolAttributes {
    NanMode nan_mode;

    void bind_others(AttributeBinder& bind) { bind("nan_mode", nan_mode); }
    void bind(AttributeBinder& bind) {
      PoolAttributes::bind(bind);
      bind_others(bind);
    }
  };

  template <class Format>
  using Evaluated = InFloat<Format>;

  template <class T>
  static void eval(const Call& call, const Attributes& attributes) {
    const auto greater = [nan_mode = attributes.nan_mode](auto acc, auto value, auto&) {
      return apply_max(acc, value, nan_mode);
    };
    fold_elements<T, T>(call, attributes.window(call.input()),
                        Accumulation{start_of_max<T>(attributes.nan_mode), greater});
  }
};

struct AvgPool2d : Pool {
  static constexpr auto name = "AVG_POOL2D";
  static constexpr auto summary = "The mean of each window";
  static constexpr std::array types{"in_out_t", "acc_t"};
  static constexpr std::array inputs{Operand{"input", "in_out_t", "[N,IH,IW,C]"},
                                     Operand{"input_zp", "in_out_t", "[1]", Operand::Constant},
                                     Operand{"output_zp", "in_out_t", "[1]", Operand::Constant}};
  using Rows = TypeRows<Row<pro_int, Int8, Int32>, Row<ext_int16, Int16, Int32>,
                        Row<ext_fp8e4m3, Fp8E4M3, Fp16>, Row<ext_fp8e5m2, Fp8E5M2, Fp16>,
                        Row<pro_fp, Fp16, Fp16>, Row<pro_fp, Fp16, Fp32>, Row<ext_bf16, Bf16, Fp32>,
                        Row<pro_fp, Fp32, Fp32>>;

  struct Attributes : PoolAttributes {
    DType acc_type;

    void bind_others(AttributeBinder& bind) { bind("acc_type", acc_type); }
    void bind(AttributeBinder& bind) {
      PoolAttributes::bind(bind);
      bind_others(bind);
    }
  };

  static constexpr Rule overflow{Rule::Require, "avg_pool2d.overflow",
                                 "every partial sum must fit in int32"};
  static constexpr auto rules = also(Pool::rules, &rule::zero_point, &overflow);

  static void check(Site& site, const Attributes& attributes) {
    Pool::check(site, attributes);
    check_zero_point(site, 1, "input_zp");
    check_zero_point(site, 2, "output_zp");
  }

  template <class T, class Acc>
  struct Mean {
    Value<Acc> input_zp;
    int32_t output_zp;

    Value<Acc> start() const { return 0; }

    Value<Acc> step(Value<Acc> acc, Value<T> value, auto& check) const {
      return apply_add<Acc>(acc, value - input_zp, check, overflow);
    }

    Value<T> finish(Value<Acc> acc, int64_t count, auto&) const {
      if constexpr (T::is_float) {
        return Acc::round(acc / Acc::round(static_cast<Value<Acc>>(count)));
      } else {
        // reciprocal_scale(). A sum of `count` 16-bit values always passes apply_scale_32's checks.
        const auto k = static_cast<int>(std::bit_width(static_cast<uint64_t>(count - 1)));
        const int64_t multiplier = (((int64_t{1} << 30) + 1) << k) / count;
        return saturate<T>(static_cast<int32_t>(apply_scale(acc, multiplier, 30 + k)) + output_zp);
      }
    }
  };

  template <class T, class Acc>
  static void eval(const Call& call, const Attributes& attributes) {
    using Term = InFloat<T>;
    fold_elements<Term, Term>(call, attributes.window(call.input()),
                              Mean<Term, Acc>{static_cast<Value<Acc>>(zero_point(call.input(1))),
                                              zero_point(call.input(2))});
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes& attributes) {
    return dot_product_accuracy(call, element_count(attributes.kernel), call.row[1], call.row[0]);
  }

  static void bounds(const PreciseCall& call, const auto& /*attributes*/) {
    evaluate_with(call, {magnitudes(call.input(), call.row[0])}, call.output());
  }
};

// A pool whose kernel, stride and padding are its last three operands.
template <class Fixed>
struct Adaptive : Fixed {
  static constexpr Needs needs = in_draft;
  static constexpr auto inputs =
      also(Fixed::inputs, Operand{"kernel", "shape", "[2]", Operand::Constant},
           Operand{"stride", "shape", "[2]", Operand::Constant},
           Operand{"pad", "shape", "[4]", Operand::Constant});

  struct Attributes : Fixed::Attributes {
    void bind(AttributeBinder& bind) { this->bind_others(bind); }

    typename Fixed::Attributes with(std::span<Tensor* const> operands) const {
      typename Fixed::Attributes all = *this;
      if (!operands.last(3)[0]->has_data()) return all;  // Only the kind of accuracy is asked for.
      all.kernel = window_operand(*operands.last(3)[0]);
      all.stride = window_operand(*operands.last(3)[1]);
      all.pad = window_operand(*operands.last(3)[2]);
      return all;
    }
  };

  static void check(Site& site, const Attributes& a) { Fixed::check(site, a.with(site.inputs)); }

  template <class... Formats>
  static void eval(const Call& call, const Attributes& a) {
    Fixed::template eval<Formats...>(call, a.with(call.inputs));
  }
};

struct MaxPool2dAdaptive : Adaptive<MaxPool2d> {
  static constexpr auto name = "MAX_POOL2D_ADAPTIVE";
  static constexpr auto summary = "MAX_POOL2D, with its window given as shapes";
};

struct AvgPool2dAdaptive : Adaptive<AvgPool2d> {
  static constexpr auto name = "AVG_POOL2D_ADAPTIVE";
  static constexpr auto summary = "AVG_POOL2D, with its window given as shapes";

  static accuracy::Rule precision(const PreciseCall& call, const Attributes& a) {
    return AvgPool2d::precision(call, a.with(call.inputs));
  }
};

}  // namespace

std::vector<Declaration> family::pool() {
  return declare<MaxPool2d, AvgPool2d, MaxPool2dAdaptive, AvgPool2dAdaptive>();
}

}  // namespace assay
