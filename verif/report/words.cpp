#include "verif/report/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

constexpr size_t most_named_operators = 6;

std::string outputs_in_words(const Comparison& comparison) {
  const bool is_faulty = !comparison.findings.empty();
  switch (comparison.outputs) {
    case Comparison::Identical:
      return is_faulty ? "The graph's outputs have the reference's bits, so they hide this fault."
                       : "The graph's outputs have the reference's bits.";
    case Comparison::Drifted:
      return is_faulty ? "The graph's outputs are within tolerance, so they hide this fault."
                       : "The graph's outputs differ from the reference's only by legal drift.";
    case Comparison::Wrong:
      return "The graph's outputs are wrong.";
    case Comparison::Missing:
      break;
  }
  return comparison.is_from_dump ? "The dump does not have all the graph's outputs."
                                 : "The vendor gives no outputs for the whole graph.";
}

}  // namespace

std::string with_commas(int64_t number) {
  std::string text = fmt::format("{}", number);
  for (int64_t at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string in_words(const OperatorLabel& label) {
  return label.op.empty() ? "A graph with no operators" : to_string(label);
}

std::string operators_of(const Finding& finding) {
  if (finding.group.size() > most_named_operators)
    return counted(std::ssize(finding.group), "operator");
  std::vector<std::string> names(finding.group.size());
  std::ranges::transform(finding.group, names.begin(), &OperatorLabel::op);
  return fmt::format("{}", fmt::join(names, " + "));
}

std::string headline_of(const Finding& finding) {
  constexpr std::array deeds{
      "gives wrong results", "makes the vendor crash", "makes the vendor hang until the timeout",
      "is legal, but the vendor rejects it", "gets no usable output from the vendor"};
  const std::string deed =
      fmt::format("{} {}", in_words(finding.where), deeds.at(finding.failure.kind));
  return finding.group.size() > 1 ? fmt::format("{}, in the group {}", deed, operators_of(finding))
                                  : deed;
}

std::string headline_of(const Comparison& comparison) {
  if (comparison.findings.size() == 1) return headline_of(comparison.findings[0]);
  if (!comparison.findings.empty()) {
    return fmt::format("{} operators are faulty; the first is {}", comparison.findings.size(),
                       in_words(comparison.findings[0].where));
  }
  const int64_t passed =
      std::ranges::count(comparison.network, Station::Compliant, &Station::standing);
  return fmt::format(
      "no fault in {}{}{}",
      passed < std::ssize(comparison.network) ? fmt::format("{} of the ", passed) : "the graph's ",
      counted(std::ssize(comparison.network), "operator"),
      comparison.inner_blocks > 0 ? ", nor in the blocks that were run" : "");
}

std::vector<std::string> remarks_on(const Comparison& comparison) {
  std::vector<std::string> remarks{outputs_in_words(comparison)};
  const auto is_fused = [](const Finding& finding) { return finding.group.size() > 1; };
  if (std::ranges::any_of(comparison.findings, is_fused)) {
    remarks.emplace_back(
        comparison.is_from_dump
            ? "The dump has no tensors inside the group; capture them to narrow it."
            : "No operator of the group fails alone: look at how they are fused or scheduled.");
  }
  const int64_t left =
      std::ranges::count(comparison.network, Station::Unexamined, &Station::standing);
  if (left > 0 && (comparison.findings.empty() || comparison.lists_all))
    remarks.push_back(fmt::format("{} could not be judged one by one.", counted(left, "operator")));
  const int64_t more = std::ranges::count_if(comparison.network,
                                             [&](const Station& station) {
                                               return station.standing == Station::Suspected ||
                                                      (comparison.is_from_dump &&
                                                       station.standing == Station::Faulty);
                                             }) -
                       (comparison.is_from_dump ? 1 : 0);
  if (more > 0 && !comparison.lists_all && !comparison.findings.empty())
    remarks.push_back(fmt::format("{} may be wrong as well; --all lists every faulty one.",
                                  counted(more, "other operator")));
  remarks.insert(remarks.end(), comparison.notes.begin(), comparison.notes.end());
  return remarks;
}

std::string evidence_of(const Failure& failure) {
  if (!failure.mismatch || !failure.mismatch->verdict.worst) return failure.message;
  const Verdict& verdict = failure.mismatch->verdict;
  const JudgedElement& worst = *verdict.worst;
  const bool is_float = info(failure.mismatch->actual.dtype()).is_float;
  std::string text =
      fmt::format("{} of {} {} {}; {} is {}, and should be {:.{}g}", with_commas(verdict.failing),
                  counted(verdict.elements, "element"), verdict.failing == 1 ? "breaks" : "break",
                  verdict.is_tolerance ? "what these operators may add up to"
                                       : basis_of_verdict(false, verdict.rule),
                  to_string(worst.index),
                  is_float ? to_string(Number(worst.result)) : fmt::format("{:.0f}", worst.result),
                  worst.reference, is_float ? 9 : 20);
  if (is_float && std::isfinite(worst.error()) && worst.allowed > 0)
    text += fmt::format(" within {:.3g}", worst.allowed);
  return text;
}

std::string cause_of(const Finding& finding) {
  if (finding.causes.empty()) return "none of the catalogue's behaviours gives the vendor's bits";
  std::string text;
  for (const Fault* fault : finding.causes)
    text += fmt::format("{}{} ({})", text.empty() ? "" : ", or ", fault->name, fault->description);
  return text;
}

std::string patterns_in_words(const Finding& finding) {
  std::string text;
  for (const Pattern& pattern : finding.patterns) text += (text.empty() ? "" : "; ") + pattern.text;
  return text.empty() ? "none stands out" : text;
}

std::string size_of(const Reproducer& reproducer) {
  return fmt::format(
      "{}, {}{}",
      counted(static_cast<int64_t>(computing_operators(reproducer.specimen.graph)), "operator"),
      counted(reproducer.elements, "element"),
      reproducer.is_confirmed ? "" : ", not yet run on the device");
}

std::string cost_of(const Comparison& comparison) {
  const double own = comparison.seconds - comparison.vendor_seconds();
  if (comparison.is_from_dump) return fmt::format("Assay took {:.2f} s.", own);
  return fmt::format("{} took {:.2f} s, and Assay {:.2f} s.",
                     counted(std::ssize(comparison.runs), "vendor run"),
                     comparison.vendor_seconds(), own);
}

}  // namespace assay
