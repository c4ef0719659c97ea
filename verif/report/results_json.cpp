// The JSON of results.h. docs/compare.md lists the keys.
#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "verif/report/results.h"
#include "verif/report/words.h"

namespace assay {
namespace {

using Object = nlohmann::ordered_json;

// JSON has no infinity or NaN.
Object number_json(const Number& number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return *integer;
  const double value = std::get<double>(number);
  return std::isfinite(value) ? Object(value) : Object(to_string(number));
}

Object list_of(const auto& items, const auto& convert) {
  Object list = Object::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Object label_json(const OperatorLabel& label) {
  Object json{{"operator", label.op}, {"tensor", label.name}, {"index", label.index}};
  if (!label.block.empty()) json["block"] = label.block;
  if (!label.location.empty()) json["location"] = label.location;
  return json;
}

Object mismatch_json(const Mismatch& mismatch) {
  const Verdict& verdict = mismatch.verdict;
  Object json{{"judged_by", kind_of_verdict(verdict.is_tolerance)},
              {"rule", verdict.rule},
              {"elements", verdict.elements},
              {"failing", verdict.failing}};
  if (const auto& worst = verdict.worst) {
    const auto value = [&](double number) {
      return info(mismatch.actual.dtype()).is_float ? number_json(number)
                                                    : Object(std::llround(number));
    };
    json["worst"] = {{"element", worst->index},
                     {"result", value(worst->result)},
                     {"reference", value(worst->reference)},
                     {"allowed", value(worst->allowed)}};
  }
  return json;
}

Object finding_json(const Comparison& comparison, const Finding& finding,
                    const ReportFolder* folder) {
  Object json = label_json(finding.where);
  json["tensor"] = finding.tensor;
  json["failure"] = name_of(finding.failure.kind);
  json["detail"] = evidence_of(finding.failure);
  json["group"] = list_of(finding.group, label_json);
  json["cause"] = finding.causes.empty() ? Object() : Object(finding.causes[0]->name);
  json["causes"] = list_of(finding.causes, [](const Fault* fault) {
    return Object{{"name", fault->name}, {"description", fault->description}};
  });
  json["patterns"] = list_of(finding.patterns, [](const Pattern& pattern) {
    return Object{{"kind", pattern.kind}, {"text", pattern.text}};
  });
  if (finding.failure.mismatch) json.update(mismatch_json(*finding.failure.mismatch));
  json["reproducer"] = nullptr;
  if (const auto& reproducer = finding.reproducer) {
    if (folder != nullptr) json["reproducer"] = folder->reproducer(comparison, finding).string();
    json["reproducer_operators"] = computing_operators(reproducer->specimen.graph);
    json["reproducer_elements"] = reproducer->elements;
    json["reproducer_confirmed"] = reproducer->is_confirmed;
  }
  return json;
}

// Names and vendors' messages need not be valid UTF-8.
std::string report_text(Status status, const Object& fields) {
  Object report{{"format_version", 1}, {"status", name_of(status)}};
  report.update(fields);
  return report.dump(2, ' ', false, Object::error_handler_t::replace) + "\n";
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const ReportFolder* folder) {
  constexpr std::array outputs{"identical", "drifted", "wrong", "missing"};
  const Object faults = list_of(comparison.findings, [&](const Finding& finding) {
    return finding_json(comparison, finding, folder);
  });
  Object json{{"summary", headline_of(comparison)}};
  for (const char* key : {"operator", "tensor", "failure", "cause", "reproducer"})
    json[key] = nullptr;
  if (!faults.empty()) json.update(faults[0]);
  json["faults"] = faults;
  json["outputs"] = outputs.at(comparison.outputs);
  json["operators"] = comparison.network.size();
  json["unexamined"] =
      std::ranges::count(comparison.network, Station::Unexamined, &Station::standing);
  json["notes"] = comparison.notes;
  json["vendor_runs"] = comparison.runs.size();
  json["vendor_seconds"] = comparison.vendor_seconds();
  json["own_seconds"] = comparison.seconds - comparison.vendor_seconds();
  json["report"] = folder != nullptr ? Object(folder->page().string()) : Object();
  return report_text(comparison.status(), json);
}

std::string explanation_json(const Explanation& explanation) {
  Object json = explanation.op ? label_json(*explanation.op) : Object{{"operator", nullptr}};
  json["tensor"] = explanation.element.tensor;
  json["element"] = explanation.element.index;
  json["type"] = name_of(explanation.type.dtype);
  json["shape"] = explanation.type.shape;
  json["value"] = number_json(explanation.value);
  json["attributes"] = Object::object();
  for (const auto& [name, setting] : explanation.attributes) json["attributes"][name] = setting;
  json["operands"] = list_of(explanation.operands, [](const ExplainedOperand& operand) {
    return Object{{"name", operand.role},
                  {"tensor", operand.tensor},
                  {"type", name_of(operand.type.dtype)},
                  {"shape", operand.type.shape},
                  {"element", operand.index ? Object(*operand.index) : Object()},
                  {"values", list_of(operand.values, number_json)}};
  });
  json["steps"] = list_of(explanation.steps, [](const ExplainedStep& step) {
    Object entry{
        {"name", step.name}, {"expression", step.expression}, {"value", number_json(step.value)}};
    if (step.total) entry["so_far"] = number_json(*step.total);
    return entry;
  });
  json["terms_left_out"] = explanation.terms_left_out;
  return report_text(Status::Valid, json);
}

}  // namespace assay
