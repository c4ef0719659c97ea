// The draft's older products, whose values and scales are separate tensors. They sum each block of
// values, and then scale that sum.
#include "kernels/convert.h"
#include "kernels/each_element.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/tensor/window_checks.h"

namespace assay {
namespace {

struct BlockScaledProduct : OperatorDefaults {
  enum Input { Data, DataScale, Weight, WeightScale, Bias, Pad, Stride, Dilation };
  static constexpr Tuning tuning = Tuning::WithClamp;
  static constexpr std::array rules{&rule::block_size, &rule::scale_shape};
  using Attributes = BlockSizeAttribute;

  static void check(Site& site, const Attributes& attributes) {
    attributes.check(site);
    check_scales(site, Data);
    check_scales(site, Weight);
  }

  // The operands as rows along their last axis.
  template <class Out>
  class Sums {
   public:
    explicit Sums(const Call& call) : blocks_(call.input(DataScale).shape().back()) {
      for (size_t i = 0; i < operands_.size(); ++i) {
        operands_[i] = read_as(call.context, call.input(i), Out::dtype);
      }
    }

    // acc, plus the product of a row of the data and a row of the weights.
    Value<Out> add(Value<Out> acc, int64_t row, int64_t weight_row) const {
      for (int64_t block = 0; block < blocks_; ++block) {
        const int64_t a = row * blocks_ + block;
        const int64_t b = weight_row * blocks_ + block;
        Value<Out> block_acc = 0;
        for (int64_t i = 0; i < scale_block_size; ++i) {
          block_acc += at(Data, a * scale_block_size + i) * at(Weight, b * scale_block_size + i);
        }
        acc += block_acc * (at(DataScale, a) * at(WeightScale, b));
      }
      return acc;
    }

   private:
    Value<Out> at(Input input, int64_t i) const {
      return operands_[input].template data<Value<Out>>()[i];
    }

    std::array<Tensor, 4> operands_;
    int64_t blocks_;
  };

  static DotProducts products(const Call& call, const Tensor* bias, const Epilogue& epilogue) {
    return {.weights = call.input(Weight),
            .bias = bias,
            .input = call.input(Data).dtype(),
            .accumulator = call.output().dtype(),
            .output = call.output().dtype(),
            .epilogue = epilogue,
            .weight_scales = &call.input(WeightScale)};
  }

  // Each factor with its scales applied, and so with scales of 1.
  static std::vector<Tensor> magnitudes_of_factors(const PreciseCall& call) {
    std::vector<Tensor> operands;
    for (const size_t values : {Data, Weight}) {
      const Tensor factor = Tensor::with_scales(call.input(values), call.input(values + 1));
      operands.push_back(magnitudes(factor, DType::Fp32));
      Tensor& ones = operands.emplace_back(factor.scales());
      std::fill_n(ones.data<double>(), ones.size(), 1);
    }
    return operands;
  }
};

template <Needs Requirement, class Values>
using ScaledMatrices = Row<Requirement, Values, Values, Only<DType::Fp8UE8M0>, Fp32>;

struct MatMulTBlockScaled : BlockScaledProduct {
  static constexpr auto name = "MATMUL_T_BLOCK_SCALED";
  static constexpr auto summary = "MATMUL_T for values whose scales are separate tensors";
  static constexpr std::array types{"A_t", "B_t", "scale_t", "out_t"};
  static constexpr std::array inputs{
      Operand{"A_data", "A_t", "[N,H,C]"}, Operand{"A_scale", "scale_t", "[N,H,C/block_size]"},
      Operand{"B_data", "B_t", "[D,W,C]", Operand::Weight},
      Operand{"B_scale", "scale_t", "[D,W,C/block_size]", Operand::Weight}};
  static constexpr std::array outputs{Operand{"output_data", "out_t", "[N,H,W]"}};
  using Rows = EachScaledType<ScaledMatrices>;
  static constexpr int rank = 3;

  static constexpr Rule batches{Rule::ErrorIf, "matmul_t_block_scaled.batches",
                                "B must have one matrix, or one for each of A's"};
  static constexpr auto rules = also(BlockScaledProduct::rules, &batches);

  static void check(Site& site, const Attributes& attributes) {
    BlockScaledProduct::check(site, attributes);
    const int64_t n = site.input(Data).dim(0);
    const int64_t d = site.input(Weight).dim(0);
    site.error_if(d != n && d != 1, batches, "A has {}, and B has {}", n, d);
  }

  template <class A, class B, class Scale, class Out>
  static void eval(const Call& call, const Attributes&) {
    const Sums<Out> sums(call);
    const Shape& a = call.input(Data).shape();
    const Shape& b = call.input(Weight).shape();
    compute_each_element<Out, rank>(call, 20 * a[2], [&](const Index<rank>& index, auto&) {
      const auto [n, h, w] = index;
      return sums.add(0, n * a[1] + h, (b[0] == 1 ? 0 : n) * b[1] + w);
    });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return dot_product_accuracy(call, call.input(Data).dim(2), DType::Fp32, DType::Fp32);
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    evaluate_with(call, magnitudes_of_factors(call), call.output());
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    return tune_transposed_matmul(call.context, products(call, nullptr, epilogue));
  }
};

template <Needs Requirement, class Values>
using ScaledImages = Row<Requirement, Values, Only<DType::Fp8UE8M0>, Values, Fp32>;

struct Conv2dBlockScaled : BlockScaledProduct {
  static constexpr auto name = "CONV2D_BLOCK_SCALED";
  static constexpr auto summary = "CONV2D for values whose scales are separate tensors";
  static constexpr std::array types{"in_t", "scale_t", "weight_t", "out_t"};
  static constexpr std::array inputs{
      Operand{"input_data", "in_t", "[N,IH,IW,IC]"},
      Operand{"input_scale", "scale_t", "[N,IH,IW,IC/block_size]"},
      Operand{"weight_data", "weight_t", "[OC,KH,KW,IC]", Operand::Weight},
      Operand{"weight_scale", "scale_t", "[OC,KH,KW,IC/block_size]", Operand::Weight},
      Operand{"bias", "out_t", "[BC]", Operand::Weight},
      Operand{"pad", "shape", "[4]", Operand::Constant},
      Operand{"stride", "shape", "[2]", Operand::Constant},
      Operand{"dilation", "shape", "[2]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,OH,OW,OC]"}};
  using Rows = EachScaledFloat<ScaledImages, ext_mxfp_conv>;
  static constexpr int rank = 4;
  static constexpr auto rules = also(BlockScaledProduct::rules, &rule::stride, &rule::pad,
                                     &rule::dilation, &rule::whole_steps, &rule::output_shape,
                                     &rule::bias_size, &rule::max_kernel, &rule::max_stride);

  static Window window_of(const auto& operands) {
    return make_window(operands.input(Data).shape(),
                       std::span{operands.input(Weight).shape()}.subspan(1, 2),
                       {window_operand(operands.input(Pad)), window_operand(operands.input(Stride)),
                        window_operand(operands.input(Dilation))});
  }

  static void check(Site& site, const Attributes& attributes) {
    BlockScaledProduct::check(site, attributes);
    check_convolution_window(site, window_of(site), site.input(Weight).dim(0), site.input(Bias));
  }

  template <class In, class Scale, class Weights, class Out>
  static void eval(const Call& call, const Attributes&) {
    const Sums<Out> sums(call);
    const Window window = window_of(call);
    const WindowAxis& height = window.height;
    const WindowAxis& width = window.width;
    const auto bias = view<Out, 1>(call.input(Bias));
    const int64_t cost = 20 * window.taps() * call.input(Data).dim(3);
    compute_each_element<Out, rank>(call, cost, [&](const Index<rank>& index, auto&) {
      const auto [n, oy, ox, oc] = index;
      const Taps y = height.taps(oy);
      const Taps x = width.taps(ox);
      Value<Out> acc = 0;
      for (int64_t j = 0; j < y.count; ++j) {
        for (int64_t k = 0; k < x.count; ++k) {
          acc = sums.add(acc, (n * height.input + y.input(j)) * width.input + x.input(k),
                         (oc * height.kernel + y.tap(j)) * width.kernel + x.tap(k));
        }
      }
      return acc + bias(bias.size() == 1 ? 0 : oc);
    });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    const int64_t terms = call.input(Weight).size() / call.input(Weight).dim(0);
    return dot_product_accuracy(call, terms, DType::Fp32, DType::Fp32);
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    std::vector<Tensor> operands = magnitudes_of_factors(call);
    operands.push_back(magnitudes(call.input(Bias), DType::Fp32));
    evaluate_with(call, std::move(operands), call.output());
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    return tune_convolution(call.context, products(call, &call.input(Bias), epilogue),
                            window_of(call));
  }
};

}  // namespace

std::vector<Declaration> family::block_scaled_products() {
  return declare<MatMulTBlockScaled, Conv2dBlockScaled>();
}

}  // namespace assay
