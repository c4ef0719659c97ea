// Replaces elementwise operators by one lookup, where at most 16 bits decide each of their results:
// a quantised sum with its rescales, say, or an fp16 activation. The operators themselves fill the
// table, from every possible input. If none fails there, none can fail later, so they may all wait
// for the last one without changing which failure is reported.
#include <algorithm>
#include <map>
#include <utility>

#include "runtime/plan.h"

namespace assay {
namespace {

constexpr size_t most_groups = 16;
constexpr int64_t lookup_cost = 5;              // as Node::element_cost counts
constexpr int64_t most_table_bytes = 16 << 20;  // of one plan

// Whether every pattern of its bits is a value.
bool may_be_key(DType dtype) {
  return std::ranges::count(std::array{DType::Int8, DType::Int16, DType::Fp16, DType::Bf16,
                                       DType::Fp8E4M3, DType::Fp8E5M2},
                            dtype) > 0;
}

// Every value of a type, as the table's columns or as its rows.
Tensor all_values(DType dtype, bool as_rows) {
  const int64_t count = int64_t{1} << (8 * info(dtype).size);
  Tensor values = Tensor::uninitialised({dtype, as_rows ? Shape{count, 1} : Shape{1, count}});
  for (int64_t i = 0; i < count; ++i) values.set_integer(i, i);
  return values;
}

}  // namespace

class Plan::Tabulation {
 public:
  Tabulation(Plan& plan, const std::vector<int>& readers)
      : plan_(plan), groups_(plan.groups_), readers_(readers), makers_(readers.size()) {
    for (size_t i = 0; i < groups_.size(); ++i) {
      const auto suits = [&](const Step& step) { return is_elementwise(step); };
      if (std::ranges::all_of(groups_[i].steps, suits)) makers_[groups_[i].output()] = i;
    }
  }

  void run() {
    for (size_t last = groups_.size(); last-- > 0;) {
      const Group& group = groups_[last];
      if (group.steps.empty() || group.steps.back().outputs.empty() || !makers_[group.output()])
        continue;
      if (const Cone cone = largest_cone(last); pays(cone)) replace(cone);
    }
    std::erase_if(groups_, [](const Group& group) { return group.steps.empty(); });
  }

 private:
  // Groups, last first, whose results only the later ones read, and what they read from outside.
  struct Cone {
    std::vector<size_t> groups;
    std::map<ValueId, int> keys;  // with the number of their readers inside
  };

  static bool is_parameter(const Step& step, size_t input) {
    return step.op->declaration->inputs[input].kind == Operand::Constant;
  }

  bool is_elementwise(const Step& step) const {
    if (step.is_substituted || step.op->check_again ||
        step.node->element_cost(plan_.call(step)) == 0) {
      return false;
    }
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Tensor& input = *step.inputs[i];
      if (input.has_data() && input.size() > 1 && !is_parameter(step, i)) return false;
    }
    return has_format(step.outputs.front()->dtype());
  }

  // 0 if these keys cannot index a table.
  int64_t entries(const Cone& cone) const {
    size_t bytes = 0;
    for (const auto& key : cone.keys) {
      const DType dtype = plan_.tensors_[key.first].dtype();
      if (!may_be_key(dtype)) return 0;
      bytes += info(dtype).size;
    }
    return bytes == 1 || bytes == 2 ? int64_t{1} << (8 * bytes) : 0;
  }

  Cone largest_cone(size_t last) const {
    Cone largest;
    Cone cone;
    for (std::optional<size_t> next = last; next && cone.groups.size() < most_groups;) {
      cone.groups.push_back(*next);
      for (const Step& step : groups_[*next].steps) {
        for (const ValueId id : step.op->inputs) {
          if (!plan_.tensors_[id].has_data()) ++cone.keys[id];
        }
      }
      for (const Step& step : groups_[*next].steps) cone.keys.erase(step.op->outputs.front());
      if (entries(cone) > 0) largest = cone;

      next.reset();
      for (const auto& [id, reads] : cone.keys) {
        const std::optional<size_t> maker = makers_[id];
        if (maker && reads == readers_[id] && !groups_[*maker].steps.back().is_observed) {
          next = std::max(next, maker);
        }
      }
    }
    return largest;
  }

  int64_t table_bytes(const Cone& cone) const {
    return entries(cone) * plan_.tensors_[groups_[cone.groups.front()].output()].element_size();
  }

  bool pays(const Cone& cone) const {
    if (cone.groups.empty()) return false;
    const int64_t size = plan_.tensors_[groups_[cone.groups.front()].output()].size();
    double cost = 0;
    for (const size_t i : cone.groups) {
      for (const Step& step : groups_[i].steps) {
        cost += step.node->element_cost(plan_.call(step)) *
                static_cast<double>(step.outputs.front()->size());
      }
    }
    // Two keys cost less than one of as many bits: much of their work needs only one of them.
    const int64_t least_size = entries(cone) / (cone.keys.size() == 2 ? 4 : 1);
    return size >= least_size && cost >= lookup_cost * static_cast<double>(size) &&
           table_bytes(cone) <= room_;
  }

  // Throws if any input would break a rule.
  Tensor table_of(const Cone& cone) const {
    std::map<ValueId, Tensor> values;
    for (const auto& key : cone.keys) {
      const bool is_second = !values.empty();
      values[key.first] = all_values(plan_.tensors_[key.first].dtype(), is_second);
    }
    for (size_t i = cone.groups.size(); i-- > 0;) {
      for (const Step& step : groups_[cone.groups[i]].steps) {
        std::vector<Tensor*> inputs = step.inputs;
        Shape shape{1, 1};
        for (size_t j = 0; j < inputs.size(); ++j) {
          if (is_parameter(step, j)) continue;
          inputs[j] =
              &values.try_emplace(step.op->inputs[j], inputs[j]->reshaped({1, 1})).first->second;
          shape = {std::max(shape[0], inputs[j]->dim(0)), std::max(shape[1], inputs[j]->dim(1))};
        }
        Tensor* const output = &values[step.op->outputs.front()];
        *output = Tensor::uninitialised({step.outputs.front()->dtype(), shape});
        step.node->run({plan_.set_.context, inputs, {&output, 1}, {}});
      }
    }
    return values.at(groups_[cone.groups.front()].output());
  }

  void replace(const Cone& cone) {
    Group lookup;
    try {
      lookup.kernel = tune_lookup(table_of(cone));
    } catch (const Error&) {
      return;
    }
    room_ -= table_bytes(cone);
    for (const auto& key : cone.keys) lookup.keys.push_back(&plan_.tensors_[key.first]);
    for (size_t i = cone.groups.size(); i-- > 0;) {
      Group part = std::exchange(groups_[cone.groups[i]], {});
      std::ranges::move(part.steps, std::back_inserter(lookup.steps));
    }
    groups_[cone.groups.front()] = std::move(lookup);
  }

  Plan& plan_;
  std::vector<Group>& groups_;
  const std::vector<int>& readers_;
  std::vector<std::optional<size_t>> makers_;  // by value, if an elementwise group makes it
  int64_t room_ = most_table_bytes;
};

void Plan::tabulate(const std::vector<int>& readers) { Tabulation(*this, readers).run(); }

}  // namespace assay
