#include "builder/operator_call.h"

#include <algorithm>

#include "builder/attribute_arguments.h"
#include "builder/composites/steps.h"
#include "builder/literals.h"
#include "builder/values.h"
#include "builder/working_graph.h"
#include "core/text.h"
#include "ops/general_rules.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

bool has_open_results(const Declaration& op) {
  return !op.outputs.empty() && op.outputs.back().kind == Operand::List;
}

class OperatorCall {
 public:
  OperatorCall(Builder& builder, const Declaration& op, Arguments positional, NamedArguments named)
      : builder_(builder), work_(WorkingGraph::of(builder)), op_(op), names_(parameters_of(op)) {
    if (!op.inputs.empty() && op.inputs.back().kind == Operand::List) {
      positional = with_list_at(op.inputs.size() - 1, std::move(positional));
    }
    skip_absent_operand(positional);
    name_result_type(positional, named);
    arguments_ = match_arguments(names_, positional, named);

    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const Operand& operand = op.inputs[i];
      if (operand.kind == Operand::Optional && arguments_[i].is_empty()) continue;
      if (operand.kind != Operand::List) {
        given_.push_back({&operand, arguments_[i]});
      } else if (!arguments_[i].is_empty()) {
        for (const Argument& item : items_from(arguments_[i], operand.name)) {
          given_.push_back({&operand, item});
        }
      }
    }
  }

  // Attributes may rule out a result's type, as RESIZE's mode does, so each is tried in turn.
  Symbols add() {
    std::optional<Error> first_failure;
    for (const TypeChoice& types :
         choose_types(op_, work_.version, given_, argument("acc_type"), argument("dtype"))) {
      try {
        return add(types);
      } catch (const Error& error) {
        if (!first_failure) first_failure = error;
      }
    }
    throw Error(*first_failure);
  }

 private:
  // An argument in an optional operand's place is that operand only if it has a type for it.
  void skip_absent_operand(Arguments& positional) const {
    const auto optional = std::ranges::find(op_.inputs, Operand::Optional, &Operand::kind);
    const int64_t position = optional - op_.inputs.begin();
    if (optional == op_.inputs.end() || position >= std::ssize(positional)) return;
    const Argument& given = positional[position];
    const auto has_its_type = [&](const TypeRow& row) {
      return TypeChoice{&op_, row.types}[optional->type] == fixed_type(given);
    };
    if (!given.is_empty() && std::ranges::none_of(op_.rows, has_its_type)) {
      positional.emplace(positional.begin() + position);
    }
  }

  // A type's name after the operands is the result's, as in CAST(x, "int8"). So is any string that
  // the attribute there could not take, which then gets a fitting message.
  void name_result_type(Arguments& positional, NamedArguments& named) const {
    const size_t after = op_.inputs.size();
    const auto* name = positional.size() > after ? positional[after].as<std::string>() : nullptr;
    if (name == nullptr || names_.back() != "dtype" || names_[after] == "acc_type") return;
    const bool is_type = dtype_named(*name) || names_[after] == "dtype" ||
                         op_.attributes().front().type.starts_with("bool");
    if (is_type && named.emplace("dtype", *name).second) {
      positional.erase(positional.begin() + static_cast<int64_t>(after));
    }
  }

  Argument argument(std::string_view name) const {
    const auto position = std::ranges::find(names_, name);
    return position != names_.end() ? arguments_[position - names_.begin()] : Argument();
  }

  bool is_set(std::string_view flag) const {
    return !argument(flag).is_empty() && integer_from(argument(flag), flag) != 0;
  }

  Symbols add(const TypeChoice& types) {
    Symbols operands;
    for (const auto& [operand, given] : given_) {
      operands.push_back(make_operand(*operand, given, types, operands));
    }
    if (std::ranges::count(op_.rules, rule::broadcast_rank.id, &Rule::id) > 0) {
      equalise_ranks(operands);
    }

    const std::vector<AttributeDescription> attributes = op_.attributes();
    WorkingGraph::Step step{
        {.op = std::string(op_.name),
         .attributes = attributes_from(attributes, std::span(arguments_).subspan(op_.inputs.size()),
                                       types, operands)},
        work_.locals(operands)};
    for (const TensorType& type : result_types(types)) step.outputs.push_back(work_.declare(type));
    step.is_kept = has_open_results(op_) || step.outputs.empty();
    return work_.symbols(work_.add(std::move(step)));
  }

  Symbol make_operand(const Operand& operand, Argument given, const TypeChoice& types,
                      const Symbols& earlier) {
    const std::string_view name = operand.name;
    const auto* symbol = given.as<Symbol>();
    if (types[operand.type] == DType::Shape) {
      if (symbol != nullptr && symbol->dtype() == DType::Shape) return *symbol;
      return work_.symbol(work_.constant(shape_value(list_from(given, name, operand.shape))));
    }

    const bool is_vector = operand.shape.starts_with('[') && operand.shape.find(',') == name.npos;
    if (symbol != nullptr) {
      return is_vector && symbol->rank() == 0 ? builder_.reshape(*symbol, 1) : *symbol;
    }
    if (given.is_empty()) {
      if (!name.ends_with("_zp") && name != "shift" && name != "bias" && name != "pad_const") {
        throw Error(rule::operand_count, fmt::format("{} is missing", name));
      }
      given = 0;
    }
    // One number serves a whole vector, which an earlier operand may have given its length.
    if (is_vector && !is_list(given)) {
      int64_t length = 1;
      for (size_t i = 0; i < earlier.size(); ++i) {
        const bool is_alike = given_[i].operand->shape == operand.shape;
        if (is_alike && operand.shape != "[1]") length = earlier[i].size();
      }
      given = Arguments(length, given);
    }
    const bool is_unsigned =
        name.ends_with("_zp") && is_set(fmt::format("{}unsigned", name.substr(0, name.size() - 2)));
    const Tensor value =
        tensor_from(given, literal_type(operand, given, types, earlier), name, is_unsigned);
    return work_.symbol(work_.constant(value));
  }

  DType literal_type(const Operand& operand, const Argument& given, const TypeChoice& types,
                     const Symbols& earlier) const {
    if (const auto fixed = fixed_type(given)) return *fixed;
    if (operand.name == "multiplier") {
      const bool is_wide = argument("scale32").is_empty() ? earlier.front().dtype() != DType::Int48
                                                          : is_set("scale32");
      return is_wide ? DType::Int32 : DType::Int16;
    }
    return types[operand.type].value_or(natural_type(given));
  }

  void equalise_ranks(Symbols& operands) {
    int64_t rank = 0;
    for (const bool is_measured : {false, true}) {
      for (size_t i = 0; i < operands.size(); ++i) {
        if (given_[i].operand->kind != Operand::Plain) continue;
        rank = std::max(rank, operands[i].rank());
        if (is_measured) operands[i] = with_rank(operands[i], rank);
      }
    }
  }

  std::vector<TensorType> result_types(const TypeChoice& types) const {
    std::vector<TensorType> results;
    if (!has_open_results(op_)) {
      for (const Operand& output : op_.outputs) {
        if (output.kind == Operand::Optional && types[output.type] == DType::Unknown) continue;
        results.push_back({.dtype = *types[output.type], .unranked = true});
      }
      // If no row gives the stated type, the check must see it and say so.
      if (!argument("dtype").is_empty()) results[0].dtype = dtype_from(argument("dtype"), "dtype");
      return results;
    }
    for (const Argument& result : items_from(argument("outputs"), "outputs")) {
      const Arguments parts = items_from(result, "each of the outputs");
      if (parts.size() != 2) throw mistake("each of the outputs is a dtype and a shape");
      results.push_back({dtype_from(parts[0], "dtype"), integers_from(parts[1], "shape")});
    }
    return results;
  }

  Builder& builder_;
  WorkingGraph& work_;
  const Declaration& op_;
  std::vector<std::string_view> names_;
  Arguments arguments_;  // one for each name
  std::vector<GivenOperand> given_;
};

}  // namespace

std::vector<std::string_view> parameters_of(const Declaration& op) {
  std::vector<std::string_view> names;
  if (op.role == Role::Constant) names.emplace_back("values");
  for (const Operand& operand : op.inputs) names.push_back(operand.name);
  for (const AttributeDescription& attribute : op.attributes()) names.push_back(attribute.name);
  if (!op.outputs.empty()) names.emplace_back(has_open_results(op) ? "outputs" : "dtype");
  return names;
}

Symbols call_operator(Builder& builder, const Declaration& op, const Arguments& positional,
                      const NamedArguments& named) {
  if (op.role == Role::ControlFlow || op.role == Role::Variable) {
    throw mistake("the builder has a call of its own for this: {}", lower_case(op.name));
  }
  if (op.role != Role::Constant) return OperatorCall(builder, op, positional, named).add();

  const Arguments given = match_arguments(parameters_of(op), positional, named);
  if (op.outputs.front().type != "shape") return {builder.constant(given[0], given[1])};
  return {builder.constant(shape_value(integers_from(given[0], "values")))};
}

}  // namespace assay
