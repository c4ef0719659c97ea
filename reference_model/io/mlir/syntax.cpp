#include "io/mlir/syntax.h"

#include <algorithm>
#include <charconv>

namespace assay::mlir {
namespace {

bool at_bracket(const Scanner& scanner) {
  return std::string_view("([{<").find(scanner.peek()) != std::string_view::npos;
}

// Such as 3, "a", @"a", [1, 2], loc(unknown) or dense<0>.
void scan_term(Scanner& scanner) {
  const std::string_view start = scanner.rest();
  const std::string_view word = scanner.word();
  if (scanner.peek() == '"' && (word.empty() || word == "@")) {
    scanner.quoted();
  } else if (at_bracket(scanner) && (word.empty() || word == "loc" || word == "distinct")) {
    scanner.group();
  }
  if (scanner.since(start).empty()) throw scanner.expected("a value");
  if (scanner.peek() == '<') scanner.group();
}

}  // namespace

std::string_view scan_type(Scanner& scanner) {
  const std::string_view start = scanner.rest();
  if (scanner.word().empty()) throw scanner.expected("a type");
  if (scanner.peek() == '<') scanner.group();
  return scanner.since(start);
}

std::string_view scan_value(Scanner& scanner) {
  const std::string_view start = scanner.rest();
  do {
    scan_term(scanner);
  } while (scanner.accept("::") || scanner.accept(":") || scanner.accept("->"));
  return scanner.since(start);
}

void scan_dictionary(Scanner& scanner, Attributes& into, bool is_discardable) {
  scanner.expect("{");
  scanner.list("}", [&] {
    std::string_view name = scanner.peek() == '"' ? scanner.quoted() : scanner.word();
    if (name.empty()) throw scanner.expected("the name of an attribute");
    if (name.starts_with('"')) name = name.substr(1, name.size() - 2);
    const std::string_view value = scanner.accept("=") ? scan_value(scanner) : name.substr(0, 0);
    into.all.push_back({name, value, is_discardable});
  });
}

const Attribute* Attributes::find(std::string_view name) const {
  const auto match = std::ranges::find(all, name, &Attribute::name);
  return match == all.end() ? nullptr : &*match;
}

Scanner Document::scan(std::string_view part) const {
  for (size_t depth = 0; part.starts_with('#') || part.starts_with('!'); ++depth) {
    const auto alias = aliases.find(part);
    if (alias == aliases.end()) break;
    if (depth == deepest_nesting) throw source.error(part, "this alias never comes to a value");
    part = alias->second;
  }
  return {source, part};
}

std::string Document::text_of(std::string_view value) const {
  Scanner scanner = scan(value);
  scanner.accept("@");
  if (scanner.peek() != '"') return std::string(scanner.word());

  const std::string_view literal = scanner.quoted();
  std::string text;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] != '\\') {
      text += literal[i];
    } else if (const size_t kind = std::string_view("\"\\nt").find(literal[++i]); kind < 4) {
      text += "\"\\\n\t"[kind];
    } else {
      uint8_t byte = 0;
      const char* const digits = &literal[i++];
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        throw source.error(literal.substr(i - 2), "this is not one of MLIR's escapes");
      }
      text += static_cast<char>(byte);
    }
  }
  return text;
}

std::vector<std::string_view> Document::items_of(std::string_view list) const {
  Scanner scanner = scan(list);
  std::vector<std::string_view> items;
  scanner.expect("[");
  scanner.list("]", [&] { items.push_back(scan_value(scanner)); });
  return items;
}

Attributes Document::entries_of(std::string_view dictionary) const {
  Scanner scanner = scan(dictionary);
  Attributes entries;
  scan_dictionary(scanner, entries);
  return entries;
}

std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    if (c < ' ' || c > '~' || c == '"' || c == '\\') {
      literal += fmt::format("\\{:02X}", c);
    } else {
      literal += static_cast<char>(c);
    }
  }
  return literal + '"';
}

}  // namespace assay::mlir
