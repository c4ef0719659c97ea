// Activation functions.
#include "numeric/estimates.h"
#include "numeric/maths.h"
#include "ops/elementwise/forms.h"
#include "ops/registry.h"

namespace assay {
namespace {

constexpr std::array activation_inputs{Operand{"input", "in_out_t", "shape"}};

struct Clamp : Unary {
  static constexpr auto name = "CLAMP";
  static constexpr auto summary = "Limits each value to [min_val, max_val]";
  static constexpr auto inputs = activation_inputs;
  using Rows = TypeRows<Row<pro_int, Int8>, Row<ext_int16, Int16>, FloatRows>;

  struct Attributes {
    double min_val;
    double max_val;
    NanMode nan_mode;

    void bind(AttributeBinder& bind) {
      bind.element("min_val", min_val);
      bind.element("max_val", max_val);
      bind("nan_mode", nan_mode);
    }
  };

  static constexpr Rule order{Rule::ErrorIf, "clamp.order", "max_val must not be below min_val"};
  static constexpr Rule nan_bound{Rule::ErrorIf, "clamp.nan_bound", "neither bound may be NaN"};
  static constexpr std::array rules{&order, &nan_bound};

  static void check(Site& site, const Attributes& a) {
    site.error_if(a.max_val < a.min_val, order, "the bounds are {} and {}", a.min_val, a.max_val);
    site.error_if(std::isnan(a.min_val) || std::isnan(a.max_val), nan_bound,
                  "the bounds are {} and {}", a.min_val, a.max_val);
  }

  template <class T>
  static void eval(const Call& call, const Attributes& a) {
    const auto low = static_cast<Value<T>>(a.min_val);
    const auto high = static_cast<Value<T>>(a.max_val);
    map_elements<T, T>(call, [low, high, nan_mode = a.nan_mode](auto value, auto&) {
      return apply_clip(value, low, high, nan_mode);
    });
  }

  static bool join(Epilogue& epilogue, const Call&, const Attributes& a) {
    if (epilogue.clamp) return false;
    epilogue.clamp = {a.min_val, a.max_val, a.nan_mode};
    return true;
  }
};

struct Erf : Transcendental<maths::erf, estimate::erf> {
  static constexpr auto name = "ERF";
  static constexpr auto summary = "The error function";
  static constexpr auto inputs = activation_inputs;
  static constexpr accuracy::Ulp precision{5};
};

struct Sigmoid : Transcendental<maths::sigmoid, estimate::sigmoid> {
  static constexpr auto name = "SIGMOID";
  static constexpr auto summary = "1 / (1 + exp(-x))";
  static constexpr auto inputs = activation_inputs;
  static constexpr accuracy::AbsoluteError precision{};

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double x) { return 2 * (1 + std::abs(x)); });
  }
};

struct Tanh : Transcendental<maths::tanh, estimate::tanh> {
  static constexpr auto name = "TANH";
  static constexpr auto summary = "The hyperbolic tangent";
  static constexpr auto inputs = activation_inputs;

  static accuracy::Rule precision(const PreciseCall& call, const Attributes&) {
    return accuracy::AbsoluteError{.base = call.row[0] == DType::Fp32 ? 12.0 : 4.0,
                                   .lower_bound = 0.5};
  }

  static void bounds(const PreciseCall& call, const Attributes&) {
    map_bounds(call, [](double x) { return 8 * std::abs(x); });
  }
};

}  // namespace

std::vector<Declaration> family::activation() { return declare<Clamp, Erf, Sigmoid, Tanh>(); }

}  // namespace assay
