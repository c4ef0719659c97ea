#include "kernels/elementwise.h"
#include "ops/declare.h"
#include "ops/general_rules.h"
#include "ops/registry.h"

namespace assay {
namespace {

template <Needs Requirement, class In, class... Outs>
using From = TypeRows<Row<Requirement, In, Outs>...>;

template <Needs Requirement, class A, class B>
using BothWays = TypeRows<Row<Requirement, A, B>, Row<Requirement, B, A>>;

template <Needs Requirement, class Float>
using WithIntegers =
    TypeRows<BothWays<Requirement, Int8, Float>, BothWays<Requirement, Int16, Float>,
             BothWays<Requirement, Int32, Float>>;

struct Cast : OperatorDefaults {
  static constexpr auto name = "CAST";
  static constexpr auto summary = "Converts to another type";
  static constexpr std::array types{"in_t", "out_t"};
  static constexpr std::array inputs{Operand{"input", "in_t", "shape"}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows =
      TypeRows<From<pro_int, Bool, Int8, Int16, Int32>, From<pro_int, Int8, Bool, Int16, Int32>,
               From<pro_int, Int16, Bool, Int8, Int32>, From<pro_int, Int32, Bool, Int8, Int16>,
               WithIntegers<pro_fp, Fp16>, WithIntegers<ext_bf16, Bf16>, WithIntegers<pro_fp, Fp32>,
               BothWays<pro_fp, Fp16, Fp32>, BothWays<ext_bf16, Bf16, Fp32>,
               BothWays<ext_fp8e4m3, Fp8E4M3, Fp16>, BothWays<ext_fp8e4m3, Fp8E4M3, Fp32>,
               BothWays<ext_fp8e4m3 & ext_bf16, Fp8E4M3, Bf16>,
               BothWays<ext_fp8e5m2, Fp8E5M2, Fp16>, BothWays<ext_fp8e5m2, Fp8E5M2, Fp32>,
               BothWays<ext_fp8e5m2 & ext_bf16, Fp8E5M2, Bf16>>;

  struct Attributes {
    bool input_unsigned;

    void bind(AttributeBinder& bind) { bind.optional("input_unsigned", input_unsigned); }
  };

  static constexpr Rule nan{Rule::Require, "cast.nan", "a NaN must not be cast to an integer"};
  static constexpr std::array rules{&nan};

  static void check(Site& site, const Attributes& attributes) {
    site.error_if(attributes.input_unsigned, rule::draft, "input_unsigned is set");
  }

  // A float may also be rounded towards zero.
  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    if (!info(call.row[1]).is_float) return accuracy::Exact{};
    return accuracy::Ulp{0.5, info(call.row[0]).is_float ? 1.0 : 0.0};
  }

  template <class In, class Out>
  static void eval(const Call& call, const Attributes&) {
    map_elements<Out, In>(call, [](auto in, [[maybe_unused]] auto& check) -> Value<Out> {
      if constexpr (std::same_as<Out, Bool>) {
        return in != 0;
      } else if constexpr (Out::is_float && std::same_as<In, Int32>) {
        return Out::narrow(in);  // Going through float would round twice.
      } else if constexpr (In::is_float && !Out::is_float) {
        check.require(!std::isnan(in), nan, "{}", in);
        return round_and_saturate<Out>(in);
      } else {
        return static_cast<Value<Out>>(in);
      }
    });
  }

  template <class Out>
  static Value<Out> round_and_saturate(auto value) {
    using Float = decltype(value);
    constexpr Float limit = 0x1p31;
    constexpr Float below_limit = limit * (1 - std::numeric_limits<Float>::epsilon() / 2);
    const Float rounded = std::nearbyint(value);
    const auto narrow =
        static_cast<int32_t>(apply_clip(rounded, -limit, below_limit, NanMode::Ignore));
    return saturate<Out>(rounded >= limit ? Int32::highest : narrow);
  }
};

}  // namespace

std::vector<Declaration> family::cast() { return declare<Cast>(); }

}  // namespace assay
