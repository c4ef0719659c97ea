// Turns the operations of the entry function into a graph.
#include <deque>

#include "io/attribute_fields.h"
#include "io/mlir/attributes.h"
#include "io/mlir/dialect.h"
#include "io/mlir/locations.h"
#include "io/mlir/module.h"
#include "io/mlir/scope.h"
#include "io/mlir_file.h"

namespace assay::mlir {
namespace {

class GraphReader {
 public:
  explicit GraphReader(const Document& document)
      : document_(document),
        source_(document.source),
        constants_(document),
        locations_(document),
        module_(read_module(document, constants_)) {}

  Graph read() && {
    const Operation& function = *module_.function;
    const Region& body = function.regions.front();
    const Operation& terminator = body.operations.back();
    for (size_t i = 0; i < module_.outputs.size(); ++i) {
      const ValueName& value = terminator.operands[i];
      output_names_.try_emplace({value.name, value.number}, module_.outputs[i].name);
    }

    Scope scope(source_, nullptr);
    std::vector<std::string> names = strings_of(document_, function.attributes.find("assay.block"));
    names.resize(2, "main");
    for (const Port& input : module_.inputs) names.push_back(input.name);
    open_block(scope, body, names);
    for (size_t i = 0; i < module_.inputs.size(); ++i) {
      if (!module_.inputs[i].is_constant) continue;
      scope.block.operators.push_back({.op = "CONST", .outputs = {scope[i].name}});
    }
    for (const auto& [symbol, variable] : module_.variables) {
      const TensorId id = scope.variables[symbol] = scope.declare(variable.tensor);
      if (!variable.has_operator) continue;
      scope.block.operators.push_back({.op = "VARIABLE", .outputs = {scope[id].name}});
    }
    read_body(scope, function, body);
    name_outputs(scope, terminator);

    graph_.blocks.insert(graph_.blocks.begin(), std::move(scope.block));
    graph_.version = module_.version;
    graph_.compatibility_features = module_.compatibility_features;
    graph_.file = source_.file;
    graph_.input_aliases = aliases_of(module_.inputs);
    graph_.output_aliases = aliases_of(module_.outputs);
    return std::move(graph_);
  }

 private:
  static Aliases aliases_of(const std::vector<Port>& ports) {
    Aliases aliases;
    for (size_t i = 0; i < ports.size(); ++i) {
      for (const std::string& alias : ports[i].aliases) {
        if (alias != ports[i].name) aliases.emplace(alias, i);
      }
    }
    return aliases;
  }

  // A graph has few distinct types, and some of them are long.
  const Type& type_of(std::string_view text) {
    const auto known = types_.find(text);
    if (known != types_.end()) return known->second;
    return types_.emplace(text, read_type(document_, text)).first->second;
  }

  // `names` are those of the block, its region and then any of its inputs.
  void open_block(Scope& scope, const Region& region, const std::vector<std::string>& names) {
    scope.block.name = block_names_.claim(names[0]);
    scope.block.region = scope.block.name == names[0] ? names[1] : scope.block.name;
    for (const Argument& argument : region.arguments) {
      if (argument.name.empty() || argument.type.empty()) {
        throw source_.error(argument.name.empty() ? argument.type : argument.name,
                            "an argument needs both a name and a type");
      }
      const size_t i = 2 + scope.block.inputs.size();
      const TensorId id = scope.declare(i < names.size() ? names[i] : std::string(argument.name),
                                        type_of(argument.type));
      scope.define(argument.name, id, 1);
      scope.block.inputs.push_back(scope[id].name);
    }
  }

  void read_body(Scope& scope, const Operation& owner, const Region& region) {
    const Operation& terminator = terminator_of(document_, owner, region);
    for (const Operation& op : region.operations) {
      const Kind kind = kind_of(op.name);
      if (&op == &terminator) {
        for (const TensorId id : operands_of(scope, op)) {
          scope.block.outputs.push_back(scope[id].name);
        }
      } else if (kind == Kind::Terminator) {
        throw source_.error(op.text, fmt::format("{} must be the last of its region", op.name));
      } else if (kind == Kind::Constant) {
        read_constant(scope, op);
      } else if (kind != Kind::Variable) {
        read_operator(scope, op, kind);
      }
    }
  }

  // A value that is an input, or is returned twice, already has another name.
  void name_outputs(Scope& scope, const Operation& terminator) {
    for (size_t i = 0; i < module_.outputs.size(); ++i) {
      const Port& port = module_.outputs[i];
      TensorDeclaration value = scope[scope.find(terminator.operands[i])];
      if (!port.type.empty()) check_type(value, port.type);
      if (value.name == port.name) continue;
      const std::string copy =
          scope[scope.declare(port.name, {value.type, value.is_unsigned})].name;
      scope.block.operators.push_back(
          {.op = "IDENTITY", .inputs = {value.name}, .outputs = {copy}});
      scope.block.outputs[i] = copy;
    }
  }

  void check_type(const TensorDeclaration& tensor, std::string_view stated) {
    if (type_of(stated).tensor == tensor.type) return;
    throw source_.error(stated,
                        fmt::format("this says {}, but the value was defined as {}",
                                    to_string(type_of(stated).tensor), to_string(tensor.type)));
  }

  std::vector<TensorId> operands_of(Scope& scope, const Operation& op) {
    if (!op.operand_types.empty() && op.operand_types.size() != op.operands.size()) {
      throw source_.error(op.text, fmt::format("{} has {} operands, but {} types for them", op.name,
                                               op.operands.size(), op.operand_types.size()));
    }
    std::vector<TensorId> ids;
    for (size_t i = 0; i < op.operands.size(); ++i) {
      ids.push_back(scope.find(op.operands[i]));
      if (!op.operand_types.empty()) check_type(scope[ids.back()], op.operand_types[i]);
    }
    return ids;
  }

  // Defines the results, which the caller must then declare in order, and gives their names.
  std::vector<std::string> define_results(Scope& scope, const Operation& op) {
    std::vector<std::string> names = strings_of(document_, op.attributes.find("assay.names"));
    const size_t given = names.size();
    names.resize(op.result_types.size());
    const auto mismatch = [&] {
      return source_.error(op.text, fmt::format("{} has {} result types, and names another number",
                                                op.name, names.size()));
    };
    size_t i = 0;
    for (const auto& [name, count] : op.results) {
      if (static_cast<size_t>(count) > names.size() - i) throw mismatch();
      scope.define(name, scope.block.tensors.size() + i, count);
      for (int64_t number = 0; number < count; ++number, ++i) {
        const auto output = output_names_.find({name, number});
        if (i < given) continue;
        if (depth_ == 0 && output != output_names_.end()) {
          names[i] = output->second;
        } else {
          names[i] = count == 1 ? std::string(name) : fmt::format("{}#{}", name, number);
        }
      }
    }
    if (i > 0 && i != names.size()) throw mismatch();
    for (i = std::max(i, given); i < names.size(); ++i) names[i] = "unused";
    return names;
  }

  void read_constant(Scope& scope, const Operation& op) {
    if (op.result_types.size() != 1 || !op.operands.empty()) {
      throw source_.error(op.text, fmt::format("{} has one result and no operands", op.name));
    }
    const std::string_view value =
        required(document_, op, op.name.starts_with("tosa.") ? "values" : "value").value;
    const Constant constant = constants_.read(value);
    const Type& type = type_of(op.result_types.front());
    // Some versions of MLIR give the shape of rank 0 one value.
    const bool is_empty_shape = type.tensor == TensorType{DType::Shape, {0}};
    if (!is_empty_shape && type.tensor != constant.type.tensor) {
      throw source_.error(value,
                          fmt::format("the value is {}, but the result is {}",
                                      to_string(constant.type.tensor), to_string(type.tensor)));
    }
    scope.declare_constant({.name = define_results(scope, op).front(),
                            .type = type.tensor,
                            .data = is_empty_shape ? Bytes() : constant.packed,
                            .is_unsigned = type.is_unsigned},
                           locations_.of(op));
  }

  void read_operator(Scope& scope, const Operation& op, Kind kind) {
    Operator result{.op = opcode_named(op.name), .location = locations_.of(op)};
    if (opcode_number(result.op).value_or(0) == 0) {
      throw source_.error(op.name, fmt::format("TOSA has no operator {}", excerpt(op.name)));
    }
    const std::vector<TensorId> operands = operands_of(scope, op);
    for (const TensorId id : operands) result.inputs.push_back(scope[id].name);

    if (kind == Kind::Operator) {
      const DType input = operands.empty() ? DType::Unknown : scope[operands.front()].type.dtype;
      result.attributes = read_attribute_map(document_, op, result.op, input);
    } else {
      (kind == Kind::VariableRead ? result.inputs : result.outputs)
          .push_back(use_variable(scope, op));
      // Other tools run only this encoding.
      result.stored_as_identity = op.attributes.find("assay.opcode") == nullptr;
    }
    const std::vector<TensorId> carried = read_regions(scope, op, result);

    const std::vector<std::string> names = define_results(scope, op);
    for (size_t i = 0; i < names.size(); ++i) {
      result.outputs.push_back(scope[scope.declare(names[i], type_of(op.result_types[i]))].name);
    }
    for (const TensorId id : carried)
      result.outputs.push_back(scope[scope.declare(scope[id])].name);
    scope.block.operators.push_back(std::move(result));
  }

  // Each block that uses a variable declares it.
  std::string use_variable(Scope& scope, const Operation& op) {
    const std::string_view value = required(document_, op, "name").value;
    const auto variable = module_.variables.find(document_.text_of(value));
    if (variable == module_.variables.end()) {
      throw source_.error(value, fmt::format("no tosa.variable defines {}", excerpt(value)));
    }
    const auto [entry, is_new] = scope.variables.try_emplace(variable->first);
    if (is_new) entry->second = scope.declare(variable->second.tensor);
    TensorDeclaration& tensor = scope[entry->second];
    if (tensor.name != variable->second.tensor.name) {
      tensor.variable_name = variable->second.tensor.variable_key();
    }
    return tensor.name;
  }

  // Values that any region captures become operands, and inputs of every block. A loop must also
  // carry them round, and so has them as further results: those are what this returns.
  std::vector<TensorId> read_regions(Scope& scope, const Operation& op, Operator& result) {
    const std::vector<std::string_view> attributes = region_attributes(result.op);
    if (op.regions.size() != attributes.size()) {
      throw source_.error(op.text, fmt::format("{} has {} regions, but takes {}", op.name,
                                               op.regions.size(), attributes.size()));
    }
    if (attributes.empty()) return {};

    std::deque<Scope> inner;
    std::map<TensorId, TensorId> captured;
    ++depth_;
    for (const std::string_view attribute : attributes) {
      const Region& region = op.regions[inner.size()];
      auto names = strings_of(document_, op.attributes.find(fmt::format("assay.{}", attribute)));
      if (names.size() < 2) names.assign(2, fmt::format("{}_{}", attribute, ++unnamed_blocks_));
      Scope& callee = inner.emplace_back(source_, &scope);
      open_block(callee, region, names);
      read_body(callee, op, region);
      result.attributes.emplace(attribute, callee.block.name);
      captured.insert(callee.captures().begin(), callee.captures().end());
    }
    --depth_;

    const bool is_loop = attributes.back() == "body_graph";
    std::vector<TensorId> carried;
    for (const auto& capture : captured) {
      result.inputs.push_back(scope[capture.first].name);
      for (Scope& callee : inner) {
        const TensorId id = callee.capture(capture.first);
        callee.block.inputs.push_back(callee[id].name);
      }
      if (!is_loop) continue;
      inner.back().block.outputs.push_back(inner.back().block.inputs.back());
      carried.push_back(capture.first);
    }
    for (Scope& callee : inner) graph_.blocks.push_back(std::move(callee.block));
    return carried;
  }

  const Document& document_;
  const Source& source_;
  ConstantReader constants_;
  Locations locations_;
  Module module_;
  Graph graph_;
  Names block_names_;
  std::unordered_map<std::string_view, Type> types_;
  std::map<std::pair<std::string_view, int64_t>, std::string> output_names_;  // by value
  size_t depth_ = 0;
  size_t unnamed_blocks_ = 0;
};

}  // namespace
}  // namespace assay::mlir

namespace assay {

Graph parse_mlir(const Bytes& contents, const std::string& file) {
  const mlir::Document document =
      mlir::parse_document({without_byte_order_mark(contents.text()), file});
  return mlir::GraphReader(document).read();
}

}  // namespace assay
