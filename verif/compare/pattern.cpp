// Patterns in the wrong values themselves. pattern_places.cpp has those in their positions.
#include "verif/compare/pattern.h"

#include <algorithm>
#include <cmath>

#include "numeric/formats.h"
#include "verif/data/source.h"

namespace assay {
namespace {

class ValuePatterns {
 public:
  explicit ValuePatterns(const WrongElements& wrong)
      : wrong_(wrong),
        is_float_(info(wrong.dtype).is_float),
        first_(wrong.actual[wrong.failing[0]]),
        first_expected_(wrong.expected[wrong.failing[0]]) {}

  std::optional<Pattern> find() const {
    for (const auto test :
         {&ValuePatterns::special, &ValuePatterns::off_by_one, &ValuePatterns::saturated,
          &ValuePatterns::wrapped, &ValuePatterns::uniform, &ValuePatterns::narrow}) {
      if (auto pattern = (this->*test)()) return pattern;
    }
    return std::nullopt;
  }

 private:
  bool always(FunctionRef<bool(double actual, double expected)> holds) const {
    return std::ranges::all_of(
        wrong_.failing, [&](int64_t i) { return holds(wrong_.actual[i], wrong_.expected[i]); });
  }

  // Too few elements would fit almost any rule.
  bool has_several() const { return wrong_.failing.size() >= 3; }

  std::optional<Pattern> special() const {
    if (always([](double a, double e) { return std::isnan(e) && !std::isnan(a); }))
      return Pattern{"nan-lost", "a number where the result is NaN"};
    if (always([](double a, double) { return std::isnan(a); }))
      return Pattern{"nan", "NaN where the result is a number"};
    if (always([](double a, double e) { return std::isinf(e) && std::isfinite(a); }))
      return Pattern{"saturated", "saturated: finite where the result is infinite"};
    if (always([](double a, double e) { return std::isinf(a) && std::isfinite(e); }))
      return Pattern{"infinite", "infinite where the result is finite"};
    return std::nullopt;
  }

  std::optional<Pattern> off_by_one() const {
    if (is_float_ || wrong_.dtype == DType::Bool ||
        !always([](double a, double e) { return std::abs(a - e) == 1; })) {
      return std::nullopt;
    }
    std::string_view way = "in both directions";
    if (always([](double a, double e) { return std::abs(a) < std::abs(e); })) way = "towards zero";
    if (always([](double a, double e) { return std::abs(a) > std::abs(e); }))
      way = "away from zero";
    if (always([](double a, double e) { return a < e; })) way = "too low";
    if (always([](double a, double e) { return a > e; })) way = "too high";
    return Pattern{"off-by-one", fmt::format("off by one, {}", way)};
  }

  std::optional<Pattern> saturated() const {
    if (!has_format(wrong_.dtype) || wrong_.dtype == DType::Bool) return std::nullopt;
    const Interval type = Interval::of(wrong_.dtype);
    if (always([&](double a, double) { return a == type.low || a == type.high; })) {
      const bool is_one = always([&](double a, double) { return a == first_; });
      return Pattern{"saturated",
                     is_one ? fmt::format("saturated at {:.9g}, the limit of the type", first_)
                            : "saturated at the limits of the type"};
    }
    const auto ends = std::ranges::minmax(wrong_.actual);
    const auto is_cut_off = [&](double a, double e) {
      return a == std::clamp(e, ends.min, ends.max);
    };
    if (!has_several() || !(ends.min < ends.max) || !always(is_cut_off)) return std::nullopt;
    return Pattern{"saturated",
                   fmt::format("saturated: cut off to [{:.9g}, {:.9g}]", ends.min, ends.max)};
  }

  std::optional<Pattern> wrapped() const {
    if (is_float_ || wrong_.dtype == DType::Bool) return std::nullopt;
    const Interval type = Interval::of(wrong_.dtype);
    if (always([&](double, double e) { return e == type.low || e == type.high; }))
      return Pattern{"not-saturated", "wrong only where the result is a limit of the type"};
    for (const int bits : {32, 16, 8}) {
      if (always([&](double a, double e) { return std::fmod(a - e, std::ldexp(1, bits)) == 0; }))
        return Pattern{"wrapped", fmt::format("right in the low {} bits, as after a wrap", bits)};
    }
    return std::nullopt;
  }

  std::optional<Pattern> uniform() const {
    if (!has_several()) return std::nullopt;
    if (always([&](double a, double) { return a == first_; }))
      return Pattern{"constant", fmt::format("every wrong element is {:.9g}", first_)};
    if (always([](double a, double e) { return a == -e; }))
      return Pattern{"negated", "the sign is flipped"};
    const double offset = first_ - first_expected_;
    const double slack = is_float_ ? 0.01 : 0;
    if (always([&](double a, double e) {
          return std::abs(a - e - offset) <= slack * std::abs(offset);
        }))
      return Pattern{"offset",
                     fmt::format("off by a constant, {:+.{}g}", offset, is_float_ ? 3 : 15)};
    const double ratio = first_ / first_expected_;
    if (always([&](double a, double e) {
          return std::abs(a / e - ratio) <= 0.01 * std::abs(ratio - 1);
        }))
      return Pattern{"scaled", fmt::format("scaled by {:.6g}", ratio)};
    return std::nullopt;
  }

  std::optional<Pattern> narrow() const {
    if (wrong_.dtype != DType::Fp32 || !has_several()) return std::nullopt;
    for (const DType dtype : {DType::Bf16, DType::Fp16}) {
      Tensor one = Tensor::uninitialised({dtype, {1}});
      if (always([&](double a, double) { return one.set_number(0, a), one.number() == a; }))
        return Pattern{"narrow", fmt::format("every wrong element fits {}", name_of(dtype))};
    }
    return std::nullopt;
  }

  const WrongElements& wrong_;
  bool is_float_;
  double first_;
  double first_expected_;
};

}  // namespace

WrongElements::WrongElements(const Mismatch& mismatch)
    : dtype(mismatch.actual.dtype()),
      shape(mismatch.actual.shape()),
      actual(numbers_of(mismatch.actual)),
      expected(numbers_of(mismatch.expected)) {
  const std::vector<ElementFinding> findings = mismatch.findings();
  for (int64_t i = 0; i < std::ssize(findings); ++i) {
    if (!findings[i].passes) failing.push_back(i);
    if (std::isfinite(findings[i].allowed)) allowed = std::max(allowed, findings[i].allowed);
  }
}

std::vector<Pattern> patterns_of(const Mismatch& mismatch) {
  const WrongElements wrong(mismatch);
  if (wrong.failing.empty()) return {};
  if (auto layout = layout_pattern(wrong)) return {*std::move(layout)};
  std::vector<Pattern> patterns = place_patterns(wrong);
  if (auto pattern = ValuePatterns(wrong).find()) patterns.push_back(*std::move(pattern));
  return patterns;
}

}  // namespace assay
