// What the schema says of each operator's attributes, for readers and writers of every format.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/diagnostic.h"
#include "core/graph.h"

namespace flatbuffers {
struct TypeTable;
}

namespace assay {

// Attribute tables use only these types, and each scalar defaults to zero.
enum class FieldType : uint8_t { Bool, Int, Enum, String, Ints, Bytes };

struct Field {
  std::string_view name;
  uint16_t slot;
  FieldType type;
  const flatbuffers::TypeTable* enumeration;

  // For FieldType::Enum. A number without a name is "UNKNOWN".
  std::optional<uint32_t> number_of(std::string_view enumerator_name) const;
  std::string_view name_of(uint32_t number) const;

  // These throw if the value does not suit the field.
  uint32_t enumerator(const AttributeValue& value) const;
  template <class T>
  const T& get(const AttributeValue& value) const {
    if (const T* typed = std::get_if<T>(&value)) return *typed;
    throw unusable("", "the attribute {} has the wrong type", name);
  }

  // What a graph means by leaving the attribute out, if it may.
  std::optional<AttributeValue> value_if_absent() const;
};

// `opcode` is such as "CONV2D". One that the schema lacks has no number and no fields.
std::optional<uint32_t> opcode_number(std::string_view opcode);
std::span<const Field> fields_of(std::string_view opcode);

}  // namespace assay
