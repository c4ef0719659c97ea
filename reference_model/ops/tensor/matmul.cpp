#include "kernels/each_element.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"
#include "ops/tensor/products.h"

namespace assay {
namespace {

struct MatrixProduct : OperatorDefaults {
  enum Input { A, B, AZp, BZp };
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,H,W]"}};
  static constexpr int rank = 3;
  static constexpr Tuning tuning = Tuning::WithRescaleAndClamp;

  static constexpr Rule overflow{Rule::Require, "matmul.overflow",
                                 "every partial sum must fit in the output type"};
  static constexpr std::array rules{&rule::zero_point, &overflow};

  static void check(Site& site, const Attributes&) {
    check_zero_point(site, AZp, "A_zp");
    check_zero_point(site, BZp, "B_zp");
  }

  template <class In, class Out>
  static void multiply(const Call& call, bool b_is_transposed) {
    const FactorView<In, rank> left(call, A);
    const FactorView<In, rank> right(call, B);
    const auto& a = left.elements;
    const auto& b = right.elements;
    const auto a_zp = static_cast<Value<Out>>(zero_point(call.input(AZp)));
    const auto b_zp = static_cast<Value<Out>>(zero_point(call.input(BZp)));
    const int64_t depth = a.dimension(2);
    compute_each_element<Out, rank>(call, 20 * depth, [&](const Index<rank>& index, auto& check) {
      const auto [n, h, w] = index;
      const int64_t d = b.dimension(0) == 1 ? 0 : n;
      Value<Out> acc = 0;
      for (int64_t c = 0; c < depth; ++c) {
        const Value<Out> value1 = In::load(a(n, h, c)) - a_zp;
        const Value<Out> value2 = In::load(b_is_transposed ? b(d, w, c) : b(d, c, w)) - b_zp;
        acc = apply_add<Out>(acc, apply_mul<Out>(value1, value2), check, overflow);
      }
      return acc;
    });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return dot_product_accuracy(call, call.input(A).dim(2), call.row[2], call.row[2]);
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    evaluate_with(call,
                  {magnitudes(call.input(A), call.row[0]), magnitudes(call.input(B), call.row[1])},
                  call.output());
  }

  static DotProducts products(const Call& call, const Epilogue& epilogue) {
    return {.weights = call.input(B),
            .bias = nullptr,
            .input = call.input(A).dtype(),
            .accumulator = call.output().dtype(),
            .output = call.output().dtype(),
            .input_zp = zero_point(call.input(AZp)),
            .weight_zp = zero_point(call.input(BZp)),
            .epilogue = epilogue};
  }
};

struct MatMul : MatrixProduct {
  static constexpr auto name = "MATMUL";
  static constexpr auto summary = "A batch of matrix products";
  static constexpr std::array types{"A_t", "B_t", "out_t"};
  static constexpr std::array inputs{Operand{"A", "A_t", "[N,H,C]"},
                                     Operand{"B", "B_t", "[N,C,W]", Operand::Weight},
                                     Operand{"A_zp", "A_t", "[1]", Operand::Constant},
                                     Operand{"B_zp", "B_t", "[1]", Operand::Constant}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Int8, Int32>, Row<ext_int16, Int16, Int16, Int48>,
               Row<ext_fp8e4m3, Fp8E4M3, Fp8E4M3, Fp16>, Row<ext_fp8e5m2, Fp8E5M2, Fp8E5M2, Fp16>,
               Row<pro_fp, Fp16, Fp16, Fp16>, Row<pro_fp, Fp16, Fp16, Fp32>,
               Row<ext_bf16, Bf16, Bf16, Fp32>, Row<pro_fp, Fp32, Fp32, Fp32>,
               Row<deduce_ext, AnyOf<fp8_types>, AnyOf<fp8_types>, Fp16>,
               Row<deduce_ext, AnyOf<fp8_types>, AnyOf<fp8_types>, Fp32>>;

  template <class Left, class Right, class Out>
  static void eval(const Call& call, const Attributes&) {
    multiply<Factor<Left, Out>, Out>(call, false);
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    return tune_matmul(call.context, products(call, epilogue));
  }
};

struct MatMulT : MatrixProduct {
  static constexpr auto name = "MATMUL_T";
  static constexpr auto summary = "Multiplies each matrix of A by the transpose of one of B";
  static constexpr Needs needs = in_draft;
  static constexpr std::array types{"A_t", "B_t", "out_t", "A_zp_t", "B_zp_t"};
  static constexpr std::array inputs{Operand{"A", "A_t", "[N,H,C]"},
                                     Operand{"B", "B_t", "[D,W,C]", Operand::Weight},
                                     Operand{"A_zp", "A_zp_t", "[1]", Operand::Constant},
                                     Operand{"B_zp", "B_zp_t", "[1]", Operand::Constant}};
  using NotFp16 = AnyOf<narrow_factors & ~set_of(DType::Fp16)>;
  using Rows = TypeRows<Row<pro_int, Int8, Int8, Int32>, Row<ext_int16, Int16, Int16, Int48>,
                        Row<pro_fp, Fp16, Fp16, Fp16>, Row<deduce_ext, NotFp16, NarrowFactor, Bf16>,
                        Row<deduce_ext, Only<DType::Fp16>, NotFp16, Bf16>,
                        Row<deduce_ext, FloatFactor, FloatFactor, Fp32>>;
  static constexpr auto rules = also(MatrixProduct::rules, &rule::matrix_batches);

  static void check(Site& site, const Attributes& attributes) {
    check_batches(site, site.input(A), site.input(B));
    MatrixProduct::check(site, attributes);
  }

  template <class Left, class Right, class Out>
  static void eval(const Call& call, const Attributes&) {
    multiply<Factor<Left, Out>, Out>(call, true);
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    return tune_transposed_matmul(call.context, products(call, epilogue));
  }
};

}  // namespace

std::vector<Declaration> family::matmul() { return declare<MatMul, MatMulT>(); }

}  // namespace assay
