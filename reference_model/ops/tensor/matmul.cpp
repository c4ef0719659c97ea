#include "kernels/each_element.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

struct MatMul : OperatorDefaults {
  static constexpr auto name = "MATMUL";
  static constexpr auto summary = "A batch of matrix products";
  static constexpr std::array types{"in_t", "out_t"};
  enum Input { A, B, AZp, BZp };
  static constexpr std::array inputs{Operand{"A", "in_t", "[N,H,C]"},
                                     Operand{"B", "in_t", "[N,C,W]", Operand::Weight},
                                     Operand{"A_zp", "in_t", "[1]", Operand::Constant},
                                     Operand{"B_zp", "in_t", "[1]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,H,W]"}};
  using Rows = TypeRows<Row<pro_int, Int8, Int32>, Row<ext_int16, Int16, Int48>,
                        Row<ext_fp8e4m3, Fp8E4M3, Fp16>, Row<ext_fp8e5m2, Fp8E5M2, Fp16>,
                        Row<pro_fp, Fp16, Fp16>, Row<pro_fp, Fp16, Fp32>, Row<ext_bf16, Bf16, Fp32>,
                        Row<pro_fp, Fp32, Fp32>>;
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
  static void eval(const RankedCall<rank>& call, const Attributes&) {
    const auto a = call.view<In>(A);
    const auto b = call.view<In>(B);
    const auto a_zp = static_cast<Value<Out>>(zero_point(call.input(AZp)));
    const auto b_zp = static_cast<Value<Out>>(zero_point(call.input(BZp)));
    const int64_t depth = a.dimension(2);
    compute_each_element<Out, rank>(call, 20 * depth, [&](const Index<rank>& index, auto& check) {
      const auto [n, h, w] = index;
      Value<Out> acc = 0;
      for (int64_t c = 0; c < depth; ++c) {
        const Value<Out> product =
            apply_mul<Out>(In::load(a(n, h, c)) - a_zp, In::load(b(n, c, w)) - b_zp);
        acc = apply_add<Out>(acc, product, check, overflow);
      }
      return acc;
    });
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return dot_product_accuracy(call.input(A).dim(2), call.row[1], call.row[1]);
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    evaluate_with(call,
                  {magnitudes(call.input(A), call.row[0]), magnitudes(call.input(B), call.row[0])},
                  call.output());
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    return tune_matmul(call.context, {.weights = call.input(B),
                                      .bias = nullptr,
                                      .input = call.input(A).dtype(),
                                      .accumulator = call.output().dtype(),
                                      .output = call.output().dtype(),
                                      .input_zp = zero_point(call.input(AZp)),
                                      .weight_zp = zero_point(call.input(BZp)),
                                      .epilogue = epilogue});
  }
};

}  // namespace

std::vector<Declaration> family::matmul() { return declare<MatMul>(); }

}  // namespace assay
