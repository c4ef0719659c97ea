// The list of composites, which serves calls by name, `assay ops` and the manual.
#pragma once

#include <span>
#include <string_view>

#include "builder/builder.h"

namespace assay {

struct Composite {
  class Given;

  std::string_view name;
  // An optional one shows its default, as in "axis=0". A first one called "tensors" is a list.
  std::vector<std::string_view> parameters;
  std::string_view home;  // the framework whose meaning it has
  std::string_view summary;
  Symbols (*lower)(Builder& builder, const Given& given);
  bool gives_list = false;

  // Such as "concat(tensors, axis=0)".
  std::string signature() const;

  Symbols call(Builder& builder, const Arguments& positional, const NamedArguments& named) const;
};

// In alphabetical order.
std::span<const Composite> all_composites();

const Composite* find_composite(std::string_view name);

}  // namespace assay
