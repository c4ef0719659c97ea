// MLIR text as a tree of operations. Types and attribute values stay as parts of the text, so those
// of other dialects need only have matching brackets.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/scanner.h"

namespace assay::mlir {

// Of regions, where TOSA allows 256. Ranks and chains of aliases have the same limit.
constexpr size_t deepest_nesting = 300;

struct Attribute {
  std::string_view name;
  std::string_view value;      // empty for a unit attribute
  bool is_discardable = true;  // It was in plain braces, where anything may be.
};

struct Attributes {
  std::vector<Attribute> all;

  const Attribute* find(std::string_view name) const;
};

struct Argument {
  std::string_view name;  // empty for a function's result
  std::string_view type;
  Attributes attributes;
};

struct Operation;

struct Region {
  std::vector<Argument> arguments;
  std::vector<Operation> operations;
};

// %name:count defines several values, and %name#number uses one of them.
struct ValueName {
  std::string_view name;
  int64_t number = 0;
};

// Each spelling of an operation gives the parts of its generic form.
struct Operation {
  std::string_view text;  // from its start onwards
  std::string_view name;
  std::vector<ValueName> results;
  std::vector<ValueName> operands;
  std::vector<std::string_view> operand_types;  // empty if the spelling omits them
  std::vector<std::string_view> result_types;
  Attributes attributes;
  std::vector<Region> regions;
  std::string_view location;
  std::vector<Argument> returns;  // of a function
};

struct Document {
  Source source;
  std::vector<Operation> operations;
  std::unordered_map<std::string_view, std::string_view> aliases;    // #name and !name
  std::unordered_map<std::string_view, std::string_view> resources;  // strings of hex digits

  // A scanner over a type or a value, or over what it is an alias for.
  Scanner scan(std::string_view part) const;

  // A string, a symbol or a bare word, with its escapes undone.
  std::string text_of(std::string_view value) const;
  std::vector<std::string_view> items_of(std::string_view list) const;
  Attributes entries_of(std::string_view dictionary) const;
};

// Refuses operations of other dialects, whose syntax only they know.
Document parse_document(const Source& source);

std::string_view scan_type(Scanner& scanner);
std::string_view scan_value(Scanner& scanner);
void scan_dictionary(Scanner& scanner, Attributes& into, bool is_discardable = true);

// As an MLIR string.
std::string quote(std::string_view text);

}  // namespace assay::mlir
