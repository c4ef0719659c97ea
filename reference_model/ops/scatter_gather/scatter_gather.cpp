// Operators that move rows of channels to or from positions given as data.
#include <utility>

#include "kernels/checks.h"
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

template <Needs Requirement, class T>
using Indexed = Row<Requirement, Int32, T>;

struct ByIndex : OperatorDefaults {
  static constexpr std::array types{"index_t", "in_out_t"};
  using Rows = TypeRows<Indexed<pro_int, Int8>, Indexed<pro_int, Int16>, Indexed<pro_int, Int32>,
                        Indexed<ext_fp8e4m3, Fp8E4M3>, Indexed<ext_fp8e5m2, Fp8E5M2>,
                        Indexed<pro_fp, Fp16>, Indexed<ext_bf16, Bf16>, Indexed<pro_fp, Fp32>>;
  static constexpr int rank = 3;
};

struct Gather : ByIndex {
  static constexpr auto name = "GATHER";
  static constexpr auto summary = "output[n,w,c] = values[n,indices[n,w],c]";
  static constexpr std::array inputs{Operand{"values", "in_out_t", "[N,K,C]"},
                                     Operand{"indices", "index_t", "[N,W]"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "[N,W,C]"}};

  static constexpr Rule range{Rule::Require, "gather.index", "an index must be 0 to K - 1"};
  static constexpr std::array rules{&range};

  template <class Position, class T>
  static void eval(const RankedCall<rank>& call, const Attributes&) {
    const auto values = call.view<T>(0);
    const auto indices = view<Position, 2>(call.input(1));
    auto output = call.output_view<T>();
    const int64_t rows = values.dimension(1);
    const int64_t channels = values.dimension(2);
    Witness witness;
    for (int64_t n = 0; n < indices.dimension(0); ++n) {
      for (int64_t w = 0; w < indices.dimension(1); ++w) {
        const int64_t k = indices(n, w);
        if (0 <= k && k < rows) {
          std::copy_n(&values(n, k, 0), channels, &output(n, w, 0));
          continue;
        }
        for (int64_t c = 0; c < channels; ++c) {
          witness.turn_to(&output(n, w, c) - output.data());
          witness.require(false, range, "values[{},{},{}], and K is {}", n, k, c, rows);
        }
      }
    }
    if (!witness.passed()) witness.report(call.output().shape());
  }
};

struct Scatter : ByIndex {
  static constexpr auto name = "SCATTER";
  static constexpr auto summary = "values_in, but with values_out[n,indices[n,w],c] = input[n,w,c]";
  static constexpr std::array inputs{Operand{"values_in", "in_out_t", "[N,K,C]"},
                                     Operand{"indices", "index_t", "[N,W]"},
                                     Operand{"input", "in_out_t", "[N,W,C]"}};
  static constexpr std::array outputs{Operand{"values_out", "in_out_t", "[N,K,C]"}};

  static constexpr Rule range{Rule::Require, "scatter.index", "an index must be 0 to K - 1"};
  static constexpr Rule once{Rule::Require, "scatter.once", "no position may be written twice"};
  static constexpr std::array rules{&range, &once};

  template <class Position, class T>
  static void eval(const RankedCall<rank>& call, const Attributes&) {
    const auto indices = view<Position, 2>(call.input(1));
    const auto input = call.view<T>(2);
    auto output = call.output_view<T>();
    const int64_t rows = output.dimension(1);
    call.output().copy_from(call.input(0));
    std::vector<int32_t> writer;
    for (int64_t n = 0; n < indices.dimension(0); ++n) {
      writer.assign(rows, -1);
      for (int32_t w = 0; w < indices.dimension(1); ++w) {
        const int64_t k = indices(n, w);
        if (k < 0 || k >= rows) {
          throw Error(range, fmt::format("indices[{},{}] is {}, and K is {}", n, w, k, rows));
        }
        if (const int32_t earlier = std::exchange(writer[k], w); earlier >= 0) {
          throw Error(once, fmt::format("indices[{0},{1}] and indices[{0},{2}] are both {3}", n,
                                        earlier, w, k));
        }
        std::copy_n(&input(n, w, 0), input.dimension(2), &output(n, k, 0));
      }
    }
  }
};

}  // namespace

std::vector<Declaration> family::scatter_gather() { return declare<Gather, Scatter>(); }

}  // namespace assay
