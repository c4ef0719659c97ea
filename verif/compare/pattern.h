// Describes what wrong elements have in common.
#pragma once

#include "verif/compare/mismatch.h"

namespace assay {

struct Pattern {
  std::string_view kind;  // stable, such as "off-by-one"
  std::string text;
};

// Only what chance would not explain.
std::vector<Pattern> patterns_of(const Mismatch& mismatch);

// A mismatch as plain numbers.
struct WrongElements {
  explicit WrongElements(const Mismatch& mismatch);

  DType dtype;
  Shape shape;
  std::vector<double> actual;
  std::vector<double> expected;
  std::vector<int64_t> failing;  // offsets, ascending
  double allowed = 0;            // the greatest finite error that any element may have
};

// The right values in the wrong places.
std::optional<Pattern> layout_pattern(const WrongElements& wrong);

// Where in the tensor the wrong elements lie.
std::vector<Pattern> place_patterns(const WrongElements& wrong);

// What a position along an axis is called, such as "channel".
std::string_view name_of_axis(size_t axis, size_t rank);

}  // namespace assay
