#include "verif/catalogue/catalogue.h"

#include <algorithm>
#include <array>

#include "ops/instantiate.h"
#include "ops/registry.h"

namespace assay {
namespace {

Graph rewritten(const Fault* fault, Graph graph) {
  for (Block& block : graph.blocks) {
    if (fault != nullptr && fault->rewrite != nullptr) fault->rewrite(block);
  }
  return graph;
}

}  // namespace

FaultyCall::FaultyCall(const Operator& op, const Call& call)
    : attributes(op.attributes), call(call), op_(op.op) {
  for (const Tensor* input : call.inputs) inputs.push_back(input->clone());
}

bool FaultyCall::has(const std::string& attribute, const AttributeValue& value) const {
  const auto entry = attributes.find(attribute);
  return entry != attributes.end() && entry->second == value;
}

void FaultyCall::evaluate_into(Tensor& result) {
  std::vector<Tensor*> operands;
  operands.reserve(inputs.size());
  for (Tensor& input : inputs) operands.push_back(&input);
  const std::array results{&result};
  Site site(level_none, operands, results);
  const Instance instance = instantiate(*find_operator(op_), attributes, {1, 1, 0, true}, site);
  if (const Diagnostic* violation = decisive(site.violations)) throw Error(*violation);
  instance.node->run({call.context, operands, results, {}});
}

void FaultyCall::edit(Tensor& tensor, FunctionRef<double(double, int64_t)> change) {
  for (int64_t i = 0, size = tensor.size(); i < size; ++i)
    tensor.set_number(i, change(tensor.number(i), i));
}

double FaultyCall::broadcast(size_t input, int64_t offset) const {
  const Tensor& tensor = call.input(input);
  const Shape index = index_of(output().shape(), offset);
  int64_t source = 0;
  for (int64_t axis = 0; axis < tensor.rank(); ++axis)
    source = source * tensor.dim(axis) + index[axis] % tensor.dim(axis);
  return tensor.number(source);
}

bool Fault::concerns(const Graph& graph) const {
  return std::ranges::any_of(graph.blocks, [&](const Block& block) {
    return std::ranges::find_first_of(block.operators, operators, {}, &Operator::op) !=
           block.operators.end();
  });
}

std::string_view name_of(Fault::Source source) {
  constexpr std::array names{"reported", "observed", "typical"};
  return names.at(source);
}

const std::vector<Fault>& catalogue() {
  static const std::vector<Fault> all = [] {
    std::vector<Fault> faults = operator_faults();
    for (Fault& fault : graph_faults()) faults.push_back(std::move(fault));
    return faults;
  }();
  return all;
}

const Fault& find_fault(std::string_view name) {
  const auto match = std::ranges::find(catalogue(), name, &Fault::name);
  if (match == catalogue().end())
    throw unusable("", "there is no fault \"{}\"; `assay catalogue` lists them", name);
  return *match;
}

Planted::Planted(const Fault* fault, const Graph& graph, const Options& options)
    : fault_(fault), session_(rewritten(fault, graph), options, this) {}

bool Planted::substitutes(const Operator& op) const {
  return fault_ != nullptr && fault_->compute != nullptr &&
         std::ranges::count(fault_->operators, op.op) > 0;
}

void Planted::substitute(const Operator& op, const Call& call) {
  FaultyCall faulty(op, call);
  fault_->compute(faulty);
}

}  // namespace assay
