#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "io/attribute_fields.h"
#include "io/mlir/attributes.h"
#include "io/mlir/constants.h"
#include "io/mlir/dialect.h"
#include "io/mlir/order.h"
#include "io/mlir_file.h"

namespace assay::mlir {
namespace {

using Strings = std::vector<std::string>;

std::string joined(const Strings& parts) { return fmt::format("{}", fmt::join(parts, ", ")); }

// Nothing, if there are no parts.
std::string enclosed(std::string_view open, const Strings& parts, std::string_view close) {
  return parts.empty() ? "" : fmt::format("{}{}{}", open, joined(parts), close);
}

std::string string_list(std::string_view attribute, Strings strings) {
  for (std::string& text : strings) text = quote(text);
  return fmt::format("assay.{} = [{}]", attribute, joined(strings));
}

Type declared_type(const TensorDeclaration& tensor) { return {tensor.type, tensor.is_unsigned}; }

// The tensors of a block that is being written.
class Values {
 public:
  explicit Values(const Block& block) {
    for (const TensorDeclaration& tensor : block.tensors) {
      if (!declared_.emplace(tensor.name, &tensor).second) {
        throw unusable("", "\"{}\" is declared twice", tensor.name);
      }
    }
  }

  const TensorDeclaration* find(const std::string& name) const {
    const auto entry = declared_.find(name);
    return entry != declared_.end() ? entry->second : nullptr;
  }

  const TensorDeclaration& operator[](const std::string& name) const {
    if (const TensorDeclaration* tensor = find(name)) return *tensor;
    throw unusable("", "there is no tensor \"{}\"", name);
  }

  bool is_defined(const std::string& name) const { return numbers_.contains(name); }

  std::string define(const std::string& name, size_t number) {
    if (!numbers_.emplace(name, number).second) throw unusable("", "\"{}\" is written twice", name);
    return fmt::format("%{}", number);
  }

  std::string uses(const Strings& names) const {
    Strings values;
    for (const std::string& name : names) {
      if (!is_defined(name)) throw unusable("", "nothing writes \"{}\" before its use", name);
      values.push_back(fmt::format("%{}", numbers_.at(name)));
    }
    return joined(values);
  }

  std::string types(const Strings& names) const {
    Strings all;
    for (const std::string& name : names) all.push_back(write_type(declared_type((*this)[name])));
    return joined(all);
  }

 private:
  std::unordered_map<std::string_view, const TensorDeclaration*> declared_;
  std::unordered_map<std::string, size_t> numbers_;
};

class TextWriter {
 public:
  explicit TextWriter(const Graph& graph) : graph_(graph) {
    for (const Block& block : graph.blocks) {
      if (!blocks_.emplace(block.name, &block).second) {
        throw unusable("", "two blocks are called \"{}\"", block.name);
      }
      std::unordered_set<std::string_view> keys;
      for (const TensorDeclaration& tensor : block.tensors) {
        if (!tensor.variable) continue;
        const TensorDeclaration*& first = variables_[tensor.variable_key()];
        if (!keys.insert(tensor.variable_key()).second ||
            (first != nullptr && first->type != tensor.type)) {
          throw unusable("", "variable \"{}\" is declared twice", tensor.variable_key());
        }
        if (first == nullptr || (first->data.empty() && !tensor.data.empty())) first = &tensor;
        variable_keys_.emplace(tensor.name, tensor.variable_key());
      }
      for (const Operator& op : block.operators) has_variable_operators_ |= op.op == "VARIABLE";
    }
  }

  Bytes write() && {
    Strings attributes{"assay.version = " + quote(to_string(graph_.version))};
    if (graph_.compatibility_features != 0) {
      attributes.push_back(fmt::format("assay.features = {}", graph_.compatibility_features));
    }
    text_ = fmt::format("module attributes {{{}}} {{\n", joined(attributes));
    for (const auto& [key, tensor] : variables_) write_variable(key, *tensor);
    write_function(graph_.entry());
    text_ += "}\n";
    return Bytes(std::move(text_));
  }

 private:
  void write_variable(std::string_view key, const TensorDeclaration& tensor) {
    text_ += fmt::format("  tosa.variable @{} {{{}{}}} ", quote(key),
                         string_list("names", {tensor.name, tensor.variable_name}),
                         has_variable_operators_ ? ", assay.opcode" : "");
    text_ += tensor.data.empty() ? ": " + write_type(declared_type(tensor)) : "= ";
    if (!tensor.data.empty()) write_constant({declared_type(tensor), tensor.data}, text_);
    text_ += '\n';
  }

  static std::vector<Strings> port_attributes(const Strings& names, const Aliases& aliases) {
    std::vector<Strings> others(names.size());
    for (const auto& [alias, position] : aliases) {
      if (position < names.size()) others[position].push_back(alias);
    }
    std::vector<Strings> ports;
    for (size_t i = 0; i < names.size(); ++i) {
      ports.push_back({"tosa.tensor_name = " + quote(names[i])});
      if (!others[i].empty()) ports.back().push_back(string_list("aliases", others[i]));
    }
    return ports;
  }

  void write_function(const Block& block) {
    Values values(block);
    std::unordered_set<std::string_view> constants;
    for (const Operator& op : block.operators) {
      if (op.op == "CONST") constants.insert(op.outputs.begin(), op.outputs.end());
    }
    Strings arguments = define_arguments(block, values);
    std::vector<Strings> ports = port_attributes(block.inputs, graph_.input_aliases);
    for (size_t i = 0; i < ports.size(); ++i) {
      if (constants.contains(block.inputs[i])) ports[i].emplace_back("assay.constant");
      arguments[i] += enclosed(" {", ports[i], "}");
    }
    Strings results;
    for (const Strings& port : port_attributes(block.outputs, graph_.output_aliases)) {
      results.push_back(values.types({block.outputs[results.size()]}) + enclosed(" {", port, "}"));
    }
    text_ += fmt::format("  func.func @main({}) -> ({}) attributes {{{}}} {{\n", joined(arguments),
                         joined(results), string_list("block", {block.name, block.region}));
    write_body(block, values, "return");
    text_ += "  }\n";
  }

  Strings define_arguments(const Block& block, Values& values) {
    Strings arguments;
    for (const std::string& input : block.inputs) {
      arguments.push_back(values.define(input, next_value_++) + ": " + values.types({input}));
    }
    return arguments;
  }

  std::string indent() const { return std::string(2 * depth_, ' '); }

  void write_body(const Block& block, Values& values, std::string_view terminator) {
    ++depth_;
    for (const Operator* op : in_order_of_use(block, !variables_.empty())) {
      if (op->op != "VARIABLE") write_operator(*op, values);
    }
    text_ += indent() + std::string(terminator);
    if (!block.outputs.empty()) {
      text_ += " " + values.uses(block.outputs);
      text_ += " : " + values.types(block.outputs);
    }
    text_ += '\n';
    --depth_;
  }

  // Takes the variable out of the operands, and gives the property that names it.
  std::string take_variable(Strings& operands, const Values& values) const {
    if (operands.size() == 1) {
      const std::string name = std::exchange(operands, {}).front();
      const TensorDeclaration* own = values.find(name);
      if (own != nullptr && own->variable) return "name = " + quote(own->variable_key());
      if (own == nullptr && variable_keys_.contains(name)) {
        return "name = " + quote(variable_keys_.at(name));
      }
      if (own == nullptr && variables_.contains(name)) return "name = " + quote(name);
    }
    throw unusable("", "an operator names a variable that is not declared");
  }

  void write_operator(const Operator& op, Values& values) {
    if (opcode_number(op.op).value_or(0) == 0) throw unusable("", "an operator is unknown");
    const std::string name = operation_named(op.op);
    const Kind kind = kind_of(name);
    const bool is_constant = kind == Kind::Constant && op.outputs.size() == 1;
    if (is_constant && values.is_defined(op.outputs[0]) && values[op.outputs[0]].data.empty()) {
      return;  // It is fed as an input.
    }
    Strings inputs = op.inputs;
    Strings outputs = op.outputs;
    WrittenAttributes attributes;
    if (kind == Kind::VariableRead || kind == Kind::VariableWrite) {
      attributes.properties = {
          take_variable(kind == Kind::VariableRead ? inputs : outputs, values)};
      if (!op.stored_as_identity) attributes.discardable = {"assay.opcode"};
    } else {
      attributes =
          write_attribute_map(op, inputs.empty() ? Type{} : declared_type(values[inputs.front()]));
    }
    if (!outputs.empty()) attributes.discardable.push_back(string_list("names", outputs));

    const std::string operands = values.uses(inputs);
    Strings results;
    for (const std::string& output : outputs) {
      results.push_back(values.define(output, next_value_++));
    }
    text_ += fmt::format("{}{}\"{}\"({}){}", indent(), enclosed("", results, " = "), name, operands,
                         enclosed(" <{", attributes.properties, "}>"));
    if (is_constant) {
      text_ += " <{values = ";
      write_constant({declared_type(values[outputs[0]]), values[outputs[0]].data}, text_);
      text_ += "}>";
    }
    write_regions(op, attributes.discardable);
    text_ += enclosed(" {", attributes.discardable, "}") + " : (" + values.types(inputs);
    text_ +=
        fmt::format(fmt::runtime(outputs.size() == 1 ? ") -> {} loc({})\n" : ") -> ({}) loc({})\n"),
                    values.types(outputs), op.location.empty() ? "unknown" : quote(op.location));
  }

  void write_regions(const Operator& op, Strings& discardable) {
    const std::vector<std::string_view> attributes = region_attributes(op.op);
    for (const std::string_view attribute : attributes) {
      const Block& block = block_run_by(op, attribute);
      Strings names{block.name, block.region};
      names.insert(names.end(), block.inputs.begin(), block.inputs.end());
      discardable.push_back(string_list(attribute, names));

      Values values(block);
      text_ += fmt::format("{}{{\n{}^bb0({}):\n", attribute == attributes.front() ? " (" : ", ",
                           indent(), joined(define_arguments(block, values)));
      write_body(block, values, "tosa.yield");
      text_ += indent() + (attribute == attributes.back() ? "})" : "}");
    }
  }

  // A region is written wherever its block is run, so blocks that share blocks multiply.
  const Block& block_run_by(const Operator& op, std::string_view attribute) {
    constexpr size_t most_copies = 1024;
    const auto entry = op.attributes.find(attribute);
    const auto* name =
        entry != op.attributes.end() ? std::get_if<std::string>(&entry->second) : nullptr;
    if (name == nullptr || !blocks_.contains(*name)) {
      throw unusable("", "the {} of {} is not a block", attribute, op.op);
    }
    if (depth_ >= deepest_nesting || ++copies_[*name] > most_copies) {
      throw unusable("", "block \"{}\" is nested over {} deep, or is run from over {} places",
                     *name, deepest_nesting, most_copies);
    }
    return *blocks_.at(*name);
  }

  const Graph& graph_;
  std::map<std::string_view, const Block*> blocks_;
  std::map<std::string_view, size_t> copies_;
  std::map<std::string_view, const TensorDeclaration*> variables_;  // by key
  std::map<std::string_view, std::string_view> variable_keys_;      // by tensor name
  bool has_variable_operators_ = false;
  std::string text_;
  size_t next_value_ = 0;
  size_t depth_ = 1;
};

}  // namespace
}  // namespace assay::mlir

namespace assay {

Bytes serialise_mlir(const Graph& graph) {
  try {
    return mlir::TextWriter(graph).write();
  } catch (const Error& error) {
    throw file_error(error.diagnostic().status, graph.file,
                     "it cannot be written as MLIR: " + error.diagnostic().message);
  }
}

}  // namespace assay
