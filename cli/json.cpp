#include "cli/json.h"

#include "cli/commands/commands.h"

namespace assay::cli {

Json json_report(Status status) { return {{"format_version", 1}, {"status", name_of(status)}}; }

Json to_json(const OperatorLabel& label) {
  Json json{{"operator", label.op}, {"name", label.name}, {"index", label.index}};
  if (!label.block.empty()) json["block"] = label.block;
  if (!label.location.empty()) json["location"] = label.location;
  return json;
}

Json to_json(const Diagnostic& diagnostic) {
  Json json{{"status", name_of(diagnostic.status)}, {"message", diagnostic.message}};
  if (diagnostic.rule != nullptr) json["rule"] = diagnostic.rule->id;
  if (!diagnostic.file.empty()) json["file"] = diagnostic.file;
  if (diagnostic.where) json.update(to_json(*diagnostic.where));
  if (!diagnostic.detail.empty()) json["detail"] = diagnostic.detail;
  if (diagnostic.element) {
    json["element"] = *diagnostic.element;
    json["more_elements"] = diagnostic.more_elements;
  }
  return json;
}

Json to_json(const std::string& name, const TensorType& type) {
  return {{"name", name},
          {"type", name_of(type.dtype)},
          {"shape", type.unranked ? Json() : Json(type.shape)}};
}

// Names in a graph need not be valid UTF-8.
std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void print(const Json& json) { fmt::print("{}", to_text(json)); }

void print_failure_as_json(const Diagnostic& failure) {
  Json report = json_report(failure.status);
  report["diagnostic"] = to_json(failure);
  print(report);
}

}  // namespace assay::cli
