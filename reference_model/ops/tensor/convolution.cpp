// The four convolutions. Two-dimensional ones are three-dimensional ones of depth 1.
#include "kernels/each_element.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/tensor/products.h"
#include "ops/tensor/window_checks.h"

namespace assay {
namespace {

enum ConvolutionInput { Values, Weights, Bias, InputZp, WeightZp };

constexpr auto convolution_inputs(std::string_view input, std::string_view weight) {
  return std::array{Operand{"input", "in_t", input},
                    Operand{"weight", "weight_t", weight, Operand::Weight},
                    Operand{"bias", "out_t", "[BC]", Operand::Weight},
                    Operand{"input_zp", "in_zp_t", "[1]", Operand::Constant},
                    Operand{"weight_zp", "weight_zp_t", "[1]", Operand::Constant}};
}

enum class ConvolutionKind : uint8_t { Dense, Transposed, Depthwise };

template <size_t SpatialAxes, ConvolutionKind Kind = ConvolutionKind::Dense>
struct ConvolutionAttributes : WindowAttributes {
  static constexpr bool transposed = Kind == ConvolutionKind::Transposed;
  static constexpr bool depthwise = Kind == ConvolutionKind::Depthwise;

  DType acc_type;
  bool local_bound;  // only affects the accuracy that is required of an implementation

  void bind(AttributeBinder& bind) {
    bind(transposed ? "out_pad" : "pad", pad, 2 * SpatialAxes);
    bind("stride", stride, SpatialAxes);
    if (!transposed) bind("dilation", dilation, SpatialAxes);
    bind("acc_type", acc_type);
    bind.optional("local_bound", local_bound);
  }

  Window window(const auto& operands) const {
    const std::span weights{operands.input(Weights).shape()};
    return make_window(operands.input().shape(), weights.subspan(depthwise ? 0 : 1, SpatialAxes),
                       *this, transposed);
  }

  // From an offset in the weights to the output channel that uses it.
  static auto channel_of_weight(const Call& call) {
    const int64_t channels = call.output().shape().back();
    return [channels, terms = call.input(Weights).size() / channels](int64_t i) {
      return depthwise ? i % channels : i / terms;
    };
  }
};

struct Convolution : OperatorDefaults {
  static constexpr std::array types{"in_t", "weight_t", "out_t", "acc_t", "in_zp_t", "weight_zp_t"};
  static constexpr auto inputs = convolution_inputs("[N,IH,IW,IC]", "[OC,KH,KW,IC]");
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,OH,OW,OC]"}};
  using SameFactorRows =
      TypeRows<Row<pro_int, Int8, Int8, Int32, Int32>, Row<ext_int4, Int8, Int4, Int32, Int32>,
               Row<ext_int16, Int16, Int8, Int48, Int48>,
               Row<ext_fp8e4m3, Fp8E4M3, Fp8E4M3, Fp16, Fp16>,
               Row<ext_fp8e5m2, Fp8E5M2, Fp8E5M2, Fp16, Fp16>, Row<pro_fp, Fp16, Fp16, Fp16, Fp16>,
               Row<pro_fp, Fp16, Fp16, Fp16, Fp32>, Row<ext_bf16, Bf16, Bf16, Bf16, Fp32>,
               Row<pro_fp, Fp32, Fp32, Fp32, Fp32>>;
  using Rows = TypeRows<SameFactorRows, Row<deduce_ext, NarrowFactor, NarrowFactor, Fp16, Bf16>,
                        Row<deduce_ext, NarrowFactor, NarrowFactor, Fp16, Fp32>,
                        Row<deduce_ext, FloatFactor, FloatFactor, Fp32, Fp32>,
                        // Arm's tools have these too.
                        Row<deduce_ext, NarrowButBf16, NarrowButBf16, Fp16, Fp16>,
                        Row<deduce_ext, NarrowButFp16, NarrowButFp16, Bf16, Bf16>,
                        Row<deduce_ext, NarrowButFp16, NarrowButFp16, Bf16, Fp32>>;
  static constexpr int rank = 5;
  static constexpr Tuning tuning = Tuning::WithRescaleAndClamp;

  static constexpr Rule overflow{Rule::Require, "conv.overflow",
                                 "every partial sum must fit in the accumulator type"};
  static constexpr Rule bias_overflow{Rule::Require, "conv.bias_overflow",
                                      "the sum plus the bias must fit in the output type"};
  static constexpr std::array shared_rules{
      &rule::zero_point, &rule::stride,     &rule::output_shape, &rule::bias_size,
      &rule::max_kernel, &rule::max_stride, &overflow,           &bias_overflow};
  static constexpr auto rules = also(shared_rules, &rule::pad, &rule::dilation, &rule::whole_steps);

  static void check_convolution(Site& site, const Window& window, int64_t channels) {
    check_convolution_window(site, window, channels, site.input(Bias));
    check_zero_point(site, InputZp, "input_zp");
    check_zero_point(site, WeightZp, "weight_zp");
  }

  static void check(Site& site, const auto& attributes) {
    check_convolution(site, attributes.window(site), site.input(Weights).dim(0));
  }

  // Each output sums, in order, the products at each kernel position that falls on the input.
  // `for_each_pair(n, input position, kernel position, channel, add)` names their factors.
  template <class In, class Weight, class Out, class Acc>
  static void convolve(const Call& call, const Window& window, const auto& for_each_pair) {
    const auto input_zp = static_cast<Value<Acc>>(zero_point(call.input(InputZp)));
    const auto weight_zp = static_cast<Value<Acc>>(zero_point(call.input(WeightZp)));
    const auto bias = view<Out, 1>(call.input(Bias));
    const int64_t cost = 20 * call.input(Weights).size() / call.output().shape().back();

    compute_each_element<Out, rank>(call, cost, [&](const Index<rank>& index, auto& check) {
      const auto [n, od, oy, ox, oc] = index;
      const Taps d = window.depth.taps(od);
      const Taps y = window.height.taps(oy);
      const Taps x = window.width.taps(ox);
      Value<Acc> acc = 0;
      const auto add = [&](Storage<In> value, Storage<Weight> weight) {
        const Value<Acc> product =
            apply_mul<Acc>(In::load(value) - input_zp, Weight::load(weight) - weight_zp);
        acc = apply_add<Acc>(acc, product, check, overflow);
      };
      for (int64_t i = 0; i < d.count; ++i) {
        for (int64_t j = 0; j < y.count; ++j) {
          for (int64_t k = 0; k < x.count; ++k) {
            for_each_pair(n, Index<3>{d.input(i), y.input(j), x.input(k)},
                          Index<3>{d.tap(i), y.tap(j), x.tap(k)}, oc, add);
          }
        }
      }
      return apply_add<Out>(Out::round(acc), Out::load(bias(bias.size() == 1 ? 0 : oc)), check,
                            bias_overflow);
    });
  }

  template <class In, class Weight, class Out, class Acc>
  static void convolve_all_channels(const RankedCall<rank>& call, const Window& window) {
    const FactorView<In, rank> values(call, call.input(Values));
    const FactorView<Weight, rank> weights(call, call.input(Weights));
    const auto& input = values.elements;
    const auto& weight = weights.elements;
    convolve<In, Weight, Out, Acc>(
        call, window, [&](int64_t n, Index<3> at, Index<3> k, int64_t oc, const auto& add) {
          for (int64_t ic = 0; ic < input.dimension(4); ++ic) {
            add(input(n, at[0], at[1], at[2], ic), weight(oc, k[0], k[1], k[2], ic));
          }
        });
  }

  template <class In, class Weight, class Out, class Acc>
  static void eval(const RankedCall<rank>& call, const auto& attributes) {
    convolve_all_channels<Factor<In, Acc>, Factor<Weight, Acc>, Out, Acc>(call,
                                                                          attributes.window(call));
  }

  static accuracy::Rule precision(const PreciseCall& call, const auto& /*attributes*/) {
    return dot_product_accuracy(call, call.input(Weights).size() / call.output().shape().back(),
                                call.row[3], call.row[2]);
  }

  static void bounds(const PreciseCall& call, const auto& attributes) {
    const DType in_t = call.row[0];
    const bool as_in_draft = call.draft || (call.context.options().arm_bounds &&
                                            (attributes.transposed || call.input().rank() == 5));
    const Tensor weights = magnitudes(call.input(Weights), call.row[1]);
    evaluate_with(call,
                  {magnitudes(call.input(), in_t, attributes.local_bound), weights,
                   magnitudes(call.input(Bias), as_in_draft ? call.row[2] : in_t)},
                  call.output());
    mark_padded_infinities(call, weights, attributes.channel_of_weight(call));
  }

  // An implementation may multiply the padding too, and then an infinite weight gives NaN. Counting
  // the infinite weights that each output meets on the input shows where the others are.
  static void mark_padded_infinities(const PreciseCall& call, const Tensor& weights,
                                     const auto& channel_of) {
    const int64_t channels = call.output().shape().back();
    Tensor infinite = weights.clone();
    std::vector<double> in_channel(channels);
    for (int64_t i = 0, size = weights.size(); i < size; ++i) {
      infinite.data<double>()[i] = std::isfinite(weights.data<double>()[i]) ? 0 : 1;
      in_channel[channel_of(i)] += infinite.data<double>()[i];
    }
    if (std::ranges::max(in_channel) == 0) return;

    Tensor ones = call.input().clone();
    std::fill_n(ones.data<double>(), ones.size(), 1);
    Tensor met = call.output().clone();
    evaluate_with(call, {ones, infinite, call.input(InputZp)}, met);
    for (int64_t i = 0, size = met.size(); i < size; ++i) {
      if (met.data<double>()[i] < in_channel[i % channels])
        call.output().data<double>()[i] = Fp64::nan;
    }
  }

  static DotProducts products(const Call& call, DType acc_type, const Epilogue& epilogue) {
    return {.weights = call.input(Weights),
            .bias = &call.input(Bias),
            .input = call.input().dtype(),
            .accumulator = acc_type,
            .output = call.output().dtype(),
            .input_zp = zero_point(call.input(InputZp)),
            .weight_zp = zero_point(call.input(WeightZp)),
            .epilogue = epilogue};
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const auto& attributes,
                                           const Epilogue& epilogue) {
    return tune_convolution(call.context, products(call, attributes.acc_type, epilogue),
                            attributes.window(call));
  }
};

struct Conv2d : Convolution {
  static constexpr auto name = "CONV2D";
  static constexpr auto summary = "Two-dimensional convolution";
  using Attributes = ConvolutionAttributes<2>;
};

struct Conv3d : Convolution {
  static constexpr auto name = "CONV3D";
  static constexpr auto summary = "Three-dimensional convolution";
  static constexpr auto inputs = convolution_inputs("[N,ID,IH,IW,IC]", "[OC,KD,KH,KW,IC]");
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,OD,OH,OW,OC]"}};
  using Attributes = ConvolutionAttributes<3>;
};

struct TransposeConv2d : Convolution {
  static constexpr auto name = "TRANSPOSE_CONV2D";
  static constexpr auto summary = "Two-dimensional transposed convolution";
  using Attributes = ConvolutionAttributes<2, ConvolutionKind::Transposed>;

  static constexpr Rule out_pad{Rule::ErrorIf, "transpose_conv2d.out_pad",
                                "negative padding must crop less than the kernel's size"};
  static constexpr auto rules = also(shared_rules, &out_pad);

  static void check(Site& site, const Attributes& attributes) {
    for (const auto& [name, axis] : named_axes(site, attributes.window(site))) {
      site.error_if(std::min(axis.pad_before, axis.pad_after) <= -axis.kernel, out_pad,
                    "the padding in {} is {} and {}, with a kernel of {}", name, axis.pad_before,
                    axis.pad_after, axis.kernel);
    }
    Convolution::check(site, attributes);
  }
};

struct DepthwiseConv2d : Convolution {
  static constexpr auto name = "DEPTHWISE_CONV2D";
  static constexpr auto summary = "Two-dimensional convolution of each channel by itself";
  static constexpr auto inputs = convolution_inputs("[N,IH,IW,C]", "[KH,KW,C,M]");
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,OH,OW,C*M]"}};
  using Rows = TypeRows<SameFactorRows, Row<ext_fp8e4m3 & in_draft, Fp8E4M3, Fp8E4M3, Fp32, Fp32>,
                        Row<ext_fp8e5m2 & in_draft, Fp8E5M2, Fp8E5M2, Fp32, Fp32>>;
  using Attributes = ConvolutionAttributes<2, ConvolutionKind::Depthwise>;

  static void check(Site& site, const Attributes& attributes) {
    const Tensor& weight = site.input(Weights);
    check_convolution(site, attributes.window(site), weight.dim(2) * weight.dim(3));
  }

  template <class In, class Weight, class Out, class Acc>
  static void eval(const RankedCall<rank>& call, const Attributes& attributes) {
    convolve_each_channel<Factor<In, Acc>, Factor<Weight, Acc>, Out, Acc>(call,
                                                                          attributes.window(call));
  }

  template <class In, class Weight, class Out, class Acc>
  static void convolve_each_channel(const Call& call, const Window& window) {
    const FactorView<In, rank> values(call, call.input(Values));
    const FactorView<Weight, 4> weights(call, call.input(Weights));
    const auto& input = values.elements;
    const auto& weight = weights.elements;
    convolve<In, Weight, Out, Acc>(
        call, window, [&](int64_t n, Index<3> at, Index<3> k, int64_t oc, const auto& add) {
          const int64_t c = oc / weight.dimension(3);
          const int64_t m = oc % weight.dimension(3);
          add(input(n, at[0], at[1], at[2], c), weight(k[1], k[2], c, m));
        });
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes& attributes,
                                           const Epilogue& epilogue) {
    return tune_depthwise(call.context, products(call, attributes.acc_type, epilogue),
                          attributes.window(call));
  }
};

}  // namespace

std::vector<Declaration> family::convolution() {
  return declare<Conv2d, Conv3d, TransposeConv2d, DepthwiseConv2d>();
}

}  // namespace assay
