#include "runtime/session.h"

#include <algorithm>
#include <cfenv>

#include "runtime/plan.h"

namespace assay {
namespace {

constexpr size_t most_cached_plans = 16;

// The caller may round another way, or flush subnormals. Threads started meanwhile inherit this.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace

struct Session::Prepared {
  std::vector<Shape> input_shapes;
  Analysis analysis;
  PlanSet plans;

  Plan& entry() { return plans.plan_for(analysis.blocks.front()); }
};

Session::Session(Graph graph, const Options& options, Observer* observer)
    : graph_(std::move(graph)),
      context_(options),
      observer_(observer),
      variables_(graph_),
      inputs_(graph_.entry().find(graph_.entry().inputs)) {
  if (std::ranges::count(available_isas(), options.isa) == 0) {
    throw file_error(Status::Unsupported, "",
                     fmt::format("this processor does not have {}", name_of(options.isa)));
  }
  if (options.precise) variables_.widen();
  // An input that is not declared is a violation, which prepare() throws.
  if (std::ranges::count(inputs_, nullptr) > 0) prepare({});
  std::vector<Shape> shapes;
  for (const TensorDeclaration* input : inputs_) {
    if (!input->type.is_static()) return;
    shapes.push_back(input->type.shape);
  }
  prepare(shapes);
}

Session::~Session() = default;

const Analysis& Session::analysis() const { return prepared_.front().analysis; }

void Session::prepare(const std::vector<Shape>& input_shapes) {
  const auto cached = std::ranges::find(prepared_, input_shapes, &Prepared::input_shapes);
  if (cached != prepared_.end()) return prepared_.splice(prepared_.begin(), prepared_, cached);

  const DefaultFloatingPoint floating_point;
  if (prepared_.size() == most_cached_plans) prepared_.pop_back();
  std::list<Prepared> fresh;
  fresh.push_back({input_shapes,
                   analyse(graph_, variables_, context_.options().level, input_shapes),
                   PlanSet(context_, variables_, observer_)});
  if (const Diagnostic* violation = decisive(fresh.front().analysis.violations)) {
    throw Error(*violation);
  }
  fresh.front().entry().prepare();
  prepared_.splice(prepared_.begin(), fresh);
}

void Session::prepare_for(std::span<const Tensor> inputs) {
  if (inputs.size() != inputs_.size()) {
    throw unusable(graph_.file, "the graph takes {} inputs, but {} were given", inputs_.size(),
                   inputs.size());
  }
  std::vector<Shape> shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs_[i]->type.admits(inputs[i].type())) {
      throw unusable(graph_.file, "input \"{}\" must be {}, but is {}", inputs_[i]->name,
                     to_string(inputs_[i]->type), to_string(inputs[i].type()));
    }
    shapes.push_back(inputs[i].shape());
  }
  prepare(shapes);
}

std::vector<Tensor> Session::run(std::span<const Tensor> inputs) {
  prepare_for(inputs);
  return evaluate(inputs, {});
}

void Session::run_into(std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  prepare_for(inputs);
  const Plan& plan = prepared_.front().entry();
  if (outputs.size() != output_names().size()) {
    throw unusable(graph_.file, "the graph has {} outputs, but {} were given",
                   output_names().size(), outputs.size());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].has_data() || outputs[i].type() == plan.output_type(i)) continue;
    throw unusable(graph_.file, "output \"{}\" is {}, but its place is {}", output_names()[i],
                   to_string(plan.output_type(i)), to_string(outputs[i].type()));
  }
  std::vector<Tensor> results = evaluate(inputs, outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].has_data()) {
      outputs[i] = plan.owns_output(i) ? std::move(results[i]) : results[i].clone();
    } else if (!plan.owns_output(i)) {
      outputs[i].copy_from(results[i]);
    }
  }
}

std::vector<Tensor> Session::evaluate(std::span<const Tensor> inputs,
                                      std::span<const Tensor> places) {
  const DefaultFloatingPoint floating_point;
  context_.restart_iterations();
  if (!context_.options().precise) return prepared_.front().entry().run(inputs, places);
  std::vector<Tensor> wide(inputs.size());
  std::ranges::transform(inputs, wide.begin(), &Tensor::widened);
  return prepared_.front().entry().run(wide, places);
}

}  // namespace assay
