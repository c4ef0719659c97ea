#include "verif/compare/group.h"

#include <algorithm>

namespace assay {
namespace {

// A fault that needs a large graph, such as running out of memory, would have every removal tried.
constexpr int most_removals = 24;

class GroupSearch {
 public:
  GroupSearch(const Trace& trace, const Failure& like, Bench& bench)
      : trace_(trace), kind_(like.kind), needs_proof_(like.is_proven()), bench_(bench) {}

  std::optional<Suspect> run(Steps steps) && {
    steps = shortest_prefix(steps);
    // A fused group ends with the operators that feed its last one.
    const Steps feeding = cone(trace_, steps.back(), [&](ValueId id) {
      return !std::ranges::binary_search(steps, *trace_.writer(id));
    });
    if (!shorten_to_suffix(nearest_last(feeding)) && !shorten_to_suffix(steps)) return std::nullopt;
    remove_others();
    return std::move(smallest_);
  }

 private:
  bool fails(Steps steps) {
    std::ranges::sort(steps);
    if (const auto known = tried_.find(steps); known != tried_.end()) return known->second;
    Specimen specimen = cut(trace_, steps);
    std::optional<Failure> failure;
    if (!specimen.graph.entry().outputs.empty())
      failure = bench_.test(specimen, "part of the graph");
    const bool is_alike =
        failure && failure->kind == kind_ && (failure->is_proven() || !needs_proof_);
    if (is_alike) needs_proof_ = failure->is_proven();
    if (is_alike && (!smallest_ || steps.size() <= smallest_->steps.size()))
      smallest_ = {steps, std::move(specimen), *std::move(failure)};
    return tried_[steps] = is_alike;
  }

  // The least count above `passing` for which `fails_with` holds, given that it does for `failing`.
  static size_t bisect(size_t passing, size_t failing, FunctionRef<bool(size_t)> fails_with) {
    while (failing - passing > 1) {
      const size_t middle = (passing + failing) / 2;
      (fails_with(middle) ? failing : passing) = middle;
    }
    return failing;
  }

  Steps shortest_prefix(const Steps& steps) {
    const auto prefix = [&](size_t count) { return Steps(steps.begin(), steps.begin() + count); };
    return prefix(bisect(1, steps.size(), [&](size_t count) { return fails(prefix(count)); }));
  }

  // Orders the steps by how far they are from the last. Work on constants is seldom to blame.
  Steps nearest_last(Steps steps) const {
    std::map<size_t, size_t> distance;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      for (const ValueId id : trace_.op(*step).inputs) {
        if (!trace_.writer(id)) continue;
        size_t& further = distance[*trace_.writer(id)];
        further = std::max(further, distance[*step] + (trace_.is_fixed(id) ? steps.size() : 1));
      }
    }
    std::ranges::stable_sort(steps, std::greater<>(), [&](size_t step) { return distance[step]; });
    return steps;
  }

  // Groups are mostly small, so the count doubles from two. Returns whether any suffix fails.
  bool shorten_to_suffix(const Steps& steps) {
    const auto fails_with = [&](size_t count) { return fails({steps.end() - count, steps.end()}); };
    for (size_t passing = 1; passing < steps.size(); passing *= 2) {
      const size_t count = std::min(2 * passing, steps.size());
      if (!fails_with(count)) continue;
      bisect(passing, count, fails_with);
      return true;
    }
    return false;
  }

  // The first and the last are known to matter if the steps form a chain, but not otherwise.
  void remove_others() {
    int attempts = 0;
    for (size_t chunk = smallest_->steps.size() / 2; chunk > 0; chunk /= 2) {
      for (size_t first = 0; first + chunk < smallest_->steps.size();) {
        Steps rest = smallest_->steps;
        rest.erase(rest.begin() + first, rest.begin() + first + chunk);
        if (rest.size() < 2 || ++attempts > most_removals) break;
        if (!fails(rest)) first += chunk;
      }
    }
  }

  const Trace& trace_;
  Failure::Kind kind_;
  bool needs_proof_;
  Bench& bench_;
  std::map<Steps, bool> tried_;
  std::optional<Suspect> smallest_;
};

}  // namespace

std::optional<Suspect> smallest_group(const Trace& trace, const Steps& steps, const Failure& like,
                                      Bench& bench) {
  if (steps.size() < 2) return std::nullopt;
  return GroupSearch(trace, like, bench).run(steps);
}

}  // namespace assay
