#include "ops/instantiate.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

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
  const size_t fewest = fixed - std::ranges::count(operands, Operand::Optional, &Operand::kind);
  if (site.error_if(count < fewest || (!has_list && count > fixed), rule::operand_count,
                    "it has {} {}, but takes {}{}{}", count, side, has_list ? "at least " : "",
                    fewest, fewest < fixed ? " or one more" : "")) {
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
  // What the operands make of each type variable.
  const auto& variables = declaration.type_variables;
  std::vector<std::optional<DType>> given(variables.size());
  bool consistent = true;
  const auto give = [&](std::string_view type, DType actual) {
    const size_t i = std::ranges::find(variables, type) - variables.begin();
    if (i < given.size()) {
      consistent &= std::exchange(given[i], actual).value_or(actual) == actual;
    } else {
      consistent &= type == "any" ? actual != DType::Shape : type == name_of(actual);
    }
  };
  if (accumulator) give("acc_t", *accumulator);
  for (const Argument& argument : arguments) give(argument.operand.type, argument.tensor.dtype());
  for (const auto* side : {&declaration.inputs, &declaration.outputs}) {
    for (const Operand& operand : *side) {
      const auto is_it = [&](const Argument& argument) { return &argument.operand == &operand; };
      if (operand.kind == Operand::Optional && std::ranges::none_of(arguments, is_it)) {
        give(operand.type, DType::Unknown);
      }
    }
  }
  const auto row = std::ranges::find_if(declaration.rows, [&](const TypeRow& candidate) {
    return consistent && std::ranges::equal(given, candidate.types, [](auto actual, DType allowed) {
             return actual.value_or(allowed) == allowed;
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
  site.violate(rule::types,
               fmt::format("{}: {}", fmt::join(types, ", "),
                           found ? "only TOSA 1.1 has this row, and the graph is TOSA 1.0"
                                 : "TOSA has no such row"));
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

bool is_unknown_shape(const Tensor* tensor) {
  return tensor->dtype() == DType::Shape && !tensor->has_data();
}

// The checks of later operators want the values of shapes, so those are computed here if they can
// be.
void compute_shape(const Node& node, std::span<const Argument> inputs, Site& site) {
  const auto is_known = [](const Argument& input) {
    return input.tensor.has_data() ||
           input.operand.kind == Operand::Plain;  // DIM needs only a type.
  };
  if (inputs.empty() || !site.violations.empty() || !std::ranges::all_of(inputs, is_known)) return;
  *site.outputs.front() = Tensor::uninitialised(site.output().type());
  Context context({.threads = 1, .max_memory = 0});
  node.evaluate({context, site.inputs, site.outputs, {}});
}

}  // namespace

Instance instantiate(const Declaration& declaration, const AttributeMap& attributes,
                     const Version& version, Site& site) {
  if (site.error_if(declaration.since_minor() > version.minor, rule::opcode,
                    "only TOSA 1.1 has {}, and the graph is TOSA 1.0", declaration.name)) {
    return {};
  }
  site.draft = version.minor > 0;
  check_count(site, declaration.inputs, site.inputs.size(), "inputs");
  check_count(site, declaration.outputs, site.outputs.size(), "outputs");
  if (site.is_illegal()) return {};

  std::vector<Argument> arguments;
  for (size_t i = 0; i < site.inputs.size(); ++i) {
    arguments.push_back({*operand_at(declaration.inputs, i, site.inputs.size()), *site.inputs[i]});
  }
  for (size_t i = 0; i < site.outputs.size(); ++i) {
    arguments.push_back(
        {*operand_at(declaration.outputs, i, site.outputs.size()), *site.outputs[i]});
  }
  const auto inputs = std::span{arguments}.first(site.inputs.size());
  const auto outputs = std::span{arguments}.last(site.outputs.size());

  ShapeNames names(site);
  for (const Argument& argument : arguments) names.check_rank(argument);
  const auto row =
      match_row(declaration, arguments, accumulator_type(declaration, attributes), version, site);
  if (!row || site.is_illegal()) return {};
  const TypeRow& types = declaration.rows[*row];
  site.need(site.draft ? types.draft_needs.value_or(types.needs) : types.needs);

  std::unique_ptr<Node> node = declaration.make_node(*row);
  AttributeBinder binder(attributes, site);
  node->bind(binder);
  for (const Argument& input : inputs) names.match(input);
  if (site.is_illegal()) return {};

  // A shape that depends on an input leaves the operator's own checks until it runs.
  if (std::ranges::none_of(site.inputs, is_unknown_shape)) node->check(site);
  if (site.is_illegal()) return {};
  for (const Argument& output : outputs) names.match(output);
  if (std::ranges::any_of(site.outputs, is_unknown_shape)) compute_shape(*node, inputs, site);
  return {std::move(node), *row};
}

}  // namespace assay
