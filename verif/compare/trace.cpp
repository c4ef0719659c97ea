#include "verif/compare/trace.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "ops/registry.h"

namespace assay {
namespace {

bool keeps_state(Role role) { return role == Role::Variable || role == Role::ControlFlow; }

// Runs a block, and keeps what some of its rounds started from.
class RecordedBlock final : public Subgraph {
 public:
  RecordedBlock(Subgraph& plan, const CheckedBlock& block, const Variables& variables,
                std::vector<InnerRun>& runs)
      : plan_(plan), block_(block), variables_(variables), runs_(runs) {}

  std::vector<Tensor> run(std::span<const Tensor> inputs) override {
    if (std::popcount(round_) <= 1) {
      runs_.push_back({&block_, static_cast<int64_t>(round_), {}, variables_});
      for (const Tensor& input : inputs) runs_.back().inputs.push_back(input.clone());
    }
    ++round_;
    return plan_.run(inputs);
  }

 private:
  Subgraph& plan_;
  const CheckedBlock& block_;
  const Variables& variables_;
  std::vector<InnerRun>& runs_;
  uint64_t round_ = 0;
};

}  // namespace

Trace::Trace(Specimen specimen, const Options& options)
    : specimen_(std::move(specimen)),
      options_(options),
      session_(specimen_.graph, options, this),
      memory_(session_.context()) {
  session_.prepare_for(specimen_.inputs);
  index_block();
  variables_.emplace(0, session_.variables());
  session_.run(specimen_.inputs);
}

void Trace::index_block() {
  for (const CheckedValue& value : block().values) {
    ids_.emplace(value.name, values_.size());
    values_.push_back(value.tensor);
    is_fixed_.push_back(value.is_constant || value.tensor.dtype() == DType::Shape);
  }
  for (size_t i = 0; i < block().inputs.size(); ++i)
    values_[block().inputs[i]] = specimen_.inputs[i];
  writers_.resize(values_.size());
  readers_.resize(values_.size());

  for (size_t step = 0; step < block().operators.size(); ++step) {
    const CheckedOperator& checked = op(step);
    const Role role = checked.declaration->role;
    const auto is_computed = [&](ValueId id) {
      if (role == Role::Constant) return std::ranges::count(block().outputs, id) > 0;
      return values_[id].dtype() != DType::Shape;
    };
    const bool only_declares = role == Role::Variable && checked.inputs.empty();
    if (only_declares || std::ranges::none_of(checked.outputs, is_computed)) continue;
    steps_.push_back(step);
    const bool from_constants =
        !keeps_state(role) &&
        std::ranges::all_of(checked.inputs, [&](ValueId id) { return is_fixed(id); });
    for (const ValueId id : checked.inputs) readers_[id].push_back(step);
    for (const ValueId id : results(step)) {
      writers_[id] = step;
      is_fixed_[id] = from_constants;
      memory_.add(values_[id].type().bytes());
    }
  }
  for (const CheckedBlock& each : session_.analysis().blocks) {
    for (const CheckedOperator& checked : each.operators) {
      if (keeps_state(checked.declaration->role))
        stateful_.emplace(&each.source->operators[checked.index], &checked);
    }
  }
}

std::vector<ValueId> Trace::results(size_t step) const {
  std::vector<ValueId> ids = op(step).outputs;
  std::erase_if(ids, [&](ValueId id) { return block().values[id].variable.has_value(); });
  return ids;
}

bool Trace::is_stateful(size_t step) const {
  return keeps_state(op(step).declaration->role) && !variables_before(0).names().empty();
}

const Variables& Trace::variables_before(size_t step) const {
  return std::prev(variables_.upper_bound(step))->second;
}

std::vector<InnerRun> Trace::inner_runs(size_t step) const {
  const auto entry = inner_runs_.find(step);
  return entry != inner_runs_.end() ? entry->second : std::vector<InnerRun>();
}

void Trace::computed(const OperatorLabel& by, const std::string& tensor, const Tensor& value) {
  if (!by.block.empty()) return;
  const auto id = ids_.find(tensor);
  if (id != ids_.end() && writers_[id->second]) values_[id->second] = value.clone();
}

bool Trace::substitutes(const Operator& op) const {
  return keeps_state(find_operator(op.op)->role);
}

void Trace::substitute(const Operator& op, const Call& call) {
  const CheckedOperator& checked = *stateful_.at(&op);
  const auto& entry = block().operators;
  if (std::less<>()(&checked, entry.data()) || std::less<>()(&entry.back(), &checked))
    return checked.node->evaluate(call);

  const size_t step = &checked - entry.data();
  std::deque<RecordedBlock> recorded;
  std::vector<Subgraph*> blocks;
  for (size_t i = 0; i < call.subgraphs.size(); ++i) {
    blocks.push_back(&recorded.emplace_back(*call.subgraphs[i], *checked.subgraphs[i],
                                            session_.variables(), inner_runs_[step]));
  }
  checked.node->evaluate({call.context, call.inputs, call.outputs, blocks});
  if (is_stateful(step)) variables_.emplace(step + 1, session_.variables());
}

}  // namespace assay
