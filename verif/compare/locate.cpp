#include "verif/compare/locate.h"

#include <algorithm>
#include <set>

#include "verif/compare/group.h"
#include "verif/compare/ledger.h"

namespace assay {
namespace {

// How many rounds of a failing loop are searched for the operator to blame.
constexpr size_t most_rounds_searched = 6;

Comparison::Outputs outputs_of(const Trace& trace, std::span<const Tensor> outputs,
                               bool are_wrong) {
  std::vector<Tensor> expected;
  for (const ValueId id : trace.block().outputs) expected.push_back(trace.values()[id]);
  if (are_wrong) return Comparison::Wrong;
  return same_values(outputs, expected) ? Comparison::Identical : Comparison::Drifted;
}

class Search {
 public:
  // `refusals_count` says whether a graph that the vendor does not run is a finding. It is, if
  // the vendor does not run the user's own graph; otherwise the pieces may just not suit it.
  Search(const Trace& trace, Bench& bench, bool all, std::optional<bool> refusals_count)
      : trace_(trace), bench_(bench), all_(all), refusals_count_(refusals_count), ledger_(trace) {}

  Comparison run(const std::string& purpose) && {
    const bool runs_whole = run_whole(purpose);
    if (trace_.steps().size() <= 1) {
      examine_only_step();
    } else {
      if (runs_whole) survey_everything();
      examine_operators();
    }
    examine_blocks();
    if (goes_on() && runs_whole && trace_.steps().size() > 2) survey_sparsely();
    if (goes_on()) examine_groups();
    return std::move(ledger_).close(all_);
  }

 private:
  // A run whose outputs gave grounds for suspicion.
  struct Probe {
    Specimen specimen;
    std::vector<Tensor> outputs;
  };

  bool goes_on() const { return all_ || !ledger_.has_findings(); }

  bool counts(const std::optional<Failure>& failure) const {
    return failure && failure->is_proven() && (failure->mismatch || *refusals_count_);
  }

  bool run_whole(const std::string& purpose) {
    const Response response = bench_.run(trace_.specimen(), purpose);
    whole_ = bench_.judge(trace_.specimen(), response);
    const bool answered = response.status == Status::Valid;
    refusals_count_ = refusals_count_.value_or(!answered);
    if (!answered) return false;
    ledger_.set_outputs(outputs_of(trace_, response.outputs, counts(whole_)));
    whole_outputs_ = placed(trace_, trace_.block().outputs, response.outputs);
    ledger_.measure(whole_outputs_);
    return true;
  }

  void examine_only_step() {
    if (counts(whole_)) ledger_.convict({trace_.steps(), trace_.specimen(), *whole_});
    if (!whole_ || whole_->mismatch) ledger_.clear(trace_.steps());
  }

  // Runs the graph with `ids` as its outputs. Gives what is seen, if the vendor answers.
  std::optional<Values> survey(const ValueIds& ids, const std::string& purpose,
                               std::vector<Suspect>& suspects) {
    Specimen specimen = cut(trace_, trace_.steps(), ids, trace_.values());
    Response response = bench_.run(specimen, purpose);
    if (response.status != Status::Valid) {
      ledger_.note(fmt::format("The vendor does not run {}: {}", purpose, response.message));
      return std::nullopt;
    }
    Values seen = placed(trace_, ids, response.outputs);
    const size_t before = suspects.size();
    for (const size_t step : trace_.steps()) {
      auto suspect = survey_step(trace_, step, seen, trusted_.empty() ? trace_.values() : trusted_);
      if (suspect) suspects.push_back(*std::move(suspect));
    }
    if (suspects.size() > before) {
      bench_.note_outcome(fmt::format("{} suspect", suspects.size() - before));
      probes_.push_back({std::move(specimen), std::move(response.outputs)});
    }
    return seen;
  }

  void survey_everything() {
    const auto seen = survey(all_results(trace_, trace_.steps()),
                             "the graph with every tensor as an output", suspects_);
    if (!seen) return;
    is_surveyed_ = true;
    ledger_.measure(*seen);
    std::erase_if(suspects_, [](const Suspect& suspect) { return !suspect.failure.is_proven(); });
    ledger_.clear(trace_.steps());
    for (const Suspect& suspect : suspects_) ledger_.suspect(suspect.steps.back());
    if (!suspects_.empty()) return;

    // Each operator is right, so results that are the same with fusion allowed are right too.
    trusted_ = *seen;
    const auto is_same = [&](ValueId id) {
      return trace_.writer(id) && same_values(whole_outputs_[id], trusted_[id]);
    };
    if (whole_ && std::ranges::all_of(trace_.block().outputs, is_same)) {
      whole_.reset();
      ledger_.set_outputs(Comparison::Drifted);
    }
  }

  // Returns whether the step is faulty.
  bool test_alone(size_t step) {
    Specimen specimen = cut(trace_, {step});
    if (specimen.graph.entry().outputs.empty()) return false;
    const OperatorLabel label = trace_.label(step);
    auto failure = bench_.test(specimen, fmt::format("{} \"{}\" alone", label.op, label.name));
    if (counts(failure)) {
      confirmed_.insert(kind_of(step));
      ledger_.convict({{step}, std::move(specimen), *std::move(failure)});
      return true;
    }
    if (!failure || failure->mismatch) {
      ledger_.clear({step});
    } else {
      refused_.insert(kind_of(step));
      ledger_.note(fmt::format("The vendor does not run {} alone: {}", label.op, failure->message));
    }
    return false;
  }

  void examine_operators() {
    if (is_surveyed_ && !all_ && (suspects_.empty() || test_alone(suspects_[0].steps.back())))
      return;
    examine_apart(trace_.steps(), false);
  }

  // Bisects where the vendor does not answer. Returns whether it answered for the steps together.
  bool examine_apart(Steps steps, bool is_known_to_fail) {
    if (std::erase_if(steps, [&](size_t step) { return refused_.contains(kind_of(step)); }) > 0)
      is_known_to_fail = false;
    if (steps.empty()) return false;
    if (steps.size() == 1) return !test_alone(steps[0]) && !refused_.contains(kind_of(steps[0]));
    if (!is_known_to_fail && steps.size() < too_many_ && run_apart(steps)) return true;

    const auto middle = steps.begin() + std::ssize(steps) / 2;
    const bool first_runs = examine_apart({steps.begin(), middle}, false);
    if (!goes_on()) return false;
    const bool second_runs =
        examine_apart({middle, steps.end()}, first_runs && too_many_ == SIZE_MAX);
    if (first_runs && second_runs) too_many_ = std::min(too_many_, steps.size());
    return false;
  }

  bool run_apart(const Steps& steps) {
    const ValueIds ids = all_results(trace_, steps);
    if (ids.empty()) return true;
    const Response response = bench_.run(side_by_side(trace_, steps),
                                         "operators side by side, on the reference's values");
    if (response.status != Status::Valid) return false;
    const Values seen = placed(trace_, ids, response.outputs);
    std::vector<Suspect> suspects;
    for (const size_t step : steps) {
      auto suspect = judge_alone(trace_, step, seen);
      if (suspect && suspect->failure.is_proven()) {
        suspects.push_back(*std::move(suspect));
      } else {
        ledger_.clear({step});
      }
    }
    if (!suspects.empty()) bench_.note_outcome(fmt::format("{} wrong", suspects.size()));
    for (Suspect& suspect : suspects) {
      if (!goes_on()) break;
      if (confirmed_.contains(kind_of(suspect.steps[0]))) {
        ledger_.convict(std::move(suspect));
      } else {
        test_alone(suspect.steps[0]);
      }
    }
    return true;
  }

  void examine_blocks() {
    std::set<const CheckedBlock*> examined;
    for (const size_t step : trace_.steps()) {
      const bool is_faulty = ledger_.standing(step) == Station::Faulty;
      std::map<const CheckedBlock*, size_t> rounds;
      std::set<const CheckedBlock*> blamed;
      for (const InnerRun& run : trace_.inner_runs(step)) {
        const bool is_new = examined.insert(run.block).second;
        if (blamed.contains(run.block) || !(is_new || is_faulty) ||
            ++rounds[run.block] > most_rounds_searched) {
          continue;
        }
        if (examine_block(step, run)) blamed.insert(run.block);
        if (!all_ && !blamed.empty()) return;
      }
      if (!all_ && is_faulty) return;
    }
  }

  bool examine_block(size_t step, const InnerRun& run) {
    const std::string& name = run.block->source->name;
    const Trace inner(block_alone(trace_, run), trace_.options());
    if (inner.steps().empty()) return false;
    Comparison found = Search(inner, bench_, all_, refusals_count_)
                           .run(fmt::format("block \"{}\" alone, in round {}", name, run.round));
    ledger_.count_blocks(1 + found.inner_blocks);
    for (std::string& note : found.notes) ledger_.note(std::move(note));
    if (found.findings.empty()) return false;
    ledger_.convict_inside(step, name, std::move(found.findings));
    return true;
  }

  // Returns whether the steps hold a group that is faulty.
  bool narrow(const Steps& steps, const Failure& like) {
    if (ledger_.has_faulty(steps)) return false;
    std::optional<Suspect> group = smallest_group(trace_, steps, like, bench_);
    if (!group) return false;
    if (!group->failure.is_proven()) {
      const OperatorLabel last = trace_.label(group->steps.back());
      ledger_.note(fmt::format(
          "Results drift far at {} \"{}\", but no further than the specification allows.", last.op,
          last.name));
      return false;
    }
    const size_t last = group->steps.back();
    const bool is_untested =
        ledger_.standing(last) != Station::Compliant && !refused_.contains(kind_of(last));
    if (!is_untested || !test_alone(last)) ledger_.convict(*std::move(group));
    return true;
  }

  // Exposing a tensor stops fusion across it, so these runs expose only a few.
  void survey_sparsely() {
    std::vector<Suspect> suspects;
    size_t next = 0;
    for (const ValueIds& ids : sparse_exposures(trace_)) {
      survey(ids, "the graph with a few tensors as outputs", suspects);
      for (; next < suspects.size() && goes_on(); ++next) {
        if (suspects[next].failure.is_proven())
          narrow(suspects[next].steps, suspects[next].failure);
      }
      if (!goes_on()) return;
    }
    // Fewer operators may drift less, so that what is in doubt here can be proven of a part.
    const auto doubtful = std::ranges::find_if(
        suspects, [](const Suspect& suspect) { return !suspect.failure.is_proven(); });
    if (doubtful != suspects.end() && narrow(doubtful->steps, doubtful->failure)) return;
    for (Suspect& suspect : suspects) {
      if (suspect.failure.is_proven()) suspects_.push_back(std::move(suspect));
    }
  }

  // What is left needs operators that are far apart.
  void examine_groups() {
    if (ledger_.has_findings()) return;
    if (!suspects_.empty()) {
      const Steps steps = cone(trace_, suspects_[0].steps.back(), [](ValueId) { return false; });
      Specimen specimen = cut(trace_, steps);
      const auto failure = bench_.test(specimen, "the graph up to a suspect");
      if (counts(failure) && narrow(steps, *failure)) return;
    }
    if (counts(whole_)) {
      if (!narrow(trace_.steps(), *whole_)) convict_all(trace_.specimen(), *whole_);
      return;
    }
    for (Probe& probe : probes_) {
      auto mismatch = find_mismatch(probe.specimen, probe.outputs, trace_.options());
      if (!mismatch || mismatch->may_be_drift) continue;
      Failure failure = Failure::of(*std::move(mismatch), std::move(probe.outputs));
      if (!narrow(trace_.steps(), failure)) convict_all(probe.specimen, std::move(failure));
      return;
    }
  }

  void convict_all(const Specimen& specimen, Failure failure) {
    ledger_.note("No part of the graph fails by itself. Does the vendor fail every time?");
    ledger_.convict({trace_.steps(), specimen, std::move(failure)});
  }

  using OperatorKind = std::pair<const Declaration*, size_t>;
  OperatorKind kind_of(size_t step) const {
    return {trace_.op(step).declaration, trace_.op(step).row};
  }

  const Trace& trace_;
  Bench& bench_;
  bool all_;
  std::optional<bool> refusals_count_;
  Ledger ledger_;

  std::optional<Failure> whole_;
  Values whole_outputs_;
  bool is_surveyed_ = false;
  Values trusted_;  // the vendor's own, if they are all legal
  std::vector<Suspect> suspects_;
  std::vector<Probe> probes_;
  std::set<OperatorKind> confirmed_;  // that fail alone
  std::set<OperatorKind> refused_;    // that the vendor runs only in a graph
  size_t too_many_ = SIZE_MAX;        // operators for the vendor to run side by side
};

}  // namespace

Comparison locate(const Trace& trace, Bench& bench, bool all) {
  return Search(trace, bench, all, std::nullopt).run("the whole graph");
}

Comparison locate_in(const Trace& trace, const Values& seen, bool all) {
  Ledger ledger(trace);
  ledger.measure(seen);
  const auto is_seen = [&](ValueId id) { return seen[id].has_data(); };
  for (const size_t step : trace.steps()) {
    if (std::ranges::none_of(trace.results(step), is_seen)) continue;
    std::optional<Suspect> suspect = survey_step(trace, step, seen, trace.values());
    if (suspect && suspect->failure.is_proven()) {
      ledger.convict(*std::move(suspect));
    } else {
      ledger.clear(cone(trace, step, is_seen));
    }
  }
  if (std::ranges::all_of(trace.block().outputs, is_seen)) {
    std::vector<Tensor> outputs;
    for (const ValueId id : trace.block().outputs) outputs.push_back(seen[id]);
    const auto mismatch = find_mismatch(trace.specimen(), outputs, trace.options());
    const bool are_wrong = ledger.has_findings() && mismatch && !mismatch->may_be_drift;
    ledger.set_outputs(outputs_of(trace, outputs, are_wrong));
  }
  return std::move(ledger).close(all);
}

}  // namespace assay
