// Makes a specimen smaller by keeping only part of each axis. The part of the output that is kept
// is traced back through the operators, so that it keeps its values wherever that is possible.
#pragma once

#include <map>

#include "verif/compare/trace.h"

namespace assay {

struct Span {
  int64_t first;
  int64_t count;

  int64_t last() const { return first + count - 1; }
  bool operator==(const Span&) const = default;
};

using Box = std::vector<Span>;

// An axis of the output, or an inner one, such as the channels that a convolution sums over.
struct CropAxis {
  std::string key;
  int64_t size;
  std::optional<size_t> of_output;
};

// By the axes' keys. The other axes stay whole.
using Kept = std::map<std::string, Span>;

std::vector<CropAxis> croppable_axes(const Trace& trace, ValueId output);

// Nothing if the result would not be a legal, predictable graph.
std::optional<Specimen> cropped(const Trace& trace, ValueId output, const Kept& kept);

}  // namespace assay
