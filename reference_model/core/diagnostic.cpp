#include "core/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/shape.h"

namespace assay {

std::string to_string(const OperatorLabel& label) {
  // Some exporters store a whole stack trace. The JSON form keeps all of it.
  constexpr size_t longest_location = 200;
  std::string text = label.op;
  if (!label.name.empty()) text += fmt::format(" \"{}\"", label.name);
  text += fmt::format(" (operator {}", label.index);
  if (!label.block.empty()) text += fmt::format(" of block \"{}\"", label.block);
  if (!label.location.empty()) text += ", from " + label.location.substr(0, longest_location);
  if (label.location.size() > longest_location) text += "...";
  return text + ")";
}

std::string_view name_of(Status status) {
  switch (status) {
    case Status::Valid:
      return "valid";
    case Status::Unpredictable:
      return "unpredictable";
    case Status::Illegal:
      return "error";
    case Status::Unusable:
      return "unusable";
    case Status::Different:
      return "different";
    case Status::Unsupported:
      break;
  }
  return "unsupported";
}

Status Rule::status() const {
  if (kind == ErrorIf) return Status::Illegal;
  return kind == Limit ? Status::Unsupported : Status::Unpredictable;
}

std::string_view Rule::kind_name() const {
  constexpr std::array names{"ERROR_IF", "REQUIRE", "LEVEL_CHECK", "limit"};
  return names.at(kind);
}

Diagnostic Diagnostic::of(const Rule& rule, std::string detail) {
  return {.status = rule.status(),
          .rule = &rule,
          .message = std::string(rule.text),
          .detail = std::move(detail)};
}

std::string Diagnostic::text() const {
  std::string first = fmt::format("{}: ", name_of(status));
  if (where) {
    first += to_string(*where) + ": ";
  } else if (!file.empty()) {
    first += file + ": ";
  }
  first += message;
  if (rule != nullptr) first += fmt::format(" [{}]", rule->id);

  std::string second = element ? fmt::format("output{} = {}", to_string(*element), detail) : detail;
  if (more_elements == 1) second += "; 1 more element fails";
  if (more_elements > 1) second += fmt::format("; {} more elements fail", more_elements);
  return printable(first) + (second.empty() ? "" : "\n  " + printable(second));
}

const Diagnostic* decisive(const std::vector<Diagnostic>& violations) {
  for (const Status status : {Status::Illegal, Status::Unpredictable, Status::Unsupported}) {
    const auto first = std::ranges::find(violations, status, &Diagnostic::status);
    if (first != violations.end()) return &*first;
  }
  return nullptr;
}

Error::Error(Diagnostic diagnostic)
    : diagnostic_(std::move(diagnostic)), text_(diagnostic_.text()) {}

Error::Error(const Rule& rule, std::string detail)
    : Error(Diagnostic::of(rule, std::move(detail))) {}

Error file_error(Status status, std::string file, std::string message) {
  return Error({.status = status, .message = std::move(message), .file = std::move(file)});
}

Error unknown_name(const std::string& name, std::span<const std::string> names,
                   std::string_view kind, const std::string& file) {
  constexpr size_t most_listed = 12;
  const std::string known =
      fmt::format("\"{}\"{}", fmt::join(names.first(std::min(names.size(), most_listed)), "\", \""),
                  names.size() > most_listed ? " and more" : "");
  return unusable(file, "the graph has no {} \"{}\"; it has {}", kind, name,
                  names.empty() ? "none" : known);
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace assay
