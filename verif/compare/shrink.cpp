#include "verif/compare/shrink.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "verif/compare/crop.h"
#include "verif/compare/operands.h"

namespace assay {
namespace {

// How many runs beyond its allowance a reproducer that is still large may take.
constexpr size_t most_extra_runs = 32;

int64_t elements_of(const Trace& trace) {
  int64_t count = 0;
  for (const ValueId id : data_operands(trace)) count += trace.values()[id].size();
  for (const ValueId id : trace.block().outputs) count += trace.values()[id].size();
  return count;
}

int64_t bytes_of(const Specimen& specimen) {
  int64_t bytes = 0;
  for (const TensorDeclaration& tensor : specimen.graph.entry().tensors)
    bytes += tensor.type.bytes();
  return bytes;
}

// Ways to make a value plainer, the plainest first.
constexpr std::array<double (*)(double), 3> plainer{
    [](double) { return 0.0; },
    [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); },
    [](double x) { return std::nearbyint(x); }};

class Shrinker {
 public:
  Shrinker(Reproducer start, Bench& bench, size_t runs)
      : bench_(bench),
        runs_(runs),
        most_runs_(std::max(runs, bench.runs().size()) + most_extra_runs) {
    accept(std::move(start));
  }

  // Values that are plainer can let an axis go, as when GATHER's indices become 0.
  Reproducer run() && {
    shrink_shapes();
    // Each run that hangs takes the whole timeout.
    if (best_.failure.kind != Failure::Hang && simplify_values()) shrink_shapes();
    return std::move(best_);
  }

 private:
  void accept(Reproducer better) {
    best_ = std::move(better);
    trace_ = std::make_unique<Trace>(best_.specimen, bench_.options());
    const std::optional<Mismatch>& mismatch = best_.failure.mismatch;
    output_ = trace_->block().outputs.at(
        mismatch ? best_.specimen.graph.output_position(mismatch->tensor) : 0);
    int64_t first = 0;
    if (mismatch) {
      const std::vector<ElementFinding> findings = mismatch->findings();
      first = std::ranges::find(findings, false, &ElementFinding::passes) - findings.begin();
    }
    focus_ = index_of(trace_->values()[output_].shape(), first);
  }

  bool may_run(bool is_about_size) const {
    const bool is_large = is_about_size && elements_of(*trace_) > readable_elements;
    return bench_.runs().size() < (is_large ? most_runs_ : runs_);
  }

  bool still_fails(Specimen specimen, const std::string& purpose) {
    std::optional<Failure> failure = bench_.test(specimen, purpose);
    if (!failure || failure->kind != best_.failure.kind || !failure->is_proven()) return false;
    accept({std::move(specimen), *std::move(failure), true});
    return true;
  }

  bool try_keeping(const Kept& kept) {
    if (!may_run(true)) return false;
    std::optional<Specimen> smaller = cropped(*trace_, output_, kept);
    if (!smaller || bytes_of(*smaller) >= bytes_of(best_.specimen)) return false;
    const auto is_same = [&](const Specimen& other) {
      return other.graph.blocks == smaller->graph.blocks &&
             same_values(other.inputs, smaller->inputs);
    };
    if (std::ranges::any_of(passing_, is_same)) return false;
    if (still_fails(*smaller, "smaller shapes")) return true;
    passing_.push_back(*std::move(smaller));
    return false;
  }

  // On an inner axis, the middle is the least likely to be padding.
  int64_t focus_on(const CropAxis& axis) const {
    return axis.of_output ? focus_[*axis.of_output] : axis.size / 2;
  }

  std::vector<CropAxis> axes() const { return croppable_axes(*trace_, output_); }

  bool try_one_position(FunctionRef<bool(const CropAxis&)> applies) {
    Kept kept;
    for (const CropAxis& axis : axes()) {
      if (applies(axis)) kept[axis.key] = {focus_on(axis), 1};
    }
    return try_keeping(kept);
  }

  // The boldest steps come first, as most faults show in a single element.
  void shrink_shapes() {
    if (!try_one_position([](const CropAxis&) { return true; }))
      try_one_position([](const CropAxis& axis) { return axis.of_output.has_value(); });

    std::vector<CropAxis> left = axes();
    std::ranges::stable_sort(left, std::greater<>(), &CropAxis::size);
    std::erase_if(left, [&](const CropAxis& stale) {
      return try_one_position([&](const CropAxis& axis) { return axis.key == stale.key; });
    });
    for (bool is_gaining = true; is_gaining;) {
      // An axis that will not give way is dropped, so each costs few runs that gain nothing.
      std::erase_if(left, [&](const CropAxis& stale) { return !shorten(stale.key); });
      is_gaining = !left.empty();
    }
  }

  bool shorten(const std::string& key) {
    const std::vector<CropAxis> all = axes();
    const auto axis = std::ranges::find(all, key, &CropAxis::key);
    if (axis == all.end()) return false;
    const int64_t size = axis->size;
    const int64_t at = focus_on(*axis);
    const int64_t half = (size + 1) / 2;
    std::vector<Span> spans{{0, half}, {size - half, half}};
    if (axis->of_output) {
      // The fault may depend on the position from the start, or from the end.
      spans = {{std::clamp<int64_t>(at - half / 2, 0, size - half), half}, {at, size - at}};
      spans.insert(spans.begin() + (at < half ? 0 : 1), {0, at + 1});
    }
    if (size > 16 && !tried_short_.contains(key) && !(axis->of_output && at < 4))
      spans.insert(spans.begin(), {std::clamp<int64_t>(at - 1, 0, size - 3), 3});
    tried_short_.insert(key);
    if (size > 3 && size <= readable_elements && !axis->of_output)
      spans.insert(spans.end(), {{0, size - size / 4}, {size / 4, size - size / 4}});
    return std::ranges::any_of(spans, [&](const Span& span) { return try_keeping({{key, span}}); });
  }

  bool try_values(const std::string& name, Span part, double (*change)(double)) {
    if (!may_run(false)) return false;
    const auto& values = trace_->block().values;
    const Tensor& old =
        trace_->values()[std::ranges::find(values, name, &CheckedValue::name) - values.begin()];
    Tensor value = old.clone();
    for (int64_t i = part.first; i <= part.last(); ++i) value.set_number(i, change(old.number(i)));
    if (same_values(value, old)) return true;
    Specimen specimen = with_value(best_.specimen, name, value);
    const Response own =
        assay_as_vendor(nullptr, bench_.options())(specimen.graph, specimen.inputs);
    if (own.status != Status::Valid || !still_fails(std::move(specimen), "plainer values"))
      return false;
    has_new_values_ = true;
    return true;
  }

  // Whole tensors first, then halves of those that resist, and so on.
  bool simplify_values() {
    for (const auto change : plainer) {
      std::vector<std::pair<std::string, Span>> pending;
      for (const ValueId id : data_operands(*trace_))
        pending.emplace_back(trace_->name(id), Span{0, trace_->values()[id].size()});
      for (size_t i = 0; i < pending.size() && may_run(false); ++i) {
        const auto [name, part] = pending[i];
        if (try_values(name, part, change) || part.count == 1) continue;
        pending.emplace_back(name, Span{part.first, part.count / 2});
        pending.emplace_back(name, Span{part.first + part.count / 2, part.count - part.count / 2});
      }
    }
    return has_new_values_;
  }

  Bench& bench_;
  size_t runs_;
  size_t most_runs_;
  Reproducer best_;
  std::unique_ptr<Trace> trace_;  // of the best
  ValueId output_ = 0;            // that fails
  Shape focus_;                   // its first failing element
  std::vector<Specimen> passing_;
  std::set<std::string> tried_short_;
  bool has_new_values_ = false;
};

}  // namespace

int64_t elements_of(const Specimen& specimen, const Options& options) {
  return elements_of(Trace(specimen, options));
}

Reproducer shrink(Reproducer start, Bench& bench, size_t runs) {
  if (start.specimen.graph.entry().outputs.empty()) return start;
  return Shrinker(std::move(start), bench, runs).run();
}

}  // namespace assay
