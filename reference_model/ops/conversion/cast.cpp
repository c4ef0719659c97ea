#include "kernels/convert.h"
#include "kernels/elementwise.h"
#include "ops/declare.h"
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
               BothWays<ext_fp8e5m2 & ext_bf16, Fp8E5M2, Bf16>,
               BothWays<pro_fp & in_draft, Bool, Fp32>, BothWays<ext_int64, Bool, Int64>,
               BothWays<ext_int64, Int32, Int64>,
               BothWays<deduce_ext, AnyOf<fp8_types | float_types>, AnyOf<block_scaled_types>>>;

  struct Attributes {
    bool input_unsigned;
    DType out_t;

    void bind(AttributeBinder& bind) {
      bind.optional("input_unsigned", input_unsigned);
      bind.output_type(out_t);
    }
  };

  static constexpr Rule unsigned_type{Rule::ErrorIf, "cast.input_unsigned",
                                      "only an integer, and only in TOSA 1.1, may be unsigned"};
  static constexpr Rule nan{Rule::Require, "cast.nan", "a NaN must not be cast to an integer"};
  static constexpr std::array rules{&unsigned_type, &nan};

  static void check(Site& site, const Attributes& attributes) {
    if (!attributes.input_unsigned) return;
    const DType in_t = site.input().dtype();
    site.error_if(!site.draft, unsigned_type, "the graph is TOSA 1.0");
    site.error_if(info(in_t).is_float || in_t == DType::Bool, unsigned_type, "the input is {}",
                  name_of(in_t));
    site.need(in_draft);
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    if (!info(call.row[1]).is_float) return accuracy::Exact{};
    if (is_block_scaled(call.row[0])) return accuracy::FromBlock{};
    if (is_block_scaled(call.row[1])) return accuracy::Ulp{1};
    // A float may also be rounded towards zero.
    return accuracy::Ulp{0.5, info(call.row[0]).is_float ? 1.0 : 0.0};
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    scales_as_bounds(call, call.input().scales());
  }

  template <class In, class Out>
  static void eval(const Call& call, const Attributes& attributes) {
    if constexpr (std::same_as<In, Any>) {
      convert(call.context, {call.input(), call.output(), attributes.out_t});
    } else if constexpr (In::is_float && Out::is_float) {
      convert(call.context, {call.input(), call.output()});
    } else if constexpr (std::same_as<Out, Bool>) {
      map_elements<Out, In>(call, [](auto in, auto&) { return in != 0; });
    } else if constexpr (!In::is_float) {
      from_integer<In, Out>(call, attributes.input_unsigned);
    } else {
      to_integer<InFloat<In>, Out>(call);
    }
  }

  static int element_cost(const Call& /*call*/) { return 2; }

  template <class In, class Out>
  static void to_integer(const Call& call) {
    map_elements<Out, In>(call, [](auto in, auto& check) {
      check.require(!std::isnan(in), nan, "{}", in);
      return round_and_saturate<Out>(in);
    });
  }

  template <class In, class Out>
  static void from_integer(const Call& call, bool is_unsigned) {
    // What reading its bits as unsigned adds to a negative value. No output is wide enough to keep
    // that for int64.
    const int64_t wrap =
        is_unsigned && sizeof(Value<In>) < 8 ? -2 * int64_t{static_cast<int32_t>(In::lowest)} : 0;
    // An int32 that went through float would be rounded twice.
    using Wide = std::conditional_t<Out::is_float && std::same_as<In, Int32>, double, Value<Out>>;
    map_elements<Out, In>(call, [wrap = static_cast<Wide>(wrap)](auto in, auto&) -> Value<Out> {
      const auto value = static_cast<Wide>(static_cast<Wide>(in) + (in < 0 ? wrap : 0));
      if constexpr (std::same_as<Wide, double>) return Out::narrow(value);
      return value;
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
