// Branches and loops. A TOSA block sees only its inputs, so whatever a body uses from outside
// becomes a further operand, which a loop also carries round.
#include <set>

#include "builder/literals.h"
#include "builder/working_graph.h"

namespace assay {
namespace {

// Keeps a block the current one for as long as it lives.
class Inside {
 public:
  Inside(WorkingGraph& work, size_t scope) : work_(work) { work.open(scope); }
  ~Inside() { work_.close(); }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

 private:
  WorkingGraph& work_;
};

struct NamedBody {
  std::string role;  // "then" for the attribute then_graph
  const Builder::Body& body;
};

size_t trace(WorkingGraph& work, const NamedBody& source, const WorkingGraph::Ids& operands) {
  const size_t scope = work.new_scope(source.role);
  const Inside inside(work, scope);
  for (const WorkingGraph::Id id : operands) work.add_input(work[id].declaration.type);
  for (const Symbol& result : source.body(work.symbols(work.scope().inputs))) {
    work.add_output(work.local(result), "");
  }
  return scope;
}

// The step's inputs are those that the bodies get, followed by those that they capture.
WorkingGraph::Step trace_all(Builder& builder, const std::string& op, const Arguments& inputs,
                             std::initializer_list<NamedBody> bodies) {
  WorkingGraph& work = WorkingGraph::of(builder);
  WorkingGraph::Step step{.op{op}, .is_kept = true};
  for (const Argument& input : inputs) step.inputs.push_back(work.local(builder.constant(input)));

  const std::string location = work.location;
  std::set<WorkingGraph::Id> captured;
  for (const NamedBody& body : bodies) {
    const WorkingGraph::Scope& scope =
        work.scope(step.scopes.emplace_back(trace(work, body, step.inputs)));
    step.op.attributes[body.role + "_graph"] = scope.name;
    captured.insert(scope.captured.begin(), scope.captured.end());
  }
  work.location = location;

  for (const WorkingGraph::Id outer : captured) {
    step.inputs.push_back(work.local(outer));
    for (const size_t scope : step.scopes) {
      const Inside inside(work, scope);
      work.scope().inputs.push_back(work.local(outer));
    }
  }
  return step;
}

Symbols add_with_outputs_like(WorkingGraph& work, WorkingGraph::Step step,
                              const WorkingGraph::Ids& models) {
  for (const WorkingGraph::Id id : models)
    step.outputs.push_back(work.declare(work[id].declaration.type));
  return work.symbols(work.add(std::move(step)));
}

}  // namespace

Symbols Builder::cond_if(const Argument& condition, const Body& then, const Body& otherwise,
                         const Arguments& inputs) {
  const WorkingGraph::Id chooser = work_->local(constant(condition));
  WorkingGraph::Step step =
      trace_all(*this, "COND_IF", inputs, {{"then", then}, {"else", otherwise}});
  step.inputs.insert(step.inputs.begin(), chooser);
  return add_with_outputs_like(*work_, step, work_->scope(step.scopes.front()).outputs);
}

Symbols Builder::while_loop(const Body& condition, const Body& body, const Arguments& inputs) {
  const WorkingGraph::Step step =
      trace_all(*this, "WHILE_LOOP", inputs, {{"cond", condition}, {"body", body}});
  {
    const Inside inside(*work_, step.scopes.back());
    const WorkingGraph::Scope& scope = work_->scope();
    if (scope.outputs.size() != inputs.size()) {
      throw mistake("the loop carries {} tensors, and its body returns {}", inputs.size(),
                    scope.outputs.size());
    }
    for (size_t i = inputs.size(); i < scope.inputs.size(); ++i) {
      work_->add_output(scope.inputs[i], "");
    }
  }
  Symbols results = add_with_outputs_like(*work_, step, step.inputs);
  results.erase(results.begin() + std::ssize(inputs), results.end());
  return results;
}

}  // namespace assay
