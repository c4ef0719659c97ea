#include "runtime/analysis.h"

#include <algorithm>
#include <map>

#include "ops/general_rules.h"
#include "ops/instantiate.h"
#include "runtime/tensor_checks.h"
#include "runtime/wiring.h"

namespace assay {
namespace {

constexpr int64_t most_runs = 1'000'000;
constexpr size_t most_variants = 10'000;

std::vector<Tensor*> tensors_of(CheckedBlock& block, const std::vector<ValueId>& ids) {
  std::vector<Tensor*> tensors;
  tensors.reserve(ids.size());
  for (const ValueId id : ids) tensors.push_back(&block.values[id].tensor);
  return tensors;
}

class Analyser {
 public:
  Analyser(const Graph& graph, const Variables& variables, const Level& level)
      : graph_(graph),
        variables_(variables),
        level_(level),
        stateful_blocks_(blocks_with_variables(graph)) {
    analysis_.violations = variables.violations();
    for (const Block& block : graph.blocks) {
      if (blocks_.emplace(block.name, &block).second) continue;
      analysis_.violations.push_back(Diagnostic::of(
          rule::unique_names, fmt::format("two blocks are called \"{}\"", block.name)));
    }
  }

  Analysis run(const std::vector<Shape>& input_shapes) && {
    check_block(graph_.entry(), input_shapes);
    for (Diagnostic& violation : analysis_.violations) violation.file = graph_.file;
    analysis_.needs = with_profiles(analysis_.needs);
    return std::move(analysis_);
  }

 private:
  const CheckedBlock& check_block(const Block& source, const std::vector<Shape>& input_shapes) {
    CheckedBlock& block = analysis_.blocks.emplace_back();
    block.source = &source;
    block.is_entry = active_.empty();
    block.draft = graph_.version.minor > 0;
    active_.push_back(&source);
    std::vector<Diagnostic> violations;
    wire(block, variables_, stateful_blocks_, violations);
    record(block, std::move(violations));

    // A computed value becomes sound when its operator has passed.
    Site site(level_, {}, {});
    for (size_t i = 0; i < block.inputs.size() && block.inputs.size() == input_shapes.size(); ++i) {
      Tensor& input = block.values[block.inputs[i]].tensor;
      input = input.reshaped(input_shapes[i]);
    }
    for (CheckedValue& value : block.values) {
      value.is_sound = (value.is_input || value.variable) &&
                       check_element_type(site, value, graph_.version) && check_shape(site, value);
    }
    record(block, site);

    for (CheckedOperator& op : block.operators) {
      if (op.is_wired) check_operator(block, op);
    }
    active_.pop_back();
    return block;
  }

  void check_operator(CheckedBlock& block, CheckedOperator& op) {
    const Operator& source = block.source->operators[op.index];
    const std::vector<Tensor*> inputs = tensors_of(block, op.inputs);
    const std::vector<Tensor*> outputs = tensors_of(block, op.outputs);
    Site site(level_, inputs, outputs);
    site.check_subgraph = [&](Site& caller, const std::string& name, auto arguments) {
      return check_subgraph(caller, name, arguments, block, op);
    };

    const auto is_sound = [&](ValueId id) { return block.values[id].is_sound; };
    const auto has_known_type = [&](ValueId id) {
      return check_element_type(site, block.values[id], graph_.version);
    };
    if (op.declaration == nullptr) {
      site.violate(rule::opcode, fmt::format("TOSA has no operator {}", source.op));
    } else if (std::ranges::all_of(op.outputs, has_known_type) &&
               std::ranges::all_of(op.inputs, is_sound)) {
      Instance instance = instantiate(*op.declaration, source.attributes, graph_.version, site);
      op.node = std::move(instance.node);
      op.row = instance.row;
    }
    if (op.node) note_constant_operands(block, op, site);
    if (!op.subgraphs.empty()) count_runs(block, op, site);

    for (const ValueId id : op.outputs) {
      CheckedValue& output = block.values[id];
      // After a faulty operator, a declared shape still lets the rest be checked.
      const bool has_type =
          output.tensor.type().is_static() && output.tensor.dtype() != DType::Unknown;
      if (output.variable || output.is_input || (!op.node && !has_type)) continue;
      const bool is_faulty_shape = output.tensor.dtype() == DType::Shape && !op.node;
      output.is_sound = check_shape(site, output) &&
                        (output.is_constant ? load_constant(site, output) : !is_faulty_shape);
    }
    op.needs = site.needs;
    for (Diagnostic& violation : site.violations) violation.where = block.label(op.index);
    record(block, site);
  }

  void count_runs(const CheckedBlock& block, const CheckedOperator& op, Site& site) {
    int64_t most = 0;
    for (const CheckedBlock* inner : op.subgraphs) most = std::max(most, runs_[inner]);
    int64_t& runs = runs_[&block];
    runs += 1 + most;
    if (!site.require(runs <= most_runs, rule::block_runs, "it may run {}", runs)) runs = 0;
  }

  static void note_constant_operands(const CheckedBlock& block, CheckedOperator& op, Site& site) {
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const CheckedValue& value = block.values[op.inputs[i]];
      const bool is_shape = value.tensor.dtype() == DType::Shape;
      const Operand& operand = *operand_at(op.declaration->inputs, i, op.inputs.size());
      if (operand.kind != Operand::Constant && !is_shape) continue;
      if (!value.is_constant && !is_shape) site.need(ext_dynamic);
      if (!value.tensor.has_data()) op.check_again = true;
    }
  }

  std::optional<std::vector<TensorType>> check_subgraph(Site& site, const std::string& name,
                                                        std::span<Tensor* const> arguments,
                                                        CheckedBlock& caller, CheckedOperator& op) {
    const auto entry = blocks_.find(name);
    if (site.error_if(entry == blocks_.end(), rule::subgraph_exists, "there is no \"{}\"", name) ||
        site.error_if(std::ranges::count(active_, entry->second) > 0, rule::max_nesting,
                      "block \"{}\" runs itself", name)) {
      return std::nullopt;
    }
    const auto shapes = match_arguments(site, *entry->second, arguments);
    if (!shapes) return std::nullopt;

    // A block that several operators run is checked once, and its own nesting then counts here.
    const CheckedBlock*& callee = checked_[{entry->second, *shapes}];
    const int64_t depth = std::ssize(active_) + (callee != nullptr ? callee->nesting : 0);
    if (!site.level_check(depth, &Level::max_nesting, rule::max_nesting, "the depth")) {
      return std::nullopt;
    }
    // Blocks that each run the next one twice would make a small file take for ever.
    if (!site.require(
            callee != nullptr || analysis_.blocks.size() < graph_.blocks.size() + most_variants,
            rule::block_runs, "block \"{}\" gets yet other shapes", name)) {
      return std::nullopt;
    }
    if (callee == nullptr) callee = &check_block(*entry->second, *shapes);
    caller.nesting = std::max(caller.nesting, callee->nesting + 1);
    op.subgraphs.push_back(callee);

    if (callee->outputs.size() != callee->source->outputs.size()) return std::nullopt;
    std::vector<TensorType> results;
    for (const ValueId id : callee->outputs) {
      if (!callee->values[id].is_sound) return std::nullopt;
      results.push_back(callee->values[id].tensor.type());
    }
    return results;
  }

  static std::optional<std::vector<Shape>> match_arguments(Site& site, const Block& callee,
                                                           std::span<Tensor* const> arguments) {
    if (site.error_if(callee.inputs.size() != arguments.size(), rule::subgraph_inputs,
                      "block \"{}\" takes {} tensors, and gets {}", callee.name,
                      callee.inputs.size(), arguments.size())) {
      return std::nullopt;
    }
    std::vector<Shape> shapes;
    for (const TensorDeclaration* input : callee.find(callee.inputs)) {
      const TensorType& given = arguments[shapes.size()]->type();
      if (input != nullptr && !input->type.admits(given)) {
        site.violate(rule::subgraph_inputs,
                     fmt::format(R"("{}" of block "{}" is {}, and gets {})", input->name,
                                 callee.name, to_string(input->type), to_string(given)));
        return std::nullopt;
      }
      shapes.push_back(given.shape);
    }
    return shapes;
  }

  void record(CheckedBlock& block, std::vector<Diagnostic> violations) {
    for (Diagnostic& violation : violations) {
      const bool only_if_run = !block.is_entry && violation.rule->kind == Rule::Require;
      (only_if_run ? block.failures_if_run : analysis_.violations).push_back(std::move(violation));
    }
  }

  void record(CheckedBlock& block, Site& site) {
    record(block, std::move(site.violations));
    analysis_.needs = analysis_.needs & site.needs;
    analysis_.fits_8k &= site.fits_8k;
  }

  const Graph& graph_;
  const Variables& variables_;
  const Level& level_;
  std::set<std::string_view> stateful_blocks_;
  std::map<std::string_view, const Block*> blocks_;
  std::map<std::pair<const Block*, std::vector<Shape>>, const CheckedBlock*> checked_;
  std::map<const CheckedBlock*, int64_t> runs_;  // of inner blocks, by one run of this one
  std::vector<const Block*> active_;             // the blocks being checked, outermost first
  Analysis analysis_;
};

}  // namespace

OperatorLabel CheckedBlock::label(size_t stored_index) const {
  const Operator& op = source->operators[stored_index];
  return {.op = op.op,
          .name = op.outputs.empty() ? "" : op.outputs.front(),
          .block = is_entry ? "" : source->name,
          .index = stored_index,
          .location = op.location == "loc(unknown)" ? "" : op.location};
}

Analysis analyse(const Graph& graph, const Variables& variables, const Level& level,
                 const std::vector<Shape>& input_shapes) {
  return Analyser(graph, variables, level).run(input_shapes);
}

}  // namespace assay
