// Operators that fold one axis: the reductions, ARGMAX and ARGMIN.
#include "kernels/fold.h"
#include "ops/declare.h"
#include "ops/overflow.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

struct AxisAndNanMode : AxisAttribute {
  NanMode nan_mode;

  void bind(AttributeBinder& bind) {
    AxisAttribute::bind(bind);
    bind("nan_mode", nan_mode);
  }
};

struct Reduction : OperatorDefaults {
  static constexpr std::array inputs{Operand{"input", "in_out_t", "shape1", Operand::Plain, 1}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape", Operand::Plain, 1}};
  static constexpr std::array rules{&rule::axis, &rule::output_shape};
  static constexpr int rank = 3;
  using Attributes = AxisAttribute;

  static void check(Site& site, const AxisAttribute& a) {
    if (!check_axis(site, a.axis)) return;
    Shape shape = site.input().shape();
    shape[a.axis] = 1;
    site.expect_output(shape, rule::output_shape);
  }

  // acc = start; then acc = step(acc, value, check) for each value along the axis.
  template <class T>
  static void reduce(const Call& call, int64_t axis, Value<T> start, const auto& step) {
    fold_elements<T, T>(call, around_axis(call.input().shape(), axis), Accumulation{start, step});
  }
};

struct ReduceAll : Reduction {
  static constexpr auto name = "REDUCE_ALL";
  static constexpr auto summary = "Whether all values along an axis are true";
  using Rows = Row<any_profile, Bool>;

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, 1, [](auto acc, auto value, auto&) { return acc & value; });
  }
};

struct ReduceAny : Reduction {
  static constexpr auto name = "REDUCE_ANY";
  static constexpr auto summary = "Whether any value along an axis is true";
  using Rows = Row<any_profile, Bool>;

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, 0, [](auto acc, auto value, auto&) { return acc | value; });
  }
};

// They only choose among their terms, so narrow floats need no rounding on the way.
struct Choice : Reduction {
  using Attributes = AxisAndNanMode;

  template <class Format>
  using Evaluated = InFloat<Format>;
};

struct ReduceMax : Choice {
  static constexpr auto name = "REDUCE_MAX";
  static constexpr auto summary = "The greatest value along an axis";
  using Rows = TypeRows<IntegerRows<pro_int>, FloatRows>;

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, start_of_max<T>(a.nan_mode),
              [a](auto acc, auto value, auto&) { return apply_max(acc, value, a.nan_mode); });
  }
};

struct ReduceMin : Choice {
  static constexpr auto name = "REDUCE_MIN";
  static constexpr auto summary = "The least value along an axis";
  using Rows = TypeRows<IntegerRows<pro_int>, FloatRows>;

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, start_of_min<T>(a.nan_mode),
              [a](auto acc, auto value, auto&) { return apply_min(acc, value, a.nan_mode); });
  }
};

struct ReduceProduct : Reduction {
  static constexpr auto name = "REDUCE_PRODUCT";
  static constexpr auto summary = "The product of the values along an axis";
  using Rows = FloatRows;

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, 1,
              [](auto acc, auto value, auto&) { return apply_mul<T>(acc, value); });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes& a) {
    return accuracy::Product{call.input().dim(a.axis)};
  }

  // The greatest partial product in any order. The rule has no use for it, but Arm's harness asks.
  static void bounds(const PreciseCall& call, const Attributes&) {
    Tensor factors = call.input().clone();
    for (double& x : std::span(factors.data<double>(), factors.size()))
      x = apply_max(std::abs(x), 1.0);
    evaluate_with(call, {factors}, call.output());
  }
};

struct ReduceSum : Reduction {
  static constexpr auto name = "REDUCE_SUM";
  static constexpr auto summary = "The sum of the values along an axis";
  static constexpr std::array types{"in_out_t", "acc_t"};
  using Rows =
      TypeRows<Row<pro_int, Int32, Int32>, Row<ext_int64, Int64, Int64>, Row<pro_fp, Fp16, Fp16>,
               Row<ext_bf16, Bf16, Fp32>, Row<pro_fp, Fp32, Fp32>>;

  static constexpr Rule overflow{Rule::Require, "reduce_sum.overflow",
                                 "every partial sum must fit in int32"};
  static constexpr Rule overflow64{Rule::Require, "reduce_sum.overflow_int64",
                                   "every partial sum must fit in int64"};
  static constexpr auto rules = also(Reduction::rules, &overflow, &overflow64);

  template <class T, class Acc>
  static void eval(const Call& call, const Attributes& a) {
    reduce<T>(call, a.axis, 0, [](auto acc, auto value, auto& check) {
      return apply_add<Acc>(acc, value, check, by_width<T>(overflow, overflow64));
    });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes& a) {
    return dot_product_accuracy(call, call.input().dim(a.axis), call.row[1], call.row[0]);
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    evaluate_with(call, {magnitudes(call.input(), call.row[0])}, call.output());
  }
};

template <Needs Requirement, class In>
using ToEitherIndex = TypeRows<Row<Requirement, In, Only<DType::Int32>>,
                               Row<Requirement & ext_int64, In, Only<DType::Int64>>>;
template <class In>
using ToInt64 = Row<ext_int64, In, Only<DType::Int64>>;

struct ArgExtremum : Choice {
  static constexpr std::array types{"in_t", "out_t"};
  static constexpr std::array inputs{Operand{"input", "in_t", "shape1", Operand::Plain, 1}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Only<DType::Int32>>, Row<ext_int16, Int16, Only<DType::Int32>>,
               ToEitherIndex<ext_fp8e4m3, Fp8E4M3>, ToEitherIndex<ext_fp8e5m2, Fp8E5M2>,
               ToEitherIndex<pro_fp, Fp16>, ToEitherIndex<ext_bf16, Bf16>,
               ToEitherIndex<pro_fp, Fp32>, ToInt64<Int8>, ToInt64<Int16>, ToInt64<Int32>,
               ToInt64<Int64>>;

  static void check(Site& site, const Attributes& a) {
    if (!check_axis(site, a.axis)) return;
    Shape shape = site.input().shape();
    shape.erase(shape.begin() + a.axis);
    site.expect_output(shape, rule::output_shape);
  }

  // A dimension fits in 31 bits, so the specification's REQUIRE on the position always holds.
  template <class In>
  struct Search {
    NanMode nan_mode;
    bool least;  // Then it looks for the greatest in the opposite order.

    Value<In> start() const { return start_of_max<In>(nan_mode); }

    Value<In> step(Value<In> best, Value<In> value, auto&) const {
      if constexpr (In::is_float) {
        value *= least ? -1 : 1;
      } else {
        value ^= least ? -1 : 0;
      }
      return apply_max(best, value, nan_mode);
    }
  };

  template <class In>
  static void search(const Call& call, const Attributes& a, bool least) {
    Tensor& output = call.output();
    const bool is_wide = output.dtype() == DType::Int64;
    Tensor positions = is_wide ? Tensor::uninitialised({DType::Int32, output.shape()}) : output;
    Tensor* const found = &positions;
    fold_elements<In, Int32>({call.context, call.inputs, {&found, 1}, {}},
                             around_axis(call.input().shape(), a.axis),
                             Search<In>{a.nan_mode, least});
    if (is_wide) std::copy_n(positions.data<int32_t>(), output.size(), output.data<int64_t>());
  }
};

struct ArgMax : ArgExtremum {
  static constexpr auto name = "ARGMAX";
  static constexpr auto summary = "The position of the first greatest value along an axis";

  template <class In, class Out>
  static void eval(const Call& call, const Attributes& a) {
    search<In>(call, a, false);
  }
};

// The draft has no page for it yet. Arm's tools have it, as ARGMAX's mirror image.
struct ArgMin : ArgExtremum {
  static constexpr auto name = "ARGMIN";
  static constexpr auto summary = "The position of the first least value along an axis";
  static constexpr Needs needs = in_draft;

  template <class In, class Out>
  static void eval(const Call& call, const Attributes& a) {
    search<In>(call, a, true);
  }
};

}  // namespace

std::vector<Declaration> family::reduction() {
  return declare<ReduceAll, ReduceAny, ReduceMax, ReduceMin, ReduceProduct, ReduceSum, ArgMax,
                 ArgMin>();
}

}  // namespace assay
