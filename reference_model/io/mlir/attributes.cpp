#include "io/mlir/attributes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/packing.h"
#include "io/attribute_fields.h"
#include "io/mlir/numbers.h"

namespace assay::mlir {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

// What MLIR means by leaving an attribute out.
constexpr auto defaults = std::to_array<Renaming>({{"nan_mode", "PROPAGATE"},
                                                   {"local_bound", "false"},
                                                   {"input_unsigned", "false"},
                                                   {"output_unsigned", "false"},
                                                   {"allow_broadcast", "false"}});

// The schema's name, and then MLIR's.
constexpr Renaming renamed_enumerator{"NEAREST", "NEAREST_NEIGHBOR"};
constexpr Renaming renamed_enumeration{"mode", "resize_mode"};

// The schema holds these as enumerators, lists and bytes like any others, but MLIR does not.
bool is_a_type(const Field& field) { return field.name == "acc_type"; }
bool has_32_bit_entries(const Field& field) { return field.name == "perms"; }
bool is_an_element(const Field& field) { return field.name.ends_with("_val"); }
bool is_a_region(const Field& field) { return field.name.ends_with("_graph"); }

// An enumeration that a .tosa file leaves unset has no spelling in the dialect.
constexpr std::string_view unset = "UNKNOWN";
std::string unset_marker(const Field& field) { return fmt::format("assay.no_{}", field.name); }

int64_t scan_int32(Scanner& scanner) {
  const Scanner before = scanner;
  const int64_t value = scanner.integer();
  if (value != static_cast<int32_t>(value)) throw before.expected("an integer of 32 bits");
  if (scanner.accept(":")) scan_type(scanner);
  return value;
}

// array<i64: 1, 2> or [1, 2]
std::vector<int64_t> scan_integers(Scanner& scanner) {
  const bool is_array = scanner.accept_word("array");
  scanner.expect(is_array ? "<" : "[");
  if (is_array) scanner.word();
  if (is_array) scanner.accept(":");
  std::vector<int64_t> values;
  scanner.list(is_array ? ">" : "]", [&] { values.push_back(scan_int32(scanner)); });
  return values;
}

// NAME, "NAME", <NAME>, #tosa.kind<NAME> or #tosa<kind NAME>
std::string scan_enumerator(const Document& document, Scanner& scanner, const Field& field) {
  const Scanner before = scanner;
  const bool names_kind_inside = scanner.peek() == '#' && scanner.word() == "#tosa";
  const bool is_bracketed = scanner.accept("<");
  if (names_kind_inside) scanner.word();
  std::string name = document.text_of(scanner.peek() == '"' ? scanner.quoted() : scanner.word());
  if (is_bracketed) scanner.expect(">");

  if (name == renamed_enumerator.second) name = renamed_enumerator.first;
  if (name == unset || !field.number_of(name)) {
    throw before.expected(fmt::format("a value that {} can have", field.name));
  }
  return name;
}

Bytes scan_element(const Document& document, Scanner& scanner, DType dtype) {
  const Scanner before = scanner;
  const std::optional<uint64_t> bits = read_number(scanner.word(), dtype);
  if (!bits || (scanner.accept(":") &&
                read_element_type(document, scan_type(scanner)).tensor.dtype != dtype)) {
    throw before.expected(fmt::format("a value of the input's type, {}", name_of(dtype)));
  }
  return Bytes(std::string(reinterpret_cast<const char*>(&*bits), packed_size({dtype})));
}

AttributeValue scan_field(const Document& document, Scanner& scanner, const Field& field,
                          DType input) {
  switch (field.type) {
    case FieldType::Bool:
      return *scan_element(document, scanner, DType::Bool).data() != std::byte{0};
    case FieldType::Int:
      return scan_int32(scanner);
    case FieldType::Ints:
      return scan_integers(scanner);
    case FieldType::Enum: {
      if (!is_a_type(field)) return scan_enumerator(document, scanner, field);
      const DType dtype = read_element_type(document, scan_type(scanner)).tensor.dtype;
      return std::string(field.name_of(static_cast<uint32_t>(dtype)));
    }
    case FieldType::String:
      return document.text_of(scanner.quoted());
    case FieldType::Bytes:
      break;
  }
  if (is_an_element(field)) return scan_element(document, scanner, input);
  return Bytes(document.text_of(scanner.quoted()));
}

AttributeValue default_of(const Document& document, const Operation& op, const Field& field) {
  const auto* entry = std::ranges::find(defaults, field.name, &Renaming::first);
  if (entry == defaults.end()) {
    throw document.source.error(op.text,
                                fmt::format("{} lacks its attribute {}", op.name, field.name));
  }
  if (field.type == FieldType::Bool) return entry->second == "true";
  return std::string(entry->second);
}

std::string write_element(const Bytes& packed, const Type& type) {
  const TensorType scalar{type.tensor.dtype};
  if (const auto fault = packing_fault(scalar, packed)) throw unusable("", "{}", *fault);
  uint64_t bits = 0;
  std::memcpy(&bits, packed.data(), packed_size(scalar));
  std::string number = write_number(bits, scalar.dtype, type.is_unsigned);
  if (scalar.dtype == DType::Bool) return number;
  return number + " : " + write_element_type(scalar.dtype, type.is_unsigned);
}

std::string write_value(const Field& field, const AttributeValue& value, const Type& input) {
  switch (field.type) {
    case FieldType::Bool:
      return field.get<bool>(value) ? "true" : "false";
    case FieldType::Int:
      return fmt::format("{} : i32", field.get<int64_t>(value));
    case FieldType::Ints: {
      const auto& list = field.get<std::vector<int64_t>>(value);
      return fmt::format("array<{}{}{}>", has_32_bit_entries(field) ? "i32" : "i64",
                         list.empty() ? "" : ": ", fmt::join(list, ", "));
    }
    case FieldType::Enum: {
      const uint32_t number = field.enumerator(value);
      if (is_a_type(field)) return write_element_type(static_cast<DType>(number));
      const auto renamed = [](std::string_view name, const Renaming& renaming) {
        return name == renaming.first ? renaming.second : name;
      };
      return fmt::format("#tosa.{}<{}>", renamed(field.name, renamed_enumeration),
                         renamed(field.name_of(number), renamed_enumerator));
    }
    case FieldType::String:
      return quote(field.get<std::string>(value));
    case FieldType::Bytes:
      break;
  }
  const auto& bytes = field.get<Bytes>(value);
  return is_an_element(field) ? write_element(bytes, input) : quote(bytes.text());
}

}  // namespace

std::vector<std::string_view> region_attributes(std::string_view opcode) {
  std::vector<std::string_view> names;
  for (const Field& field : fields_of(opcode)) {
    if (is_a_region(field)) names.push_back(field.name);
  }
  return names;
}

AttributeMap read_attribute_map(const Document& document, const Operation& op,
                                std::string_view opcode, DType input) {
  const std::span<const Field> fields = fields_of(opcode);
  AttributeMap map;
  for (const Attribute& attribute : op.attributes.all) {
    const auto field = std::ranges::find(fields, attribute.name, &Field::name);
    if (field == fields.end() || is_a_region(*field)) {
      if (attribute.is_discardable) continue;
      throw document.source.error(
          attribute.name, fmt::format("{} has no attribute {}", op.name, excerpt(attribute.name)));
    }
    Scanner scanner = document.scan(attribute.value);
    if (!map.emplace(field->name, scan_field(document, scanner, *field, input)).second) {
      throw document.source.error(attribute.name, fmt::format("{} is given twice", field->name));
    }
    scanner.expect_end();
  }
  for (const Field& field : fields) {
    if (is_a_region(field) || map.contains(field.name)) continue;
    const bool is_unset =
        field.type == FieldType::Enum && op.attributes.find(unset_marker(field)) != nullptr;
    map.emplace(field.name, is_unset ? std::string(unset) : default_of(document, op, field));
  }
  return map;
}

WrittenAttributes write_attribute_map(const Operator& op, const Type& input) {
  WrittenAttributes written;
  for (const Field& field : fields_of(op.op)) {
    if (is_a_region(field)) continue;
    const auto entry = op.attributes.find(field.name);
    const std::optional<AttributeValue> value =
        entry != op.attributes.end() ? entry->second : field.value_if_absent();
    if (!value) throw unusable("", "it lacks its attribute {}", field.name);
    if (field.type == FieldType::Enum && field.enumerator(*value) == 0) {
      written.discardable.push_back(unset_marker(field));
    } else {
      written.properties.push_back(
          fmt::format("{} = {}", field.name, write_value(field, *value, input)));
    }
  }
  return written;
}

}  // namespace assay::mlir
