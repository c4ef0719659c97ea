// A graph's interface, constants and variables, and the unchecked calls.
#include "builder/builder.h"

#include "builder/composites/steps.h"
#include "builder/composites/table.h"
#include "builder/inference.h"
#include "builder/literals.h"
#include "builder/operator_call.h"
#include "core/packing.h"
#include "ops/general_rules.h"
#include "ops/registry.h"

namespace assay {
namespace {

WorkingGraph& without_checks(WorkingGraph& work) {
  if (work.is_checked) throw mistake("only an unchecked builder adds things as they are stated");
  return work;
}

void require_entry_block(const WorkingGraph& work, std::string_view what) {
  if (!work.in_entry_block()) throw mistake("{} outside every branch and loop", what);
}

// An int64 array is usually NumPy's doing, so it stays one only in a version that has the type.
Tensor stored_value(const WorkingGraph& work, const Argument& values, const Argument& dtype) {
  if (!dtype.is_empty()) return tensor_from(values, dtype_from(dtype, "dtype"), "the constant");
  const auto* tensor = values.as<Tensor>();
  if (tensor != nullptr && !work.is_checked) return *tensor;
  const bool keeps_int64 =
      tensor != nullptr && tensor->dtype() == DType::Int64 && work.version.minor > 0;
  return tensor_from(values, keeps_int64 ? DType::Int64 : natural_type(values), "the constant");
}

WorkingGraph::Id local_variable(WorkingGraph& work, const Symbol& variable) {
  if (work[work.id_of(variable)].declaration.variable) return work.local(variable);
  throw mistake("\"{}\" is not a variable", variable.name());
}

// Arm's model runs a variable's accesses only when they are spelled as IDENTITY.
WorkingGraph::Ids access_variable(WorkingGraph& work, const std::string& op, WorkingGraph::Id from,
                                  WorkingGraph::Id to) {
  return work.add({{.op = op, .stored_as_identity = true}, {from}, {to}, true});
}

}  // namespace

const std::string& Symbol::name() const { return (*work_)[id_].declaration.name; }
const TensorType& Symbol::type() const { return (*work_)[id_].declaration.type; }
const Tensor& Symbol::value() const { return (*work_)[id_].value; }
Builder Symbol::builder() const { return Builder(work_); }
Symbol Symbol::operator[](const Argument& index) const { return builder().subtensor(*this, index); }

Symbol Symbol::named(const std::string& name) const {
  if (name == this->name()) return *this;
  if (name.empty()) throw mistake("a name must not be empty");
  const WorkingGraph::Entry& entry = (*work_)[id_];
  if (entry.is_named) throw mistake(R"("{}" cannot also be "{}")", this->name(), name);
  work_->require_free(name);
  work_->rename(id_, name);
  return *this;
}

Builder::Builder(const Version& version) : work_(std::make_shared<WorkingGraph>(version, true)) {}

Builder Builder::unchecked(const Version& version) {
  return Builder(std::make_shared<WorkingGraph>(version, false));
}

const Version& Builder::version() const { return work_->version; }
const std::vector<Tensor>& Builder::samples() const { return work_->samples; }
void Builder::set_location(const std::string& location) { work_->location = location; }

Symbol Builder::input(const std::string& name, const Argument& dtype, const Argument& shape) {
  return input(TensorType{dtype_from(dtype, "dtype"), integers_from(shape, "shape")}, name);
}

Symbol Builder::input(const TensorType& type, const std::string& name) {
  require_entry_block(*work_, "inputs are declared");
  if (work_->is_checked) check_declaration(*work_, {name.empty() ? "input" : name, type});
  work_->require_free(name);
  const WorkingGraph::Id id = work_->add_input(type);
  if (!name.empty()) work_->rename(id, name);
  return work_->symbol(id);
}

Symbol Builder::input(const Tensor& sample, const std::string& name) {
  Symbol symbol = input(sample.type(), name);
  work_->samples.push_back(sample);
  return symbol;
}

void Builder::output(const Argument& value, const std::string& name) {
  require_entry_block(*work_, "outputs are declared");
  const auto* list = value.as<Argument::List>();
  if (list != nullptr && !list->empty() && list->front().as<Symbol>() != nullptr) {
    throw mistake("an output is one tensor, not a list of {}", list->size());
  }
  const WorkingGraph::Id id = work_->local(constant(value));
  const TensorDeclaration& tensor = (*work_)[id].declaration;
  if (work_->is_checked && tensor.variable) {
    throw Error(rule::variable_access, fmt::format("\"{}\" is a variable", tensor.name));
  }
  if (work_->is_checked && tensor.type.dtype == DType::Shape) {
    throw Error(rule::interface, fmt::format("the output \"{}\" is a shape", tensor.name));
  }
  work_->add_output(id, name);
}

Symbol Builder::constant(const Argument& values, const Argument& dtype) {
  if (const auto* symbol = values.as<Symbol>(); symbol != nullptr && dtype.is_empty()) {
    return work_->symbol(work_->id_of(*symbol));
  }
  return work_->symbol(work_->constant(stored_value(*work_, values, dtype)));
}

Symbol Builder::variable(const std::string& name, const Argument& initial, const Argument& dtype) {
  require_entry_block(*work_, "variables are declared");
  const auto* given = initial.as<Tensor>();
  const Tensor value =
      given != nullptr && !given->has_data() ? *given : stored_value(*work_, initial, dtype);
  TensorDeclaration tensor{name, value.type(), value.has_data() ? pack(value) : Bytes(), true};
  if (work_->is_checked) {
    if (name.empty()) throw mistake("a variable needs a name");
    check_declaration(*work_, tensor);
    work_->require_free(name);
    tensor.variable_name = name;
  }
  const WorkingGraph::Id id = work_->declare(value.type());
  work_->rename(id, name);
  (*work_)[id].declaration = std::move(tensor);
  return work_->symbol(id);
}

Symbol Builder::variable_read(const Symbol& variable) {
  const WorkingGraph::Id source = local_variable(*work_, variable);
  return work_->symbol(
      access_variable(*work_, "VARIABLE_READ", source, work_->declare(variable.type())).front());
}

void Builder::variable_write(const Symbol& variable, const Argument& value) {
  const WorkingGraph::Id source = work_->local(symbol_from(*this, value, variable.dtype()));
  access_variable(*work_, "VARIABLE_WRITE", source, local_variable(*work_, variable));
}

Symbol Builder::op(const std::string& name, const Arguments& arguments,
                   const NamedArguments& named) {
  const Symbols results = call(std::string(operator_named(name).name), arguments, named);
  if (results.size() != 1) throw mistake("{} has {} results; use call()", name, results.size());
  return results.front();
}

Symbols Builder::call(const std::string& name, const Arguments& arguments,
                      const NamedArguments& named) {
  const Composite* composite = find_composite(name);
  try {
    return composite != nullptr ? composite->call(*this, arguments, named)
                                : call_operator(*this, operator_named(name), arguments, named);
  } catch (const Error& error) {
    Diagnostic failure = error.diagnostic();
    if (failure.where || failure.rule == nullptr) throw;
    failure.where = {.op = composite != nullptr ? name : std::string(operator_named(name).name),
                     .block = work_->in_entry_block() ? "" : work_->scope().name,
                     .index = work_->scope().steps.size(),
                     .location = work_->location};
    throw Error(std::move(failure));
  }
}

Graph Builder::build() const {
  require_entry_block(*work_, "a graph is built");
  Graph graph{.version = work_->version};
  work_->write_blocks(0, graph.blocks);
  graph.blocks.insert(graph.blocks.end(), work_->added_blocks.begin(), work_->added_blocks.end());
  return graph;
}

Symbol Builder::declare(const TensorType& type) {
  return work_->symbol(without_checks(*work_).declare(type));
}

Symbol Builder::append(const std::string& op, const Symbols& inputs, const TensorType& output,
                       const AttributeMap& attributes) {
  Symbol result = declare(output);
  connect(op, inputs, {result}, attributes);
  return result;
}

void Builder::connect(const std::string& op, const Symbols& inputs, const Symbols& outputs,
                      const AttributeMap& attributes) {
  WorkingGraph& work = without_checks(*work_);
  WorkingGraph::Step step{{.op = op, .attributes = attributes, .location = work.location},
                          work.locals(inputs),
                          work.locals(outputs)};
  work.scope().steps.push_back(std::move(step));
}

void Builder::add_block(const std::string& name, const Builder& body) {
  std::vector<Block> blocks = body.build().blocks;
  blocks.front().name = blocks.front().region = name;
  for (Block& block : blocks) without_checks(*work_).added_blocks.push_back(std::move(block));
}

}  // namespace assay
