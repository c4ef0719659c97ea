#include "builder/attribute_arguments.h"

#include <algorithm>
#include <charconv>

#include "builder/literals.h"
#include "builder/values.h"
#include "core/packing.h"
#include "core/text.h"
#include "numeric/formats.h"

namespace assay {
namespace {

Argument default_argument(std::string_view name) {
  static const NamedArguments defaults{{"pad", 0},
                                       {"out_pad", 0},
                                       {"offset", 0},
                                       {"border", 0},
                                       {"stride", 1},
                                       {"dilation", 1},
                                       {"nan_mode", "PROPAGATE"},
                                       {"rounding_mode", "SINGLE_ROUND"},
                                       {"mode", "NEAREST"},
                                       {"domain_name", ""}};
  const auto entry = defaults.find(name);
  return entry != defaults.end() ? entry->second : Argument();
}

// The defaults that depend on the operands.
Argument implied_argument(std::string_view name, const TypeChoice& types, const Symbols& operands) {
  const auto multiplier = [&]() -> const Symbol& {
    const auto& inputs = types.op->inputs;
    return operands.at(std::ranges::find(inputs, "multiplier", &Operand::name) - inputs.begin());
  };
  if (name == "acc_type") return *types["acc_t"];
  if (name == "block_size") return types["scale_t"] == DType::Unknown ? 1 : scale_block_size;
  if (name == "scale32") return multiplier().dtype() == DType::Int32;
  if (name == "per_channel") return multiplier().size() > 1;
  if ((name == "min_val" || name == "max_val") && has_format(operands.front().dtype())) {
    return visit_format(operands.front().dtype(), [&]<class T>(T) {
      return Argument(name == "min_val" ? T::lowest : T::highest);
    });
  }
  return default_argument(name);
}

int64_t within_32_bits(int64_t value, std::string_view name) {
  if (value != static_cast<int32_t>(value)) throw mistake("{} has {}, beyond int32", name, value);
  return value;
}

// An axis that is out of range stays as it is, for the operator's own rule to report.
int64_t from_the_end(int64_t axis, const Symbols& operands) {
  const int64_t rank = operands.empty() ? 0 : operands.front().rank();
  return axis < 0 && axis >= -rank ? axis + rank : axis;
}

AttributeValue attribute_from(const AttributeDescription& description, const Argument& argument,
                              const Symbols& operands) {
  const auto& [name, type] = description;
  if (type.starts_with("bool")) {
    return !argument.is_empty() &&
           tensor_from(integer_from(argument, name), DType::Bool, name).integer() != 0;
  }
  if (type.starts_with("bytes")) {
    if (const auto* bytes = argument.as<Bytes>()) return *bytes;
    return argument.is_empty() ? Bytes() : Bytes(text_from(argument, name));
  }
  if (argument.is_empty()) throw mistake("{} ({}) is missing", name, type);
  if (type.starts_with("int32[")) {
    Ints values = list_from(argument, name, type);
    for (int64_t& value : values) {
      value = within_32_bits(name == "perms" ? from_the_end(value, operands) : value, name);
    }
    return values;
  }
  if (type == "int32") {
    const int64_t value = within_32_bits(integer_from(argument, name), name);
    return name == "axis" ? from_the_end(value, operands) : value;
  }
  if (type == "in_out_t") {
    const Tensor element = tensor_from(argument, operands.front().dtype(), name);
    if (element.size() != 1) throw mistake("{} takes one number, not {}", name, element.size());
    return pack(element);
  }
  if (type == "type") return schema_name(dtype_from(argument, name));
  if (type == "string") return text_from(argument, name);
  // The rest are enumerations. Some are numbers, such as BLOCK_SIZE_32.
  const auto* number = argument.as<int64_t>();
  return upper_case(number != nullptr ? fmt::format("{}_{}", name, *number)
                                      : text_from(argument, name));
}

}  // namespace

Ints list_from(const Argument& argument, std::string_view name, std::string_view form) {
  const Argument given = argument.is_empty() ? default_argument(name) : argument;
  const std::string_view stated = form.substr(form.find('[') + 1);
  size_t length = 0;
  const char* const end = std::from_chars(stated.data(), stated.data() + stated.size(), length).ptr;
  const bool has_length = length > 0 && *end == ']';
  if (given.is_empty()) throw mistake("{} is missing", name);
  return has_length && !is_list(given) ? Ints(length, integer_from(given, name))
                                       : integers_from(given, name);
}

AttributeMap attributes_from(std::span<const AttributeDescription> descriptions,
                             std::span<const Argument> arguments, const TypeChoice& types,
                             const Symbols& operands) {
  AttributeMap attributes;
  for (size_t i = 0; i < descriptions.size(); ++i) {
    const std::string_view name = descriptions[i].name;
    const Argument argument =
        arguments[i].is_empty() ? implied_argument(name, types, operands) : arguments[i];
    attributes.emplace(name, attribute_from(descriptions[i], argument, operands));
  }
  return attributes;
}

}  // namespace assay
