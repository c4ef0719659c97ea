#include "builder/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/values.h"
#include "core/function_ref.h"
#include "ops/general_rules.h"

namespace assay {
namespace {

const Tensor* known_elements(const Argument& argument) {
  const auto* symbol = argument.as<Symbol>();
  const Tensor* tensor = symbol != nullptr ? &symbol->value() : argument.as<Tensor>();
  return tensor != nullptr && tensor->has_data() ? tensor : nullptr;
}

// One element of a literal. An integer keeps all its bits.
struct Number {
  double real;
  std::optional<int64_t> integer;
};

Number number_at(const Tensor& tensor, int64_t i) {
  if (info(tensor.dtype()).is_float) return {tensor.number(i)};
  return {tensor.number(i), tensor.integer(i)};
}

// Follows the first entries; for_each_number() holds the others to that.
Shape literal_shape(const Argument& argument) {
  if (const Tensor* tensor = known_elements(argument)) return tensor->shape();
  const auto* list = argument.as<Argument::List>();
  if (list == nullptr) return {};
  Shape shape = list->empty() ? Shape() : literal_shape(list->front());
  shape.insert(shape.begin(), std::ssize(*list));
  return shape;
}

void for_each_number(const Argument& argument, std::span<const int64_t> shape,
                     std::string_view what, FunctionRef<void(const Number&)> visit) {
  const auto* list = argument.as<Argument::List>();
  const Tensor* tensor = known_elements(argument);
  const bool fits = list != nullptr     ? !shape.empty() && shape[0] == std::ssize(*list)
                    : tensor != nullptr ? std::ranges::equal(shape, tensor->shape())
                                        : shape.empty();
  if (!fits) throw mistake("the lists in {} differ in length or depth", what);

  if (list != nullptr) {
    for (const Argument& item : *list) for_each_number(item, shape.subspan(1), what, visit);
  } else if (tensor != nullptr) {
    for (int64_t i = 0, size = tensor->size(); i < size; ++i) visit(number_at(*tensor, i));
  } else if (const auto* integer = argument.as<int64_t>()) {
    visit({static_cast<double>(*integer), *integer});
  } else if (const auto* truth = argument.as<bool>()) {
    visit({*truth ? 1.0 : 0.0, *truth ? 1 : 0});
  } else if (const auto* real = argument.as<double>()) {
    visit({*real});
  } else if (const auto* symbol = argument.as<Symbol>()) {
    throw mistake("{} must be constant, and \"{}\" is not", what, symbol->name());
  } else {
    throw mistake("{} {}", what, argument.is_empty() ? "is missing" : "must be made of numbers");
  }
}

// Returns whether the type holds the number.
bool store_number(Tensor& tensor, int64_t i, const Number& number, bool is_unsigned) {
  if (info(tensor.dtype()).is_float) {
    tensor.set_number(i, number.real);
    return std::isfinite(tensor.number(i)) == std::isfinite(number.real);
  }
  const bool is_whole = std::abs(number.real) < 0x1p63 && std::trunc(number.real) == number.real;
  if (!number.integer && !is_whole) return false;
  const int64_t value = number.integer ? *number.integer : static_cast<int64_t>(number.real);
  tensor.set_integer(i, value);

  if (tensor.dtype() == DType::Bool) return value == 0 || value == 1;
  const int64_t beyond = value >> (info(tensor.dtype()).bits - 1);
  return beyond == 0 || beyond == -1 || (is_unsigned && beyond == 1);
}

Tensor block_scaled_from(const Argument& argument, DType dtype, std::string_view what) {
  const auto* pair = argument.as<Argument::List>();
  if (pair == nullptr || pair->size() != 2 || fixed_type(pair->back()) != info(dtype).scales) {
    const Tensor numbers = tensor_from(argument, DType::Fp32, what);
    require_whole_blocks(numbers.shape());
    return numbers.converted(dtype);
  }
  const Tensor values = tensor_from(pair->front(), info(dtype).values, what);
  const Tensor scales = tensor_from(pair->back(), info(dtype).scales, what);
  require_whole_blocks(values.shape());
  if (scales.type() != TensorType{dtype, values.shape()}.scales()) {
    throw mistake("{} needs a scale for each block of {}, not {}", what, to_string(values.type()),
                  to_string(scales.type()));
  }
  return Tensor::with_scales(values, scales);
}

}  // namespace

void require_whole_blocks(const Shape& shape) {
  if (!has_whole_blocks(shape)) throw Error(rule::whole_blocks, "the shape is " + to_string(shape));
}

Ints integers_from(const Argument& argument, std::string_view what) {
  Ints values;
  if (const auto* list = argument.as<Argument::List>()) {
    for (const Argument& item : *list) {
      if (item.is_empty()) throw mistake("an entry of {} is missing", what);
      for (const int64_t value : integers_from(item, what)) values.push_back(value);
    }
  } else if (!argument.is_empty()) {
    for_each_number(argument, literal_shape(argument), what, [&](const Number& number) {
      if (!number.integer)
        throw mistake("{} takes integers, not floats like {}", what, number.real);
      values.push_back(*number.integer);
    });
  }
  return values;
}

int64_t integer_from(const Argument& argument, std::string_view what) {
  const Ints values = integers_from(argument, what);
  if (values.size() != 1) throw mistake("{} takes one integer, and has {}", what, values.size());
  return values.front();
}

bool is_list(const Argument& argument) { return !literal_shape(argument).empty(); }

Arguments items_from(const Argument& argument, std::string_view what) {
  if (const auto* list = argument.as<Argument::List>()) return *list;
  if (!is_list(argument)) throw mistake("{} must be a list", what);
  const Tensor& given = *known_elements(argument);
  const Tensor tensor = is_block_scaled(given.dtype()) ? given.converted(DType::Fp32) : given;
  const TensorType row{tensor.dtype(), {tensor.shape().begin() + 1, tensor.shape().end()}};
  Arguments items;
  for (int64_t i = 0; i < tensor.dim(0); ++i) {
    items.emplace_back(Tensor::from_bytes(row, tensor.bytes().slice(i * row.bytes(), row.bytes())));
  }
  return items;
}

const std::string& text_from(const Argument& argument, std::string_view what) {
  if (const auto* text = argument.as<std::string>()) return *text;
  throw mistake("{} {}", what, argument.is_empty() ? "is missing" : "must be a string");
}

DType dtype_from(const Argument& argument, std::string_view what) {
  const std::string& name = text_from(argument, what);
  static const std::map<std::string_view, DType> numpy_names{
      {"float32", DType::Fp32}, {"float16", DType::Fp16}, {"bfloat16", DType::Bf16}};
  if (numpy_names.contains(name)) return numpy_names.at(name);
  const std::optional<DType> dtype = dtype_named(name);
  if (dtype && dtype != DType::Fp64 && dtype != DType::BlockFp64) return *dtype;
  throw mistake("{} is \"{}\", which is not a type of TOSA such as int8, fp32 or bool", what, name);
}

int64_t axis_from(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) throw mistake("there is no axis {} at rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

std::optional<DType> fixed_type(const Argument& argument) {
  if (const auto* symbol = argument.as<Symbol>()) return symbol->dtype();
  const auto* tensor = argument.as<Tensor>();
  if (tensor == nullptr || tensor->rank() == 0 || tensor->dtype() == DType::Fp64 ||
      tensor->dtype() == DType::Int64) {
    return std::nullopt;
  }
  return tensor->dtype();
}

DType natural_type(const Argument& argument) {
  if (const auto* symbol = argument.as<Symbol>()) return symbol->dtype();
  if (const auto* tensor = argument.as<Tensor>()) {
    if (tensor->dtype() == DType::Fp64) return DType::Fp32;
    return tensor->dtype() == DType::Int64 ? DType::Int32 : tensor->dtype();
  }
  const auto* list = argument.as<Argument::List>();
  if (list == nullptr || list->empty()) {
    if (argument.as<bool>() != nullptr) return DType::Bool;
    return argument.as<double>() != nullptr ? DType::Fp32 : DType::Int32;
  }
  DType widest = natural_type(list->front());
  for (const Argument& item : std::span(*list).subspan(1)) {
    const DType dtype = natural_type(item);
    if (dtype == widest) continue;
    widest = info(dtype).is_float || info(widest).is_float ? DType::Fp32 : DType::Int32;
  }
  return widest;
}

Tensor tensor_from(const Argument& argument, DType dtype, std::string_view what, bool is_unsigned) {
  const Tensor* given = known_elements(argument);
  if (given != nullptr && given->dtype() == dtype) return given->clone();
  if (is_block_scaled(dtype)) return block_scaled_from(argument, dtype, what);

  // Ragged lists could claim any size, so they are counted before memory is taken.
  const Shape shape = literal_shape(argument);
  if (given == nullptr) for_each_number(argument, shape, what, [](const Number&) {});
  Tensor tensor = Tensor::uninitialised({dtype, shape});
  int64_t i = 0;
  for_each_number(argument, shape, what, [&](const Number& number) {
    if (!store_number(tensor, i++, number, is_unsigned)) {
      throw mistake("{} holds {}, which {} cannot", what, number.real, name_of(dtype));
    }
  });
  return tensor;
}

Arguments with_list_at(size_t position, Arguments positional) {
  const auto start =
      positional.begin() + static_cast<int64_t>(std::min(position, positional.size()));
  const auto end = std::find_if(start, positional.end(),
                                [](const Argument& each) { return each.as<Symbol>() == nullptr; });
  if (start != end) {
    *start = Arguments(start, end);
    positional.erase(start + 1, end);
  }
  return positional;
}

Arguments match_arguments(std::span<const std::string_view> names, const Arguments& positional,
                          const NamedArguments& named) {
  if (positional.size() > names.size()) {
    throw mistake("it gets {} arguments, but takes only ({})", positional.size(),
                  fmt::join(names, ", "));
  }
  Arguments matched = positional;
  matched.resize(names.size());
  for (const auto& [name, value] : named) {
    const auto position = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (position == names.size()) {
      throw mistake("it has no argument \"{}\"; it takes ({})", name, fmt::join(names, ", "));
    }
    if (!matched[position].is_empty()) throw mistake("{} is given twice", name);
    matched[position] = value;
  }
  return matched;
}

}  // namespace assay
