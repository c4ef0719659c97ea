// Fills an operator's typed attributes from the name-to-value map of a graph.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "kernels/arithmetic.h"
#include "ops/site.h"

namespace assay {

struct AttributeDescription {
  std::string_view name;
  std::string type;
};

// An operator's `Attributes::bind` names each of its fields once. That both reads and documents.
class AttributeBinder {
 public:
  // Only collects descriptions.
  AttributeBinder() = default;
  // Reports what is missing or malformed to `site`.
  AttributeBinder(const AttributeMap& map, Site& site) : map_(&map), site_(&site) {}

  void operator()(std::string_view name, bool& field);
  void operator()(std::string_view name, int64_t& field);
  void operator()(std::string_view name, std::string& field);
  void operator()(std::string_view name, DType& field);
  void operator()(std::string_view name, NanMode& field);

  // A `length` of 0 allows any.
  void operator()(std::string_view name, std::vector<int64_t>& field, size_t length = 0);

  // `names` are those of the enumerators, in order.
  template <class Enum>
  void enumerator(std::string_view name, Enum& field,
                  std::initializer_list<std::string_view> names) {
    field = static_cast<Enum>(choice(name, names));
  }

  // One element of the first input's type.
  void element(std::string_view name, double& field);

  // Not an attribute: the type of the first output, which precise evaluation would hide.
  void output_type(DType& field) const;

  void optional(std::string_view name, bool& field);
  void optional(std::string_view name, Bytes& field);

  const std::vector<AttributeDescription>& descriptions() const { return descriptions_; }

 private:
  template <class T>
  const T* find(std::string_view name, std::string_view type);
  size_t choice(std::string_view name, std::initializer_list<std::string_view> names);

  const AttributeMap* map_ = nullptr;
  Site* site_ = nullptr;
  std::vector<AttributeDescription> descriptions_;
};

}  // namespace assay
