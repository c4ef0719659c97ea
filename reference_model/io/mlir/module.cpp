#include "io/mlir/module.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <sstream>
#include <utility>

#include "io/mlir/dialect.h"

namespace assay::mlir {
namespace {

class ModuleReader {
 public:
  ModuleReader(const Document& document, ConstantReader& constants)
      : document_(document), constants_(constants) {}

  Module read() && {
    visit(document_.operations, false);
    const Operation& function = choose_function();
    const Region& body = function.regions.front();
    module_.function = &function;

    std::vector<Argument> returns = function.returns;
    const Operation& terminator = terminator_of(document_, function, body);
    if (function.attributes.find("function_type") != nullptr) {
      returns.resize(terminator.operands.size());
    } else if (returns.size() != terminator.operands.size()) {
      throw document_.source.error(terminator.text,
                                   fmt::format("this returns {} values, but the function has {}",
                                               terminator.operands.size(), returns.size()));
    }
    module_.inputs = ports(body.arguments, "TosaInput", "arg_attrs", "inputs");
    module_.outputs = ports(returns, "TosaOutput", "res_attrs", "outputs");
    return std::move(module_);
  }

 private:
  std::string text_or_empty(const Attributes& attributes, std::string_view name) const {
    const Attribute* attribute = attributes.find(name);
    return attribute != nullptr ? document_.text_of(attribute->value) : "";
  }

  void visit(const std::vector<Operation>& operations, bool in_function) {
    for (const Operation& op : operations) {
      const Kind kind = kind_of(op.name);
      if (kind == Kind::Variable) {
        add_variable(op);
      } else if (in_function == (kind == Kind::Module || kind == Kind::Function)) {
        throw document_.source.error(op.text, fmt::format("{} cannot be {} a function", op.name,
                                                          in_function ? "inside" : "outside"));
      } else if (kind == Kind::Module) {
        read_version(op.attributes);
      } else if (kind == Kind::Function && !op.regions.empty() &&
                 !op.regions.front().operations.empty()) {
        functions_.push_back(&op);
      }
      for (const Region& region : op.regions) visit(region.operations, kind != Kind::Module);
    }
  }

  void read_version(const Attributes& attributes) {
    if (const Attribute* stated = attributes.find("assay.version")) {
      const auto version = version_named(document_.text_of(stated->value));
      if (!version) throw document_.scan(stated->value).expected("a version of TOSA 1.0 or 1.1");
      module_.version = *version;
    }
    if (const Attribute* features = attributes.find("assay.features")) {
      module_.compatibility_features = document_.scan(features->value).integer();
    }
  }

  // The one called main, else the only one, else the only public one.
  const Operation& choose_function() {
    if (functions_.empty()) throw unusable(document_.source.file, "it holds no function to run");
    const auto prefer = [&](auto is_wanted) {
      if (std::ranges::any_of(functions_, is_wanted)) {
        std::erase_if(functions_, std::not_fn(is_wanted));
      }
    };
    prefer([&](const Operation* f) { return text_or_empty(f->attributes, "sym_name") == "main"; });
    prefer([&](const Operation* f) {
      return text_or_empty(f->attributes, "sym_visibility") != "private";
    });
    if (functions_.size() > 1) {
      throw document_.source.error(functions_[1]->text,
                                   "there are several functions; call just the one to run @main");
    }
    return *functions_.front();
  }

  void add_variable(const Operation& op) {
    const bool has_old_name = op.attributes.find("name") != nullptr;
    const std::string symbol =
        document_.text_of(required(document_, op, has_old_name ? "name" : "sym_name").value);
    const Type type = variable_type(op);
    TensorDeclaration tensor{.name = fmt::format("Variable_{}", module_.variables.size()),
                             .type = type.tensor,
                             .variable = true,
                             .variable_name = symbol,
                             .is_unsigned = type.is_unsigned};
    if (const auto names = strings_of(document_, op.attributes.find("assay.names"));
        names.size() == 2) {
      tensor.name = names[0];
      tensor.variable_name = names[1];
    }
    if (const Attribute* initial = op.attributes.find("initial_value")) {
      const Constant constant = constants_.read(initial->value);
      if (constant.type.tensor != type.tensor) {
        throw document_.source.error(initial->value, "the value's type is not the variable's");
      }
      tensor.data = constant.packed;
    }
    const bool has_operator = op.attributes.find("assay.opcode") != nullptr;
    if (!module_.variables.emplace(symbol, Variable{tensor, has_operator}).second) {
      throw document_.source.error(op.text, fmt::format("@{} is defined twice", excerpt(symbol)));
    }
  }

  // The generic form gives the shape and the element type apart.
  Type variable_type(const Operation& op) {
    if (!op.result_types.empty()) return read_type(document_, op.result_types.front());
    const std::string_view element = required(document_, op, "type").value;
    const Attribute* shape = op.attributes.find("var_shape");
    if (shape == nullptr) return read_type(document_, element);

    Type type = read_element_type(document_, element);
    const Constant sizes = constants_.read(shape->value);
    if (sizes.type.tensor.dtype != DType::Shape) {
      throw document_.scan(shape->value).expected("a tensor of index");
    }
    for (size_t i = 0; i < sizes.packed.size(); i += sizeof(int64_t)) {
      std::memcpy(&type.tensor.shape.emplace_back(), sizes.packed.data() + i, sizeof(int64_t));
    }
    return type;
  }

  std::vector<Port> ports(std::vector<Argument> arguments, std::string_view numbered,
                          std::string_view generic_key, std::string_view tensorflow_key) const {
    const Attributes& of_function = module_.function->attributes;
    if (const Attribute* generic = of_function.find(generic_key)) {
      const std::vector<std::string_view> lists = document_.items_of(generic->value);
      for (size_t i = 0; i < std::min(lists.size(), arguments.size()); ++i) {
        arguments[i].attributes = document_.entries_of(lists[i]);
      }
    }
    std::istringstream tensorflow_names;
    if (const Attribute* entry = of_function.find("tf.entry_function")) {
      tensorflow_names.str(text_or_empty(document_.entries_of(entry->value), tensorflow_key));
    }

    std::vector<Port> all;
    for (const auto& [name, type, attributes] : arguments) {
      Port port{.name = fmt::format("{}_{}", numbered, all.size()),
                .aliases = strings_of(document_, attributes.find("assay.aliases")),
                .type = type,
                .is_constant = attributes.find("assay.constant") != nullptr};
      if (const Attribute* own = attributes.find("tosa.tensor_name")) {
        port.aliases.push_back(std::exchange(port.name, document_.text_of(own->value)));
      }
      std::getline(tensorflow_names, port.aliases.emplace_back(), ',');
      for (const char* key : {"ml_program.identifier", "iree.abi.name", "onnx.name"}) {
        port.aliases.push_back(text_or_empty(attributes, key));
      }
      const auto path = strings_of(document_, attributes.find("tf_saved_model.index_path"));
      if (path.size() == 1) port.aliases.push_back(path.front());
      std::erase(port.aliases, "");
      all.push_back(std::move(port));
    }
    return all;
  }

  const Document& document_;
  ConstantReader& constants_;
  std::vector<const Operation*> functions_;
  Module module_;
};

}  // namespace

Module read_module(const Document& document, ConstantReader& constants) {
  return ModuleReader(document, constants).read();
}

std::vector<std::string> strings_of(const Document& document, const Attribute* list) {
  std::vector<std::string> strings;
  if (list == nullptr) return strings;
  for (const std::string_view item : document.items_of(list->value)) {
    strings.push_back(document.text_of(item));
  }
  return strings;
}

const Attribute& required(const Document& document, const Operation& op, std::string_view name) {
  if (const Attribute* attribute = op.attributes.find(name)) return *attribute;
  throw document.source.error(op.text, fmt::format("{} lacks its attribute {}", op.name, name));
}

const Operation& terminator_of(const Document& document, const Operation& op,
                               const Region& region) {
  if (region.operations.empty() || kind_of(region.operations.back().name) != Kind::Terminator) {
    throw document.source.error(op.text, "each region must end with return or tosa.yield");
  }
  return region.operations.back();
}

}  // namespace assay::mlir
