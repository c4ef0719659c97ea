#include "ops/instantiate.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "ops/general_rules.h"

namespace assay {
namespace {

struct Argument {
  const Operand& operand;
  Tensor& tensor;
};

void check_count(Site& site, const std::vector<Operand>& operands, size_t count,
                 std::string_view side) {
  const bool has_list = !operands.empty() && operands.back().kind == Operand::List;
  const size_t fixed = operands.size() - (has_list ? 1 : 0);
  if (site.error_if(has_list ? count < fixed : count != fixed, rule::operand_count,
                    "it has {} {}, but takes {}{}", count, side, has_list ? "at least " : "",
                    fixed)) {
    return;
  }
  if (has_list) {
    site.level_check(static_cast<int64_t>(count - fixed), &Level::max_tensor_list_size,
                     rule::max_list, fmt::format("the length of {}", operands.back().name));
  }
}

// An acc_type attribute chooses among rows that the operands alone cannot tell apart.
std::optional<DType> accumulator_type(const Declaration& declaration,
                                      const AttributeMap& attributes) {
  const auto entry = attributes.find("acc_type");
  if (entry == attributes.end() || std::ranges::count(declaration.type_variables, "acc_t") == 0) {
    return std::nullopt;
  }
  const auto* name = std::get_if<std::string>(&entry->second);
  return name != nullptr ? dtype_named(*name).value_or(DType::Unknown) : DType::Unknown;
}

std::optional<size_t> match_row(const Declaration& declaration,
                                const std::vector<Argument>& arguments,
                                std::optional<DType> accumulator, const Version& version,
                                Site& site) {
  const auto& variables = declaration.type_variables;
  const auto allows = [&](const TypeRow& row, std::string_view type, DType actual) {
    const auto variable = std::ranges::find(variables, type);
    if (variable != variables.end()) return row.types[variable - variables.begin()] == actual;
    return type == "any" ? actual != DType::Shape : type == name_of(actual);
  };
  const auto row = std::ranges::find_if(declaration.rows, [&](const TypeRow& candidate) {
    return (!accumulator || allows(candidate, "acc_t", *accumulator)) &&
           std::ranges::all_of(arguments, [&](const Argument& argument) {
             return allows(candidate, argument.operand.type, argument.tensor.dtype());
           });
  });
  const bool found = row != declaration.rows.end();
  if (found && row->needs.since_minor() <= version.minor) return row - declaration.rows.begin();

  std::vector<std::string> types;
  types.reserve(arguments.size() + 1);
  for (const Argument& argument : arguments) {
    types.push_back(fmt::format("{} {}", argument.operand.name, name_of(argument.tensor.dtype())));
  }
  if (accumulator) types.push_back(fmt::format("acc_type {}", name_of(*accumulator)));
  // The draft adds rows to most operators, so there a missing one may well be legal.
  site.violate(version.minor > 0 ? rule::draft : rule::types,
               fmt::format("{}: {}", fmt::join(types, ", "),
                           found ? "only TOSA 1.1 has this row" : "TOSA 1.0 has no such row"));
  return std::nullopt;
}

// The names in "[N,H,C]"; none for a whole shape.
std::vector<std::string_view> dimension_names(std::string_view shape) {
  std::vector<std::string_view> names;
  if (!shape.starts_with('[')) return names;
  for (size_t start = 1; start < shape.size();) {
    const size_t end = shape.find_first_of(",]", start);
    names.push_back(shape.substr(start, end - start));
    start = end + 1;
  }
  return names;
}

// The values that the names in the table of arguments stand for.
class ShapeNames {
 public:
  explicit ShapeNames(Site& site) : site_(site) {}

  void check_rank(const Argument& argument) {
    const Operand& operand = argument.operand;
    if (argument.tensor.type().unranked) return;
    const int64_t rank = argument.tensor.rank();
    const int64_t exact = std::ssize(dimension_names(operand.shape));
    site_.error_if(exact > 0 ? rank != exact
                   : rank<operand.min_rank, rule::operand_rank,
                          "{} has rank {}, but takes rank {}{}", operand.name, rank, exact> 0
                       ? exact
                       : operand.min_rank,
                   exact > 0 ? "" : " or more");
  }

  // Binds the argument's names, or holds it to their earlier values.
  void match(const Argument& argument) {
    const Operand& operand = argument.operand;
    if (operand.kind == Operand::List || operand.kind == Operand::Variable) return;
    const std::vector<std::string_view> names = dimension_names(operand.shape);
    const TensorType& type = argument.tensor.type();
    Shape expected = type.shape;
    if (names.empty()) {
      expected = value_of(operand.shape, expected);
    } else {
      expected.resize(names.size(), dynamic);
      for (size_t i = 0; i < names.size(); ++i) {
        const bool is_number = names[i].find_first_not_of("0123456789") == std::string_view::npos;
        expected[i] =
            is_number ? std::stoll(std::string(names[i])) : value_of(names[i], {expected[i]})[0];
      }
    }
    if (!type.admits(expected)) {
      site_.violate(rule::operand_shape,
                    fmt::format("{} is {}, but its shape {} should be {}", operand.name,
                                to_string(type), operand.shape, to_string(expected)));
    } else if (!type.is_static()) {
      argument.tensor = argument.tensor.reshaped(expected);
    }
  }

 private:
  const Shape& value_of(std::string_view name, const Shape& if_new) {
    return values_.try_emplace(name, if_new).first->second;
  }

  Site& site_;
  std::map<std::string_view, Shape> values_;
};

}  // namespace

Instance instantiate(const Declaration& declaration, const AttributeMap& attributes,
                     const Version& version, Site& site) {
  check_count(site, declaration.inputs, site.inputs.size(), "inputs");
  check_count(site, declaration.outputs, site.outputs.size(), "outputs");
  if (site.is_illegal()) return {};

  std::vector<Argument> arguments;
  for (size_t i = 0; i < site.inputs.size(); ++i) {
    arguments.push_back({*operand_at(declaration.inputs, i), *site.inputs[i]});
  }
  for (size_t i = 0; i < site.outputs.size(); ++i) {
    arguments.push_back({*operand_at(declaration.outputs, i), *site.outputs[i]});
  }
  const auto inputs = std::span{arguments}.first(site.inputs.size());
  const auto outputs = std::span{arguments}.last(site.outputs.size());

  ShapeNames names(site);
  for (const Argument& argument : arguments) names.check_rank(argument);
  const auto row =
      match_row(declaration, arguments, accumulator_type(declaration, attributes), version, site);
  if (!row || site.is_illegal()) return {};
  site.need(declaration.rows[*row].needs);

  std::unique_ptr<Node> node = declaration.make_node(*row);
  AttributeBinder binder(attributes, site);
  node->bind(binder);
  for (const Argument& input : inputs) names.match(input);
  if (site.is_illegal()) return {};

  node->check(site);
  if (site.is_illegal()) return {};
  for (const Argument& output : outputs) names.match(output);
  return {std::move(node), *row};
}

}  // namespace assay
