#include "kernels/elementwise.h"
#include "ops/declare.h"
#include "ops/registry.h"

namespace assay {
namespace {

template <Needs Requirement, class In>
using ToAnyWidth =
    TypeRows<Row<Requirement, In, Int8>, Row<Requirement, In, Int16>, Row<Requirement, In, Int32>>;

struct Rescale : OperatorDefaults {
  static constexpr auto name = "RESCALE";
  static constexpr auto summary = "(input - input_zp) * multiplier >> shift, plus output_zp";
  static constexpr std::array types{"in_t", "out_t"};
  enum Input { Values, Multiplier, Shift, InputZp, OutputZp };
  static constexpr std::array inputs{Operand{"input", "in_t", "shape"},
                                     Operand{"multiplier", "any", "[NC]", Operand::Constant},
                                     Operand{"shift", "int8", "[NC]", Operand::Constant},
                                     Operand{"input_zp", "in_t", "[1]", Operand::Constant},
                                     Operand{"output_zp", "out_t", "[1]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "shape"}};
  using Rows = TypeRows<ToAnyWidth<pro_int, Int8>, ToAnyWidth<pro_int, Int16>,
                        ToAnyWidth<pro_int, Int32>, ToAnyWidth<ext_int16, Int48>>;
  static constexpr Tuning tuning = Tuning::WithClamp;

  // Single rounding is one of the results that INEXACT_ROUND allows, and is the one given.
  enum class Rounding : uint8_t { Single, Inexact, Double };

  struct Attributes {
    bool scale32;
    Rounding rounding_mode;
    bool per_channel;
    bool input_unsigned;
    bool output_unsigned;

    void bind(AttributeBinder& bind) {
      bind("scale32", scale32);
      bind.enumerator("rounding_mode", rounding_mode,
                      {"SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"});
      bind("per_channel", per_channel);
      bind("input_unsigned", input_unsigned);
      bind("output_unsigned", output_unsigned);
    }
  };

  static constexpr Rule zero_point{
      Rule::ErrorIf, "rescale.zero_point",
      "a zero point must be 0, except that 8 bits may have any and uint16 may have 32768"};
  static constexpr Rule scale32_int48{Rule::ErrorIf, "rescale.scale32_int48",
                                      "an int48 input cannot have a 32-bit multiplier"};
  static constexpr Rule double_round{Rule::ErrorIf, "rescale.double_round",
                                     "DOUBLE_ROUND needs scale32"};
  static constexpr Rule both_unsigned{Rule::ErrorIf, "rescale.both_unsigned",
                                      "the input and the output cannot both be unsigned"};
  static constexpr Rule unsigned_width{Rule::ErrorIf, "rescale.unsigned_width",
                                       "if either side is unsigned, both must have 8 or 16 bits"};
  static constexpr Rule channels{
      Rule::ErrorIf, "rescale.channels",
      "there must be one multiplier or, with per_channel, one for each entry of the last axis"};
  static constexpr Rule multiplier_type{Rule::ErrorIf, "rescale.multiplier_type",
                                        "the multiplier must be int32 with scale32, else int16"};
  static constexpr Rule multiplier_sign{Rule::Require, "rescale.multiplier_sign",
                                        "a multiplier must not be negative"};
  static constexpr Rule shift_range{Rule::Require, "rescale.shift_range",
                                    "a shift must be 2 to 62"};
  static constexpr Rule value_range{Rule::Require, "rescale.value_range",
                                    "with scale32, a value must fit in as many bits as its shift"};
  static constexpr Rule overflow{Rule::Require, "rescale.overflow",
                                 "the scaled value must fit in int32, with output_zp and without"};
  static constexpr std::array rules{
      &zero_point,      &scale32_int48,   &double_round, &both_unsigned, &unsigned_width, &channels,
      &multiplier_type, &multiplier_sign, &shift_range,  &value_range,   &overflow};

  // The mask that reads a stored element as unsigned, or leaves it signed.
  static int64_t extension(const Tensor& tensor, bool is_unsigned) {
    return is_unsigned ? (int64_t{1} << info(tensor.dtype()).bits) - 1 : -1;
  }

  static void check_zero_point(Site& site, Input input, bool is_unsigned) {
    const Tensor& tensor = site.input(input);
    if (!tensor.has_data() || tensor.dtype() == DType::Int8) return;
    const int64_t value = tensor.integer() & extension(tensor, is_unsigned);
    const bool is_uint16 = is_unsigned && tensor.dtype() == DType::Int16;
    site.error_if(value != 0 && !(is_uint16 && value == 32768), zero_point, "{} is {}, for {}{}",
                  inputs[input].name, value, is_unsigned ? "u" : "", name_of(tensor.dtype()));
  }

  static void check(Site& site, const Attributes& a) {
    const Tensor& input = site.input();
    const Tensor& multiplier = site.input(Multiplier);
    const Tensor& shift = site.input(Shift);
    if (a.rounding_mode == Rounding::Double) site.need(ext_doubleround);
    if (a.rounding_mode == Rounding::Inexact) site.need(ext_inexactround);

    check_zero_point(site, InputZp, a.input_unsigned);
    check_zero_point(site, OutputZp, a.output_unsigned);
    site.error_if(a.scale32 && input.dtype() == DType::Int48, scale32_int48, "scale32 is set");
    site.error_if(!a.scale32 && a.rounding_mode == Rounding::Double, double_round,
                  "scale32 is not set");
    site.error_if(a.input_unsigned && a.output_unsigned, both_unsigned,
                  "input_unsigned and output_unsigned are both set");
    site.error_if((a.input_unsigned || a.output_unsigned) &&
                      std::max(input.element_size(), site.output().element_size()) > 2,
                  unsigned_width, "the input is {} and the output {}", name_of(input.dtype()),
                  name_of(site.output().dtype()));
    site.error_if(a.per_channel ? input.rank() < 1 || multiplier.size() != input.shape().back()
                                : multiplier.size() != 1,
                  channels, "there are {}, per_channel is {}, and the input is {}",
                  multiplier.size(), a.per_channel, to_string(input.type()));
    site.error_if(multiplier.dtype() != (a.scale32 ? DType::Int32 : DType::Int16), multiplier_type,
                  "it is {}, and scale32 is {}", name_of(multiplier.dtype()), a.scale32);
    if (site.is_illegal()) return;

    for (int64_t c = 0; multiplier.has_data() && c < multiplier.dim(0); ++c) {
      const int64_t value = multiplier.integer(c);
      if (!site.require(value >= 0, multiplier_sign, "multiplier[{}] is {}", c, value)) break;
    }
    for (int64_t c = 0; shift.has_data() && c < shift.dim(0); ++c) {
      const int64_t value = shift.integer(c);
      if (!site.require(2 <= value && value <= 62, shift_range, "shift[{}] is {}", c, value)) break;
    }
  }

  static Rescaling parameters(const Call& call, const Attributes& a) {
    const int bits = info(call.output().dtype()).bits;
    const int64_t low = a.output_unsigned ? 0 : -(int64_t{1} << (bits - 1));
    return {
        .multiplier = call.input(Multiplier).integers(),
        .shift = call.input(Shift).integers(),
        .double_round = a.rounding_mode == Rounding::Double,
        .input_unsigned = a.input_unsigned,
        .input_zp = call.input(InputZp).integer() & extension(call.input(), a.input_unsigned),
        .output_zp = call.input(OutputZp).integer() & extension(call.output(), a.output_unsigned),
        .output = call.output().dtype(),
        .low = low,
        .high = low + (int64_t{1} << bits) - 1};
  }

  template <class In, class Out>
  static void eval(const Call& call, const Attributes& a) {
    const Rescaling p = parameters(call, a);
    // The multipliers and shifts broadcast along the last axis.
    Shape along_channels(call.input().rank(), 1);
    if (a.per_channel) along_channels.back() = std::ssize(p.shift);
    Tensor multipliers = Tensor::uninitialised({DType::Int32, along_channels});
    std::ranges::copy(p.multiplier, multipliers.data<int32_t>());
    const Tensor shifts = call.input(Shift).reshaped(along_channels);

    map_elements<Out, In, Int32, Int8>(
        call.context, std::array<const Tensor*, 3>{&call.input(), &multipliers, &shifts},
        call.output(),
        [mask = extension(call.input(), a.input_unsigned), scale32 = a.scale32,
         double_round = p.double_round, input_zp = p.input_zp, output_zp = p.output_zp, low = p.low,
         high = p.high](int64_t stored, int64_t multiplier, int64_t shift, auto& check) {
          const int64_t value = (stored & mask) - input_zp;
          const int64_t half = int64_t{1} << (shift - 1);
          check.require(!scale32 || (-half <= value && value < half), value_range, "{} * {} >> {}",
                        value, multiplier, shift);
          const int64_t result = apply_scale(value, multiplier, shift, double_round);
          check.require(fits<Int32>(result) && fits<Int32>(result + output_zp), overflow,
                        "({} * {} >> {}) + {}", value, multiplier, shift, output_zp);
          return static_cast<Value<Out>>(apply_clip(result + output_zp, low, high));
        });
  }

  static accuracy::Rule precision(const PreciseCall&, const Attributes& a) {
    if (a.rounding_mode != Rounding::Inexact) return accuracy::Exact{};
    return accuracy::Range{a.output_unsigned};
  }

  // What a multiplication in fp32 could give.
  static void bounds(const PreciseCall& call, const Attributes& a) {
    const Rescaling p = parameters(call, a);
    const int64_t mask = extension(call.input(), a.input_unsigned);
    const auto output_zp = static_cast<double>(p.output_zp);
    const auto store = [&](Tensor& tensor, int64_t i, double value) {
      tensor.set_integer(i, static_cast<int64_t>(apply_clip<double>(value, p.low, p.high)));
    };
    for (int64_t i = 0, size = call.input().size(); i < size; ++i) {
      const size_t c = i % p.shift.size();
      const auto value = static_cast<double>((call.input().integer(i) & mask) - p.input_zp);
      const double exact =
          std::ldexp(value * static_cast<double>(p.multiplier[c]), -static_cast<int>(p.shift[c]));
      const double error = 0.5 + (3 * std::abs(exact) + std::abs(exact + output_zp)) * 0x1p-24;
      store(call.output(0), i, std::floor(exact + error + output_zp));
      store(call.output(1), i, std::ceil(exact - error + output_zp));
    }
  }

  static int element_cost(const Call& call) { return call.input(Shift).size() == 1 ? 4 : 0; }

  static bool join(Epilogue& epilogue, const Call& call, const Attributes& a) {
    if (!epilogue.may_rescale || epilogue.rescale || epilogue.clamp) return false;
    if (call.input().dtype() == DType::Int48) return false;
    Rescaling p = parameters(call, a);
    // A 16-bit scale is a 32-bit one with room to spare, so long as it cannot scale up.
    for (size_t c = 0; !a.scale32 && c < p.shift.size(); ++c) {
      if (p.shift[c] < 16) return false;
      const int64_t extra = std::max<int64_t>(32 - p.shift[c], 0);
      p.multiplier[c] <<= extra;
      p.shift[c] += extra;
    }
    epilogue.rescale = std::move(p);
    return true;
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes& a,
                                           const Epilogue& after) {
    Epilogue whole{.may_rescale = true};
    if (!join(whole, call, a)) return nullptr;
    whole.clamp = after.clamp;
    return tune_rescale(call.context, call.input().dtype(), whole);
  }
};

}  // namespace

std::vector<Declaration> family::rescale() { return declare<Rescale>(); }

}  // namespace assay
