#include "verif/explain/worksheet.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "verif/data/source.h"
#include "verif/explain/settings.h"

namespace assay {
namespace {

constexpr int64_t most_terms = 100'000;
constexpr int64_t most_listed_parameters = 12;

}  // namespace

std::string to_string(const Number& number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return fmt::format("{}", *integer);
  const double value = std::get<double>(number);
  const auto narrow = static_cast<float>(value);
  return narrow == value ? fmt::format("{}", narrow) : fmt::format("{}", value);
}

Number element_of(const Tensor& tensor, const Shape& index) {
  const Shape strides = strides_of(tensor.shape());
  const int64_t offset =
      std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
  return info(tensor.dtype()).is_float ? Number(tensor.number(offset)) : tensor.integer(offset);
}

double real(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

int64_t whole(const Number& number) { return std::get<int64_t>(number); }

double rounded(DType dtype, double value) {
  Tensor one = Tensor::uninitialised({dtype, {}});
  one.set_number(0, value);
  return one.number();
}

int64_t as_unsigned(int64_t value, DType dtype) {
  const int unused = 64 - info(dtype).bits;
  return static_cast<int64_t>(static_cast<uint64_t>(value) << unused >> unused);
}

std::string term(const Number& number) {
  const std::string text = to_string(number);
  return text.starts_with('-') ? "(" + text + ")" : text;
}

Worksheet::Worksheet(const Operator& op, const Declaration& declaration, const Node& node,
                     size_t row, const Call& call, size_t output, Explanation& explanation)
    : op(op),
      declaration(declaration),
      node(node),
      call(call),
      which_output(output),
      output(call.output(output)),
      index(explanation.element.index),
      row_(row),
      explanation_(explanation) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Operand& operand = *operand_at(declaration.inputs, i, op.inputs.size());
    ExplainedOperand entry{std::string(operand.name), op.inputs[i], input(i).type()};
    const int64_t size = input(i).size();
    const bool is_listed =
        size == 1 || (operand.kind == Operand::Constant && size <= most_listed_parameters);
    for (int64_t at = 0; is_listed && at < size; ++at)
      entry.values.push_back(element_of(input(i), index_of(input(i).shape(), at)));
    explanation.operands.push_back(std::move(entry));
  }
}

Shape Worksheet::setting(std::string_view name) const {
  return setting_of(
      declaration, op.attributes, [&](size_t i) -> const Tensor& { return input(i); }, name);
}

DType Worksheet::type_of(std::string_view variable) const {
  const auto& names = declaration.type_variables;
  const size_t position = std::ranges::find(names, variable) - names.begin();
  return position < names.size() ? declaration.rows[row_].types[position] : output.dtype();
}

bool Worksheet::has(const std::string& name, const AttributeValue& value) const {
  const auto entry = op.attributes.find(name);
  return entry != op.attributes.end() && entry->second == value;
}

Number Worksheet::take(size_t i, const Shape& at) {
  explanation_.operands[i].index = at;
  explanation_.operands[i].values = {element_of(input(i), at)};
  return explanation_.operands[i].values[0];
}

Shape Worksheet::broadcast_index(size_t i) const {
  Shape at = input(i).shape();
  for (size_t back = 1; back <= at.size(); ++back) {
    int64_t& position = at[at.size() - back];
    position = position == 1 ? 0 : index[index.size() - back];
  }
  return at;
}

Number Worksheet::step(std::string name, std::string expression, Number value) {
  explanation_.steps.push_back({std::move(name), std::move(expression), value});
  return value;
}

void Worksheet::add_term(FunctionRef<std::string()> expression, Number value, Number total) {
  if (++terms_ > most_terms) {
    ++explanation_.terms_left_out;
  } else {
    explanation_.steps.push_back({fmt::format("term {}", terms_), expression(), value, total});
  }
}

void Worksheet::round(double value) {
  step("result", fmt::format("{} rounded to {}", to_string(value), name_of(output.dtype())),
       rounded(output.dtype(), value));
}

void Worksheet::clip(int64_t value, int64_t low, int64_t high) {
  step("result", fmt::format("{} clipped to [{}, {}]", value, low, high),
       std::clamp(value, low, high));
}

void Worksheet::keep_low_bits(int64_t value) {
  const int bits = info(output.dtype()).bits;
  step("result", fmt::format("the low {} bits of {}, as {}", bits, value, name_of(output.dtype())),
       value << (64 - bits) >> (64 - bits));
}

void Worksheet::saturate(int64_t value) {
  const Interval range = Interval::of(output.dtype());
  clip(value, static_cast<int64_t>(range.low), static_cast<int64_t>(range.high));
}

}  // namespace assay
