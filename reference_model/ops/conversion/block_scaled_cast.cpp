// The draft's older casts, whose values and scales are separate tensors.
#include "kernels/convert.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

using Unscaled = AnyOf<set_of(DType::Bf16, DType::Fp32)>;

template <Needs Requirement, class Values>
using FromScaled = Row<Requirement, Values, Fp8UE8M0, Unscaled>;
template <Needs Requirement, class Values>
using ToScaled = Row<Requirement, Unscaled, Fp8UE8M0, Values>;

struct CastFromBlockScaled : OperatorDefaults {
  static constexpr auto name = "CAST_FROM_BLOCK_SCALED";
  static constexpr auto summary = "Multiplies each value by the scale of its block";
  static constexpr std::array types{"in_t", "scale_t", "out_t"};
  static constexpr std::array inputs{
      Operand{"input_data", "in_t", "shape", Operand::Plain, 1},
      Operand{"input_scale", "scale_t", "in_scale_shape", Operand::Plain, 1}};
  static constexpr std::array outputs{Operand{"output_data", "out_t", "shape"}};
  using Rows = EachScaledType<FromScaled>;
  using Attributes = BlockSizeAttribute;
  static constexpr std::array rules{&rule::block_size, &rule::scale_shape};
  static constexpr accuracy::FromBlock precision{};

  static void check(Site& site, const Attributes& attributes) {
    attributes.check(site);
    check_scales(site, 0);
  }

  static void eval(const Call& call, const Attributes&) {
    convert(call.context, {{call.input(0), call.input(1)}, call.output()});
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    scales_as_bounds(call, call.input(1));
  }
};

struct CastToBlockScaled : OperatorDefaults {
  static constexpr auto name = "CAST_TO_BLOCK_SCALED";
  static constexpr auto summary = "Finds a scale for each block, and divides its values by it";
  static constexpr std::array types{"in_t", "scale_t", "out_t"};
  static constexpr std::array inputs{Operand{"input_data", "in_t", "shape", Operand::Plain, 1}};
  static constexpr std::array outputs{Operand{"output_data", "out_t", "shape"},
                                      Operand{"output_scale", "scale_t", "out_scale_shape"}};
  using Rows = EachScaledType<ToScaled>;
  static constexpr std::array rules{&rule::block_size, &rule::scale_shape};
  static constexpr accuracy::Ulp precision{1};

  struct Attributes : BlockSizeAttribute {
    DType out_t;

    void bind(AttributeBinder& bind) {
      BlockSizeAttribute::bind(bind);
      bind.output_type(out_t);
    }
  };

  static void check(Site& site, const Attributes& attributes) {
    attributes.check(site);
    site.expect_output(check_blocks(site, site.input().shape()), rule::scale_shape, 1);
  }

  static void eval(const Call& call, const Attributes& attributes) {
    convert(call.context, {call.input(), {call.output(0), call.output(1)}, attributes.out_t});
  }
};

}  // namespace

std::vector<Declaration> family::block_scaled_cast() {
  return declare<CastFromBlockScaled, CastToBlockScaled>();
}

}  // namespace assay
