#include "io/attribute_tables.h"

#include <flatbuffers/minireflect.h>

#include <algorithm>
#include <span>

#include "core/diagnostic.h"

namespace assay {
namespace {

using flatbuffers::TypeTable;

// Attribute tables use only these types, and each scalar defaults to zero.
enum class FieldType : uint8_t { Bool, Int, Enum, String, Ints, Bytes };

struct Field {
  std::string_view name;
  flatbuffers::voffset_t slot;
  FieldType type;
  const TypeTable* enumeration;
};

std::vector<Field> fields_of(tosa::Attribute kind) {
  const TypeTable& members = *tosa::AttributeTypeTable();
  const TypeTable& table =
      *members.type_refs[members.type_codes[static_cast<size_t>(kind)].sequence_ref]();
  std::vector<Field> fields;
  for (flatbuffers::voffset_t i = 0; i < table.num_elems; ++i) {
    const flatbuffers::TypeCode code = table.type_codes[i];
    Field field{table.names[i], flatbuffers::FieldIndexToOffset(i), FieldType::Int, nullptr};
    if (code.sequence_ref >= 0) {
      field.type = FieldType::Enum;
      field.enumeration = table.type_refs[code.sequence_ref]();
    } else if (code.is_repeating != 0) {
      field.type = code.base_type == flatbuffers::ET_UCHAR ? FieldType::Bytes : FieldType::Ints;
    } else if (code.base_type != flatbuffers::ET_INT) {
      field.type = code.base_type == flatbuffers::ET_BOOL ? FieldType::Bool : FieldType::String;
    }
    fields.push_back(field);
  }
  return fields;
}

std::optional<AttributeValue> read_field(const flatbuffers::Table& table, const Field& field) {
  switch (field.type) {
    case FieldType::Bool:
      return table.GetField<uint8_t>(field.slot, 0) != 0;
    case FieldType::Int:
      return int64_t{table.GetField<int32_t>(field.slot, 0)};
    case FieldType::Enum: {
      const char* name =
          flatbuffers::EnumName(table.GetField<uint32_t>(field.slot, 0), field.enumeration);
      return std::string(name != nullptr ? name : "UNKNOWN");
    }
    case FieldType::String:
      return flatbuffers::GetString(table.GetPointer<const flatbuffers::String*>(field.slot));
    case FieldType::Ints:
      if (const auto* list = table.GetPointer<const flatbuffers::Vector<int32_t>*>(field.slot)) {
        return std::vector<int64_t>(list->begin(), list->end());
      }
      break;
    case FieldType::Bytes:
      if (const auto* list = table.GetPointer<const flatbuffers::Vector<uint8_t>*>(field.slot)) {
        return Bytes(std::string(list->begin(), list->end()));
      }
      break;
  }
  return std::nullopt;
}

template <class T>
const T& value_of(const Field& field, const AttributeValue& value) {
  if (const T* typed = std::get_if<T>(&value)) return *typed;
  throw unusable("", "the attribute {} has the wrong type", field.name);
}

uint32_t enumerator_number(const Field& field, const std::string& name) {
  const TypeTable& enumeration = *field.enumeration;
  for (size_t i = 0; i < enumeration.num_elems; ++i) {
    if (name != enumeration.names[i]) continue;
    return enumeration.values != nullptr ? enumeration.values[i] : i;
  }
  throw unusable("", "the attribute {} cannot be {}", field.name, name);
}

// The field's bits, or the offset of what it points to.
uint32_t write_field(flatbuffers::FlatBufferBuilder& builder, const Field& field,
                     const AttributeValue& value) {
  switch (field.type) {
    case FieldType::Bool:
      return value_of<bool>(field, value) ? 1 : 0;
    case FieldType::Int:
      return to_int32(value_of<int64_t>(field, value));
    case FieldType::Enum:
      return enumerator_number(field, value_of<std::string>(field, value));
    case FieldType::String:
      return builder.CreateString(value_of<std::string>(field, value)).o;
    case FieldType::Ints:
      return builder.CreateVector(to_int32(value_of<std::vector<int64_t>>(field, value))).o;
    case FieldType::Bytes:
      break;
  }
  return write_bytes(builder, value_of<Bytes>(field, value)).o;
}

}  // namespace

AttributeMap read_attributes(tosa::Attribute kind, const flatbuffers::Table& table) {
  AttributeMap attributes;
  for (const Field& field : fields_of(kind)) {
    if (auto value = read_field(table, field)) attributes.emplace(field.name, *std::move(value));
  }
  return attributes;
}

flatbuffers::Offset<void> write_attributes(flatbuffers::FlatBufferBuilder& builder,
                                           tosa::Attribute kind, const AttributeMap& attributes) {
  const std::vector<Field> fields = fields_of(kind);
  std::vector<std::pair<Field, uint32_t>> written;
  for (const auto& [name, value] : attributes) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) {
      throw unusable("", "{} has no field {}", tosa::EnumNameAttribute(kind), name);
    }
    written.emplace_back(*field, write_field(builder, *field, value));
  }

  const flatbuffers::uoffset_t start = builder.StartTable();
  for (const auto& [field, bits] : written) {
    if (field.type == FieldType::Bool) {
      builder.AddElement<uint8_t>(field.slot, bits, 0);
    } else if (field.type == FieldType::Int || field.type == FieldType::Enum) {
      builder.AddElement<uint32_t>(field.slot, bits, 0);
    } else {
      builder.AddOffset(field.slot, flatbuffers::Offset<void>(bits));
    }
  }
  return {builder.EndTable(start)};
}

flatbuffers::Offset<flatbuffers::Vector<uint8_t>> write_bytes(
    flatbuffers::FlatBufferBuilder& builder, const Bytes& bytes) {
  builder.ForceVectorAlignment(bytes.size(), 1, 8);
  return builder.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

int32_t to_int32(int64_t value) {
  const auto narrow = static_cast<int32_t>(value);
  if (narrow != value) throw unusable("", "{} does not fit in a graph file's 32 bits", value);
  return narrow;
}

std::vector<int32_t> to_int32(const std::vector<int64_t>& values) {
  std::vector<int32_t> narrow;
  narrow.reserve(values.size());
  for (const int64_t value : values) narrow.push_back(to_int32(value));
  return narrow;
}

}  // namespace assay
