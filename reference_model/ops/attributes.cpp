#include "ops/attributes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/packing.h"
#include "ops/general_rules.h"

namespace assay {

template <class T>
const T* AttributeBinder::find(std::string_view name, std::string_view type) {
  if (map_ == nullptr) {
    descriptions_.push_back({name, std::string(type)});
    return nullptr;
  }
  const auto entry = map_->find(name);
  const T* value = entry == map_->end() ? nullptr : std::get_if<T>(&entry->second);
  site_->error_if(value == nullptr, rule::attribute, "{} ({}) is missing", name, type);
  return value;
}

void AttributeBinder::operator()(std::string_view name, bool& field) {
  if (const auto* value = find<bool>(name, "bool")) field = *value;
}

void AttributeBinder::operator()(std::string_view name, int64_t& field) {
  if (const auto* value = find<int64_t>(name, "int32")) field = *value;
}

void AttributeBinder::operator()(std::string_view name, std::string& field) {
  if (const auto* value = find<std::string>(name, "string")) field = *value;
}

void AttributeBinder::operator()(std::string_view name, DType& field) {
  if (const auto* value = find<std::string>(name, "type")) {
    field = dtype_named(*value).value_or(DType::Unknown);
  }
}

void AttributeBinder::operator()(std::string_view name, NanMode& field) {
  // Integers have no NaN, and writers often leave the mode unset for them.
  if (site_ != nullptr && !info(site_->input().dtype()).is_float) return;
  enumerator(name, field, {"PROPAGATE", "IGNORE"});
}

void AttributeBinder::operator()(std::string_view name, std::vector<int64_t>& field,
                                 size_t length) {
  const auto* value =
      find<std::vector<int64_t>>(name, length == 0 ? "int32[]" : fmt::format("int32[{}]", length));
  if (value == nullptr) return;
  field = *value;
  site_->error_if(length != 0 && field.size() != length, rule::attribute,
                  "{} has {} entries, but takes {}", name, field.size(), length);
}

void AttributeBinder::element(std::string_view name, double& field) {
  const auto* packed = find<Bytes>(name, "in_out_t");
  if (packed == nullptr) return;
  const TensorType type{site_->input().dtype(), {}};
  if (const auto fault = packing_fault(type, *packed)) {
    site_->violate(rule::attribute, fmt::format("{}: {}", name, *fault));
  } else {
    field = unpack(type, *packed).number();
  }
}

void AttributeBinder::output_type(DType& field) const {
  if (site_ != nullptr) field = site_->output().dtype();
}

void AttributeBinder::optional(std::string_view name, bool& field) {
  if (map_ != nullptr && !map_->contains(name)) return;
  if (const auto* value = find<bool>(name, "bool, optional")) field = *value;
}

void AttributeBinder::optional(std::string_view name, Bytes& field) {
  if (map_ != nullptr && !map_->contains(name)) return;
  if (const auto* value = find<Bytes>(name, "bytes, optional")) field = *value;
}

size_t AttributeBinder::choice(std::string_view name,
                               std::initializer_list<std::string_view> names) {
  const std::string choices = fmt::format("{}", fmt::join(names, " or "));
  const auto* value = find<std::string>(name, choices);
  if (value == nullptr) return 0;
  const auto* match = std::ranges::find(names, *value);
  const bool unknown = site_->error_if(match == names.end(), rule::attribute,
                                       "{} is {}, but must be {}", name, *value, choices);
  return unknown ? 0 : match - names.begin();
}

}  // namespace assay
