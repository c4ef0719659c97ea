// A loaded graph, ready to run many times. One thread at a time may use a Session.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include "core/context.h"
#include "core/graph.h"
#include "core/tensor.h"
#include "runtime/observer.h"
#include "runtime/variables.h"

namespace assay {

struct Analysis;

class Session {
 public:
  // Throws the graph's decisive violation, unless finding it must wait for the inputs' shapes.
  Session(Graph graph, const Options& options, Observer* observer = nullptr);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const Graph& graph() const { return graph_; }
  const std::vector<const TensorDeclaration*>& inputs() const { return inputs_; }
  const std::vector<std::string>& output_names() const { return graph_.entry().outputs; }
  Variables& variables() { return variables_; }
  Context& context() { return context_; }

  // For the shapes last prepared.
  const Analysis& analysis() const;

  // Validates and plans for inputs of these shapes. run() does that itself when it must.
  // No shapes stand for the declared ones.
  void prepare(const std::vector<Shape>& input_shapes);
  void prepare_for(std::span<const Tensor> inputs);

  // Inputs and outputs are in the graph's order. An output may share elements with an input or a
  // constant, so it must not be written.
  std::vector<Tensor> run(std::span<const Tensor> inputs);

  // Writes each output that has elements in place; those must overlap no input and no other
  // output. The rest get elements of their own, which may be written.
  void run_into(std::span<const Tensor> inputs, std::span<Tensor> outputs);

 private:
  struct Prepared;

  std::vector<Tensor> evaluate(std::span<const Tensor> inputs, std::span<const Tensor> places);

  Graph graph_;
  Context context_;
  Observer* observer_;
  Variables variables_;
  std::vector<const TensorDeclaration*> inputs_;
  std::list<Prepared> prepared_;  // the most recently used first
};

}  // namespace assay
