// Turns MLIR's locations into the one line of text that an operator of a graph has.
#pragma once

#include <string>
#include <unordered_map>

#include "io/mlir/syntax.h"

namespace assay::mlir {

class Locations {
 public:
  explicit Locations(const Document& document);

  // The names and places in its loc(...), such as "conv1, model.py:88:4". An operation without one
  // gets its own place in the text, which is quick to find if operations come in order.
  std::string of(const Operation& op);

 private:
  std::string describe(std::string_view location, size_t depth);
  std::string place_in_text(const char* position);

  const Document& document_;
  std::string file_name_;
  std::unordered_map<std::string_view, std::string> aliases_;
  const char* counted_to_;
  const char* line_start_;
  size_t line_ = 1;
};

}  // namespace assay::mlir
