// Matrix products. In a 1.1 graph they take any rank from 2, and their leading axes broadcast:
// Arm's tools have that beyond the draft.
#include "kernels/each_element.h"
#include "kernels/matrix_batches.h"
#include "ops/declare.h"
#include "ops/general_rules.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"
#include "ops/tensor/products.h"

namespace assay {
namespace {

struct MatrixProduct : OperatorDefaults {
  enum Input { A, B, AZp, BZp };
  static constexpr std::array outputs{Operand{"output", "out_t", "N...,H,W", Operand::Plain, 2}};
  static constexpr int rank = 3;
  static constexpr Tuning tuning = Tuning::WithRescaleAndClamp;

  static constexpr Rule overflow{Rule::Require, "matmul.overflow",
                                 "every partial sum must fit in the output type"};
  static constexpr std::array rules{&rule::zero_point, &overflow};

  static void check_product(Site& site, bool b_is_transposed) {
    const Shape& a = site.input(A).shape();
    const Shape& b = site.input(B).shape();
    std::optional<Shape> shape = MatrixBatches(a, b).shape();
    if (!site.error_if(!shape || a.back() != b.end()[b_is_transposed ? -1 : -2],
                       rule::operand_shape, "A has shape {}, and B {}", to_string(a),
                       to_string(b))) {
      shape->insert(shape->end(), {a.end()[-2], b.end()[b_is_transposed ? -2 : -1]});
      site.expect_output(*shape, rule::operand_shape);
    }
    check_zero_point(site, AZp, "A_zp");
    check_zero_point(site, BZp, "B_zp");
  }

  template <class In, class Out>
  static void multiply(const Call& call, bool b_is_transposed) {
    const MatrixBatches batches(call.input(A).shape(), call.input(B).shape());
    const auto matrices = [](const Tensor& tensor) {
      return tensor.reshaped(as_matrices(tensor.shape()));
    };
    const FactorView<In, rank> left(call, matrices(call.input(A)));
    const FactorView<In, rank> right(call, matrices(call.input(B)));
    const auto& a = left.elements;
    const auto& b = right.elements;
    const auto a_zp = static_cast<Value<Out>>(zero_point(call.input(AZp)));
    const auto b_zp = static_cast<Value<Out>>(zero_point(call.input(BZp)));
    const int64_t depth = a.dimension(2);
    const int64_t height = a.dimension(1);
    const int64_t width = call.output().shape().back();
    compute_each_offset<Out>(call, 20 * depth, [&](int64_t offset, auto& check) {
      const auto [n, d] = batches[offset / width / height];
      const int64_t h = offset / width % height;
      const int64_t w = offset % width;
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
    return dot_product_accuracy(call, call.input(A).shape().back(), call.row[2], call.row[2]);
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
  static constexpr std::array inputs{Operand{"A", "A_t", "N...,H,C", Operand::Plain, 2},
                                     Operand{"B", "B_t", "N...,C,W", Operand::Weight, 2},
                                     Operand{"A_zp", "A_t", "[1]", Operand::Constant},
                                     Operand{"B_zp", "B_t", "[1]", Operand::Constant}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Int8, Int32>, Row<ext_int16, Int16, Int16, Int48>,
               Row<ext_fp8e4m3, Fp8E4M3, Fp8E4M3, Fp16>, Row<ext_fp8e5m2, Fp8E5M2, Fp8E5M2, Fp16>,
               Row<pro_fp, Fp16, Fp16, Fp16>, Row<pro_fp, Fp16, Fp16, Fp32>,
               Row<ext_bf16, Bf16, Bf16, Fp32>, Row<pro_fp, Fp32, Fp32, Fp32>,
               Row<deduce_ext, AnyOf<fp8_types>, AnyOf<fp8_types>, Fp16>,
               Row<deduce_ext, AnyOf<fp8_types>, AnyOf<fp8_types>, Fp32>>;

  static void check(Site& site, const Attributes&) {
    const Tensor& a = site.input(A);
    const Tensor& b = site.input(B);
    const bool has_rank_3 = a.rank() == 3 && b.rank() == 3;
    if (!has_rank_3 || a.dim(0) != b.dim(0)) {
      site.need(in_draft);
      if (site.error_if(!site.draft, has_rank_3 ? rule::operand_shape : rule::operand_rank,
                        "A has shape {} and B {}, but TOSA 1.0 takes [N,H,C] and [N,C,W]",
                        to_string(a.shape()), to_string(b.shape()))) {
        return;
      }
    }
    check_product(site, false);
  }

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
  static constexpr std::array inputs{Operand{"A", "A_t", "N...,H,C", Operand::Plain, 2},
                                     Operand{"B", "B_t", "N...,W,C", Operand::Weight, 2},
                                     Operand{"A_zp", "A_zp_t", "[1]", Operand::Constant},
                                     Operand{"B_zp", "B_zp_t", "[1]", Operand::Constant}};
  using Rows =
      TypeRows<Row<pro_int, Int8, Int8, Int32>, Row<ext_int16, Int16, Int16, Int48>,
               Row<pro_fp, Fp16, Fp16, Fp16>, Row<deduce_ext, NarrowButFp16, NarrowFactor, Bf16>,
               Row<deduce_ext, Only<DType::Fp16>, NarrowButFp16, Bf16>,
               Row<deduce_ext, FloatFactor, FloatFactor, Fp32>>;

  static void check(Site& site, const Attributes&) { check_product(site, true); }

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
