#include "verif/accuracy/judge.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <tuple>

#include "numeric/maths.h"
#include "numeric/precision.h"
#include "verif/accuracy/blocks.h"

namespace assay {
namespace {

// tosa_reference_check_fp_bnd, with the error allowed towards zero given apart.
ElementFinding within(const Precision& p, double value, double reference, double away,
                      double towards) {
  const bool is_below = (reference < 0) == (value > reference);
  const double allowed = is_below ? towards : away;
  if (std::isnan(reference)) return {std::isnan(value) || !p.has_nan, 0};
  if (!std::isfinite(away)) return {true, away};
  if (reference < 0) value = -value;
  const double high = reference < 0 ? -p.normal_lowest : p.normal_max;
  const double low = reference < 0 ? -p.normal_max : p.normal_lowest;
  double ref_max = std::abs(reference) + away;
  double ref_min = std::abs(reference) - towards;
  // A type with neither NaN nor infinity saturates.
  if (ref_max > high) ref_max = p.has_nan ? HUGE_VAL : high;
  if (ref_min > high) ref_min = p.has_nan ? HUGE_VAL : high;
  if (ref_min < low) ref_min = p.has_nan ? -HUGE_VAL : low;
  if (p.may_flush && value == 0) return {ref_min < p.normal_min, allowed};
  if (!p.has_infinity && std::isnan(value)) return {ref_max == HUGE_VAL, allowed};
  return {value >= ref_min && value <= ref_max, allowed};
}

// Each call operator judges one element by one kind of rule.
struct FloatJudge {
  DType dtype;
  Precision p = Precision::of(dtype);
  double value = 0;
  double reference = 0;
  double bound = 0;
  double error_sum = 0;  // of a dot product, in its own units
  double error_squares = 0;

  ElementFinding allow(double error) const { return within(p, value, reference, error, error); }

  ElementFinding operator()(accuracy::Exact /*rule*/) const { return allow(0); }
  ElementFinding operator()(accuracy::Range /*rule*/) const { return allow(0); }
  ElementFinding operator()(accuracy::Precomputed /*rule*/) const { return allow(bound); }

  ElementFinding operator()(accuracy::Ulp rule) const {
    if (dtype == DType::Fp8UE8M0 && std::isnan(reference)) return {true, HUGE_VAL};
    const double ulp = p.ulp(reference);
    return within(p, value, reference, rule.ulp * ulp,
                  (rule.lower != 0 ? rule.lower : rule.ulp) * ulp);
  }

  // An infinite reference, or one at an infinite input, is in the operator's table of exact cases.
  ElementFinding operator()(const accuracy::AbsoluteError& rule) const {
    if (std::isinf(reference) || !std::isfinite(bound)) return allow(0);
    const double error =
        rule.bound_as_magnitude
            ? p.error_bound(bound, rule.base, rule.lower_bound, rule.normal_divisor)
            : p.error_bound(reference, rule.base + bound, rule.lower_bound, rule.normal_divisor);
    return allow(std::max(error, rule.minimum));
  }

  ElementFinding operator()(accuracy::Product rule) {
    if (growth < 0) {
      growth =
          maths::pow(1 + std::ldexp(1.0, -p.fraction_bits - 1), static_cast<double>(rule.factors)) -
          1;
    }
    return allow(std::max(std::abs(reference), p.normal_min) * growth);
  }

  ElementFinding operator()(const accuracy::RelativeToLargest& rule) const {
    return allow(std::max(p.error_bound(rule.largest, rule.ulp), rule.largest * rule.scale));
  }

  ElementFinding operator()(accuracy::FromBlock /*rule*/) const {
    if (!std::isfinite(reference) || reference == 0) return allow(0);
    return allow(std::max(p.ulp(reference / bound) * bound, p.normal_min));
  }

  ElementFinding operator()(accuracy::SpecialValues /*rule*/) const {
    if (std::isnan(reference)) return {std::isnan(value), 0};
    if (std::isnan(value)) return {std::isnan(bound), 0};
    const bool same_sign =
        std::signbit(value) == std::signbit(reference) || (value == 0 && reference == 0);
    return {same_sign && std::isinf(value) == std::isinf(reference), std::abs(reference)};
  }

  // tosa_reference_check_dotproduct
  ElementFinding operator()(const accuracy::DotProduct& rule) {
    const double half_ulp = std::ldexp(1.0, -1 - p.fraction_bits);
    const double overflow = p.normal_max + p.ulp(p.normal_max) / 2;
    if (std::isnan(reference)) return {std::isnan(value), 0};
    if (!(bound * (1 + rule.abs_bound * half_ulp) < overflow)) return {true, HUGE_VAL};
    if (bound == 0) return {reference == 0 && value == 0, 0};
    const double unit = std::max(bound * half_ulp, p.normal_min);
    const double error = (value - reference) / unit;
    error_sum += error;
    error_squares += error * error;
    return {std::abs(error) <= rule.abs_bound, rule.abs_bound * unit};
  }

  double growth = -1;  // of a product's error; worked out once
};

// Counts failures, and keeps the element with the greatest error in proportion to its bound.
class Tally {
 public:
  Tally(Verdict& verdict, std::vector<ElementFinding>* each) : verdict_(verdict), each_(each) {}

  void pass(double allowed) {
    if (each_ != nullptr) each_->push_back({true, allowed});
  }

  template <class Element>
  void add(bool passes, double error, double allowed, const Element& element) {
    if (each_ != nullptr) each_->push_back({passes, allowed});
    // A passing NaN, infinity or flushed zero has no error to speak of.
    if (passes && !(error <= allowed)) return;
    verdict_.failing += passes ? 0 : 1;
    const std::tuple badness{!passes, std::isnan(error) ? HUGE_VAL : error / allowed, error};
    if (error == 0 && passes) return;
    if (verdict_.worst && !(badness > worst_)) return;
    worst_ = badness;
    verdict_.worst = element();
  }

 private:
  Verdict& verdict_;
  std::vector<ElementFinding>* each_;
  std::tuple<bool, double, double> worst_;
};

std::string failed_statistics(const accuracy::DotProduct& rule, const FloatJudge& errors,
                              int64_t count) {
  if (rule.test_set < 0) return "";
  const double limit = rule.variance_bound * static_cast<double>(count);
  if (rule.test_set >= 3 && std::abs(errors.error_sum) > std::sqrt(10 * limit)) {
    return fmt::format("the errors are biased: their sum is {:.4g}, and at most {:.4g} is allowed",
                       errors.error_sum, std::sqrt(10 * limit));
  }
  if (errors.error_squares <= limit) return "";
  return fmt::format("the errors vary too much: their squares sum to {:.4g}, and {:.4g} is allowed",
                     errors.error_squares, limit);
}

void judge_floats(const Tensor& result, const Expectation& expectation, Verdict& verdict,
                  Tally& tally) {
  const Tensor values = result.widened();
  const Tensor references = expectation.reference.widened();
  const Tensor bounds = expectation.bounds.widened();
  FloatJudge judge{result.dtype()};
  for (int64_t i = 0; i < verdict.elements; ++i) {
    judge.value = values.data<double>()[i];
    judge.reference = references.data<double>()[i];
    if (bounds.has_data()) judge.bound = bounds.data<double>()[i];
    const ElementFinding finding = std::visit(judge, expectation.rule);
    tally.add(finding.passes, std::abs(judge.value - judge.reference), finding.allowed, [&] {
      return JudgedElement{index_of(result.shape(), i), judge.value, judge.reference,
                           finding.allowed,
                           judge.p.ulp(std::max(std::abs(judge.reference), judge.p.normal_min))};
    });
  }
  const auto* dot_product = std::get_if<accuracy::DotProduct>(&expectation.rule);
  if (dot_product != nullptr && verdict.failing == 0) {
    verdict.statistics = failed_statistics(*dot_product, judge, verdict.elements);
  }
}

// tosa_reference_check_scale: the scale may be a step off, and the values must then suit it.
void judge_blocks(const Tensor& result, const Expectation& expectation, Verdict& verdict,
                  Tally& tally) {
  const Tensor given = result.widened();
  const Tensor wanted = expectation.reference.widened();
  const Precision p = Precision::of(result.dtype());
  const bool is_exact = std::holds_alternative<accuracy::Exact>(expectation.rule);
  const double ulps = is_exact ? 0 : block_value_ulps(info(result.dtype()).values);
  const auto* const values = given.data<double>();
  const auto* const references = wanted.data<double>();
  for (int64_t i = 0; i < verdict.elements; ++i) {
    const double scale = values[verdict.elements + i / scale_block_size];
    const double reference_scale = references[verdict.elements + i / scale_block_size];
    if (std::isnan(reference_scale) && (!is_exact || std::isnan(scale))) {
      tally.pass(HUGE_VAL);
      continue;
    }
    const double scale_error = is_exact ? 0 : reference_scale;
    const double reference = references[i] * reference_scale;
    const double ulp = p.ulp(reference / scale);
    const bool passes =
        within(Precision::of(DType::Fp8UE8M0), scale, reference_scale, scale_error, scale_error)
            .passes &&
        within(p, values[i], reference / scale, ulps * ulp, ulps * ulp).passes;
    tally.add(passes, std::abs(values[i] * scale - reference), ulps * ulp * scale, [&] {
      return JudgedElement{index_of(result.shape(), i), values[i] * scale, reference,
                           ulps * ulp * scale, std::max(ulp, p.ulp(p.normal_min)) * scale};
    });
  }
}

void judge_integers(const Tensor& result, const Expectation& expectation, Verdict& verdict,
                    Tally& tally) {
  const auto* range = std::get_if<accuracy::Range>(&expectation.rule);
  const bool is_unsigned = range != nullptr && range->is_unsigned && result.element_size() < 8;
  const int64_t mask = is_unsigned ? (int64_t{1} << 8 * result.element_size()) - 1 : -1;
  for (int64_t i = 0; i < verdict.elements; ++i) {
    const int64_t value = result.integer(i) & mask;
    const int64_t least = expectation.reference.integer(i) & mask;
    const int64_t most = range != nullptr ? expectation.bounds.integer(i) & mask : least;
    if (least <= value && value <= most) {
      tally.pass(0);
      continue;
    }
    const auto nearest = static_cast<double>(value < least ? least : most);
    tally.add(false, std::abs(static_cast<double>(value) - nearest), 0, [&] {
      return JudgedElement{index_of(result.shape(), i), static_cast<double>(value), nearest, 0, 1};
    });
  }
}

}  // namespace

double JudgedElement::error() const { return std::abs(result - reference); }

std::string basis_of_verdict(bool is_tolerance, std::string_view mode) {
  return is_tolerance ? "Assay's tolerance for a whole network"
                      : fmt::format("the specification's rule ({})", mode);
}

std::string Verdict::text() const {
  std::string text = "by " + basis_of_verdict(is_tolerance, rule);
  text += failing > 0 ? fmt::format(", {} of {} elements fail", failing, elements)
                      : fmt::format(", all {} elements pass", elements);
  if (!statistics.empty()) text += ", but " + statistics;
  if (!worst) return text;
  text += fmt::format("; the worst is {} = {:.10g}, for {:.10g}", to_string(worst->index),
                      worst->result, worst->reference);
  if (!std::isfinite(worst->error())) return text;
  return text + fmt::format(": {:.4g} ULP off, with {:.4g} allowed", worst->error() / worst->ulp,
                            worst->allowed / worst->ulp);
}

Verdict judge(const Tensor& result, const Expectation& expectation,
              std::vector<ElementFinding>* each) {
  if (const auto& scales = expectation.scales; scales && scales->result.has_data()) {
    const Tensor reference =
        Tensor::with_scales(expectation.reference.widened(), scales->reference.widened());
    return judge(Tensor::with_scales(result, scales->result), {expectation.rule, false, reference},
                 each);
  }
  Verdict verdict{mode_of(expectation.rule), expectation.is_tolerance, result.size()};
  if (each == nullptr && result.dtype() == expectation.reference.dtype() &&
      std::holds_alternative<accuracy::Exact>(expectation.rule) &&
      result.bytes() == expectation.reference.bytes()) {
    return verdict;
  }
  if (is_block_scaled(result.dtype()) && expectation.is_tolerance) {
    Expectation plain = expectation;
    plain.reference = expectation.reference.converted(DType::Fp64);
    return judge(result.converted(DType::Fp32), plain, each);
  }
  const auto by_type = is_block_scaled(result.dtype()) ? judge_blocks
                       : info(result.dtype()).is_float ? judge_floats
                                                       : judge_integers;
  Tally tally(verdict, each);
  by_type(result, expectation, verdict, tally);
  return verdict;
}

std::string_view mode_of(const accuracy::Rule& rule) {
  constexpr std::array names{"EXACT",           "ULP",        "ABS_ERROR",      "PRECOMPUTED",
                             "DOT_PRODUCT",     "FP_SPECIAL", "REDUCE_PRODUCT", "MAX_RELATIVE",
                             "RESCALE_INEXACT", "FROM_BLOCK"};
  static_assert(names.size() == std::variant_size_v<accuracy::Rule>);
  return names.at(rule.index());
}

}  // namespace assay
