#include "io/attribute_tables.h"

#include <flatbuffers/minireflect.h>

#include <algorithm>
#include <span>

#include "core/diagnostic.h"

namespace assay {
namespace {

using flatbuffers::TypeTable;

std::vector<Field> describe_table(tosa::Attribute kind) {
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

// Member N of the union is the table of opcode N.
std::span<const Field> fields_of(tosa::Attribute kind) {
  static const auto tables = [] {
    std::vector<std::vector<Field>> all(static_cast<size_t>(tosa::Attribute::MAX) + 1);
    for (size_t i = 1; i < all.size(); ++i)
      all[i] = describe_table(static_cast<tosa::Attribute>(i));
    return all;
  }();
  return tables[static_cast<size_t>(kind)];
}

std::optional<AttributeValue> read_field(const flatbuffers::Table& table, const Field& field) {
  switch (field.type) {
    case FieldType::Bool:
      return table.GetField<uint8_t>(field.slot, 0) != 0;
    case FieldType::Int:
      return int64_t{table.GetField<int32_t>(field.slot, 0)};
    case FieldType::Enum:
      return std::string(field.name_of(table.GetField<uint32_t>(field.slot, 0)));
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

// The field's bits, or the offset of what it points to.
uint32_t write_field(flatbuffers::FlatBufferBuilder& builder, const Field& field,
                     const AttributeValue& value) {
  switch (field.type) {
    case FieldType::Bool:
      return field.get<bool>(value) ? 1 : 0;
    case FieldType::Int:
      return to_int32(field.get<int64_t>(value));
    case FieldType::Enum:
      return field.enumerator(value);
    case FieldType::String:
      return builder.CreateString(field.get<std::string>(value)).o;
    case FieldType::Ints:
      return builder.CreateVector(to_int32(field.get<std::vector<int64_t>>(value))).o;
    case FieldType::Bytes:
      break;
  }
  return write_bytes(builder, field.get<Bytes>(value)).o;
}

}  // namespace

std::optional<uint32_t> Field::number_of(std::string_view enumerator_name) const {
  for (size_t i = 0; i < enumeration->num_elems; ++i) {
    if (enumerator_name != enumeration->names[i]) continue;
    return enumeration->values != nullptr ? enumeration->values[i] : i;
  }
  return std::nullopt;
}

std::string_view Field::name_of(uint32_t number) const {
  const char* known = flatbuffers::EnumName(number, enumeration);
  return known != nullptr ? known : "UNKNOWN";
}

uint32_t Field::enumerator(const AttributeValue& value) const {
  if (const auto number = number_of(get<std::string>(value))) return *number;
  throw unusable("", "the attribute {} cannot be {}", name, get<std::string>(value));
}

std::optional<AttributeValue> Field::value_if_absent() const {
  if (type == FieldType::Bool) return false;
  if (type == FieldType::Enum) return std::string(name_of(0));
  if (type == FieldType::Bytes) return Bytes();
  return std::nullopt;
}

std::optional<uint32_t> opcode_number(std::string_view opcode) {
  static const auto numbers = [] {
    std::map<std::string_view, uint32_t> all;
    for (const tosa::Op op : tosa::EnumValuesOp()) {
      all.emplace(tosa::EnumNameOp(op), static_cast<uint32_t>(op));
    }
    return all;
  }();
  const auto entry = numbers.find(opcode);
  return entry != numbers.end() ? std::optional(entry->second) : std::nullopt;
}

std::span<const Field> fields_of(std::string_view opcode) {
  return fields_of(static_cast<tosa::Attribute>(opcode_number(opcode).value_or(0)));
}

AttributeMap read_attributes(tosa::Attribute kind, const flatbuffers::Table& table) {
  AttributeMap attributes;
  for (const Field& field : fields_of(kind)) {
    if (auto value = read_field(table, field)) attributes.emplace(field.name, *std::move(value));
  }
  return attributes;
}

flatbuffers::Offset<void> write_attributes(flatbuffers::FlatBufferBuilder& builder,
                                           tosa::Attribute kind, const AttributeMap& attributes) {
  const std::span<const Field> fields = fields_of(kind);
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
