// Operators that move rows of channels to or from positions given as data.
#include <utility>

#include "kernels/checks.h"
#include "kernels/strided_copy.h"
#include "numeric/integer.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

constexpr TypeSet narrow_integers = set_of(DType::Int8, DType::Int16, DType::Int32);

// `More` are the formats of any further type variables.
template <Needs ForIntegers, class... More>
using IndexedRows = TypeRows<
    Row<ForIntegers, Int32, AnyOf<narrow_integers>, More...>,
    Row<ext_fp8e4m3, Int32, Fp8E4M3, More...>, Row<ext_fp8e5m2, Int32, Fp8E5M2, More...>,
    Row<pro_fp, Int32, Fp16, More...>, Row<ext_bf16, Int32, Bf16, More...>,
    Row<pro_fp, Int32, Fp32, More...>, Row<any_profile & in_draft, Int32, Bool, More...>,
    Row<ext_int64, Int64, AnyOf<narrow_integers | set_of(DType::Bool, DType::Int64)>, More...>,
    Row<deduce_ext, Int64, AnyOf<fp8_types | float_types>, More...>>;

struct ByIndex : OperatorDefaults {
  static constexpr std::array types{"index_t", "in_out_t"};
  using Rows =
      TypeRows<IndexedRows<pro_int>, Row<any_profile & in_draft, Int32, AnyOf<narrow_integers>>,
               // Arm's tools have these beyond the draft.
               Row<deduce_ext, AnyOf<index_types>, AnyOf<block_scaled_types>>>;
  static constexpr Operand indices{"indices", "index_t", "[N,W]"};

  // Calls visit(n, w, indices) on stretches of indices[n, w...], in order.
  static void for_each_stretch(
      const Tensor& tensor, FunctionRef<void(int64_t, int64_t, std::span<const int64_t>)> visit) {
    std::array<int64_t, 1024> wide;
    for (int64_t n = 0; n < tensor.dim(0); ++n) {
      for (int64_t w = 0; w < tensor.dim(1); w += std::ssize(wide)) {
        const int64_t first = n * tensor.dim(1) + w;
        const size_t count = std::min(std::ssize(wide), tensor.dim(1) - w);
        if (tensor.dtype() == DType::Int32) {
          std::copy_n(tensor.data<int32_t>() + first, count, wide.data());
          visit(n, w, {wide.data(), count});
        } else {
          visit(n, w, {tensor.data<int64_t>() + first, count});
        }
      }
    }
  }
};

struct Gather : ByIndex {
  static constexpr auto name = "GATHER";
  static constexpr auto summary = "output[n,w,c] = values[n,indices[n,w],c]";
  static constexpr std::array inputs{Operand{"values", "in_out_t", "[N,K,C]"}, indices};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "[N,W,C]"}};

  static constexpr Rule range{Rule::Require, "gather.index", "an index must be 0 to K - 1"};
  static constexpr std::array rules{&range};

  // Each index takes as many rows as the output has for it.
  static void gather(const Tensor& values, const Tensor& indices, Tensor& output) {
    const int64_t rows = values.dim(1);
    const int64_t count = output.dim(1) / indices.dim(1);
    const int64_t channels = values.dim(2);
    const int64_t row_bytes = channels * values.element_size();
    Witness witness;
    for_each_stretch(indices, [&](int64_t n, int64_t w, std::span<const int64_t> stretch) {
      int64_t i = n * indices.dim(1) + w;
      if (std::ranges::all_of(stretch, [&](int64_t k) { return 0 <= k && k <= rows - count; })) {
        return copy_rows(values.data() + n * rows * row_bytes,
                         output.data() + i * count * row_bytes, row_bytes, count * row_bytes,
                         stretch, Indexed::Source);
      }
      for (const int64_t k : stretch) {
        for (int64_t j = 0; j < count * channels; ++j) {
          const int64_t row = saturating_add(k, j / channels);
          witness.turn_to(i * count * channels + j);
          witness.require(0 <= row && row < rows, range, "values[{},{},{}], and K is {}", n, row,
                          j % channels, rows);
        }
        ++i;
      }
    });
    if (!witness.passed()) witness.report(output.shape());
  }

  static void eval(const Call& call, const Attributes&) {
    for_each_plane(call, [](const Call& plane, int64_t) {
      gather(plane.input(0), plane.input(1), plane.output());
    });
  }
};

struct RowGather : Gather {
  static constexpr auto name = "ROW_GATHER";
  static constexpr auto summary = "GATHER, taking row_count rows from each index on";
  static constexpr Operand row_count{"row_count", "int32", "[1]", Operand::Constant};
  static constexpr std::array inputs{Operand{"values", "in_out_t", "[N,K,C]"}, indices, row_count};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "[N,W*row_count,C]"}};
  using Rows = Row<any_profile & deduce_ext, AnyOf<index_types>,
                   AnyOf<narrow_integers | set_of(DType::Bool, DType::Int64) | fp8_types |
                         float_types | block_scaled_types>>;

  static constexpr Rule some_rows{Rule::ErrorIf, "row_gather.row_count",
                                  "row_count must be at least 1"};
  static constexpr auto rules = also(Gather::rules, &some_rows, &rule::output_shape);

  static void check(Site& site, const auto& /*attributes*/) {
    const Tensor& count = *site.inputs.back();
    if (!count.has_data()) return;
    if (site.error_if(count.integer() < 1, some_rows, "it is {}", count.integer())) return;
    const int64_t rows = site.input(site.inputs.size() - 2).dim(1) * count.integer();
    for (size_t i = 0; i < site.outputs.size(); ++i) {
      site.expect_output({site.input(i).dim(0), rows, site.input(i).dim(2)}, rule::output_shape, i);
    }
  }
};

template <Needs Requirement, class Values>
using IndexedWithScales = TypeRows<Row<Requirement, Int32, Values, Fp8UE8M0>,
                                   Row<Requirement & ext_int64, Int64, Values, Fp8UE8M0>>;

struct RowGatherBlockScaled : RowGather {
  static constexpr auto name = "ROW_GATHER_BLOCK_SCALED";
  static constexpr auto summary = "ROW_GATHER for values whose scales, if any, are a second tensor";
  static constexpr Needs needs = in_draft;
  static constexpr std::array types{"index_t", "in_out_t", "scale_t"};
  static constexpr std::array inputs{
      Operand{"values", "in_out_t", "[N,K,C]"},
      Operand{"values_scale", "scale_t", "[N,K,C/block_size]", Operand::Optional}, indices,
      row_count};
  static constexpr std::array outputs{
      Operand{"output", "in_out_t", "[N,W*row_count,C]"},
      Operand{"output_scale", "scale_t", "[N,W*row_count,C/block_size]", Operand::Optional}};
  using Rows = TypeRows<IndexedRows<any_profile, Absent>, EachScaledType<IndexedWithScales>>;
  static constexpr auto rules = also(RowGather::rules, &rule::block_size, &rule::scale_shape);
  using Attributes = BlockSizeAttribute;

  static void check(Site& site, const Attributes& attributes) {
    attributes.check(site, site.outputs.size() == 2);
    if (site.outputs.size() == 2) check_scales(site, 0);
    RowGather::check(site, attributes);
  }

  static void eval(const Call& call, const Attributes&) {
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      gather(call.input(i), call.input(call.outputs.size()), call.output(i));
    }
  }
};

struct Scatter : ByIndex {
  static constexpr auto name = "SCATTER";
  static constexpr auto summary = "values_in, but with values_out[n,indices[n,w],c] = input[n,w,c]";
  static constexpr std::array inputs{Operand{"values_in", "in_out_t", "[N,K,C]"}, indices,
                                     Operand{"input", "in_out_t", "[N,W,C]"}};
  static constexpr std::array outputs{Operand{"values_out", "in_out_t", "[N,K,C]"}};

  static constexpr Rule range{Rule::Require, "scatter.index", "an index must be 0 to K - 1"};
  static constexpr Rule once{Rule::Require, "scatter.once", "no position may be written twice"};
  static constexpr std::array rules{&range, &once};

  static void eval(const Call& call, const Attributes&) {
    for_each_plane(call, [](const Call& plane, int64_t) { scatter(plane); });
  }

  static void scatter(const Call& call) {
    const Tensor& input = call.input(2);
    const int64_t rows = call.output().dim(1);
    const int64_t row_bytes = input.dim(2) * input.element_size();
    call.output().copy_from(call.input(0));
    std::vector<bool> written;
    for_each_stretch(
        call.input(1), [&](int64_t n, int64_t first, std::span<const int64_t> stretch) {
          if (first == 0) written.assign(rows, false);
          for (int64_t w = first; const int64_t k : stretch) {
            if (k < 0 || k >= rows) {
              throw Error(range, fmt::format("indices[{},{}] is {}, and K is {}", n, w, k, rows));
            }
            if (written[k]) {
              int64_t earlier = 0;
              while (call.input(1).integer(n * input.dim(1) + earlier) != k) ++earlier;
              throw Error(once, fmt::format("indices[{0},{1}] and indices[{0},{2}] are both {3}", n,
                                            earlier, w, k));
            }
            written[k] = true;
            ++w;
          }
          copy_rows(input.data() + (n * input.dim(1) + first) * row_bytes,
                    call.output().data() + n * rows * row_bytes, row_bytes, row_bytes, stretch,
                    Indexed::Target);
        });
  }
};

}  // namespace

std::vector<Declaration> family::scatter_gather() {
  return declare<Gather, RowGather, RowGatherBlockScaled, Scatter>();
}

}  // namespace assay
