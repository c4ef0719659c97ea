#include "verif/accuracy/precise.h"

#include <algorithm>

namespace assay {
namespace {

std::set<std::string> operands_of_last_operators(const Block& block) {
  const std::set<std::string_view> outputs(block.outputs.begin(), block.outputs.end());
  std::set<std::string> operands;
  for (const Operator& op : block.operators) {
    if (std::ranges::any_of(op.outputs, [&](const auto& name) { return outputs.contains(name); })) {
      operands.insert(op.inputs.begin(), op.inputs.end());
    }
  }
  return operands;
}

Options in_fp64(Options options) {
  options.precise = true;
  return options;
}

// If the operator chooses scales for its first output, and the graph gives those too.
std::optional<Expectation::Scales> scales_among_outputs(const CheckedBlock& block,
                                                        const CheckedOperator& op,
                                                        const accuracy::Rule& rule,
                                                        const std::vector<Expectation>& results) {
  if (op.outputs.size() != 2 || std::holds_alternative<accuracy::Exact>(rule) ||
      block.values[op.outputs[1]].tensor.dtype() != DType::Fp8UE8M0) {
    return std::nullopt;
  }
  const size_t position = std::ranges::find(block.outputs, op.outputs[1]) - block.outputs.begin();
  if (position == results.size()) return std::nullopt;
  return Expectation::Scales{position, results[position].reference};
}

// One operator with fp64 operands. They start with their types, and the values of constants.
class WidenedOperator {
 public:
  WidenedOperator(const CheckedBlock& block, const CheckedOperator& op, Context& context)
      : op_(op), draft_(block.draft), context_(context), node_(op.node->widened()) {
    for (const ValueId id : op.inputs) inputs.push_back(block.values[id].tensor);
    for (const ValueId id : op.outputs)
      outputs.emplace_back(block.values[id].tensor.type().widened());
  }

  accuracy::Rule rule() { return node_->accuracy(call()); }

  void compute_bounds() {
    for (Tensor& output : outputs) output = Tensor::uninitialised(output.type());
    node_->bounds(call());
  }

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;

 private:
  PreciseCall call() {
    pointers_.clear();
    for (Tensor& input : inputs) pointers_.push_back(&(input = input.widened()));
    for (Tensor& output : outputs) pointers_.push_back(&output);
    const std::span all{pointers_};
    return {{context_, all.first(inputs.size()), all.last(outputs.size()), {}},
            op_.declaration->rows[op_.row].types,
            *node_,
            draft_};
  }

  const CheckedOperator& op_;
  bool draft_;
  Context& context_;
  std::unique_ptr<Node> node_;
  std::vector<Tensor*> pointers_;
};

}  // namespace

PreciseSession::PreciseSession(const Graph& graph, Options options, Observer* watcher)
    : watcher_(watcher),
      wanted_(operands_of_last_operators(graph.entry())),
      session_(graph, in_fp64(std::move(options)), this) {}

void PreciseSession::computed(const OperatorLabel& by, const std::string& tensor,
                              const Tensor& value) {
  if (by.block.empty() && wanted_.contains(tensor)) seen_[tensor] = value.clone();
  if (watcher_ != nullptr && watcher_->wants(tensor)) watcher_->computed(by, tensor, value);
}

std::vector<Expectation> PreciseSession::run(std::span<const Tensor> inputs, bool with_bounds) {
  std::vector<Expectation> results;
  for (const Tensor& output : session_.run(inputs)) results.push_back({.reference = output});
  for (size_t i = 0; i < inputs.size(); ++i) seen_[session_.inputs()[i]->name] = inputs[i];

  const CheckedBlock& block = session_.analysis().blocks.front();
  std::multimap<ValueId, Expectation*> by_value;
  for (size_t i = 0; i < results.size(); ++i) by_value.emplace(block.outputs[i], &results[i]);

  for (const CheckedOperator& op : block.operators) {
    if (std::ranges::none_of(op.outputs, [&](ValueId id) { return by_value.contains(id); }))
      continue;
    WidenedOperator widened(block, op, session_.context());
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const auto value = seen_.find(block.values[op.inputs[i]].name);
      if (value != seen_.end()) widened.inputs[i] = value->second;
    }
    const accuracy::Rule rule = widened.rule();
    const bool is_range = std::holds_alternative<accuracy::Range>(rule);
    if (is_range) widened.outputs.resize(2, Tensor(widened.outputs.front().type()));
    const bool arm_has_bounds =
        session_.context().options().arm_bounds && std::holds_alternative<accuracy::Product>(rule);
    if (is_range || (with_bounds && (has_bounds(rule) || arm_has_bounds))) widened.compute_bounds();

    for (size_t i = 0; i < op.outputs.size(); ++i) {
      for (auto [entry, end] = by_value.equal_range(op.outputs[i]); entry != end; ++entry) {
        entry->second->rule = rule;
        entry->second->bounds = widened.outputs[i];
        if (is_range) entry->second->reference = widened.outputs[1];
        if (i == 0) entry->second->scales = scales_among_outputs(block, op, rule, results);
      }
    }
  }
  seen_.clear();
  return results;
}

bool is_exact(const CheckedBlock& block, const CheckedOperator& op, Context& context) {
  WidenedOperator widened(block, op, context);
  for (Tensor& input : widened.inputs) input.set_buffer(nullptr);  // Values do not decide the kind.
  return std::holds_alternative<accuracy::Exact>(widened.rule());
}

}  // namespace assay
