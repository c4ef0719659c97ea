// Builds a graph in code. docs/builder.md is the manual.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "builder/argument.h"
#include "builder/hash.h"
#include "builder/values.h"
#include "core/graph.h"

namespace assay {

// Each call infers its results' types and shapes, or throws an Error that says what is wrong.
// Copies of a Builder share one graph, which one thread at a time may use.
class Builder {
 public:
  explicit Builder(const Version& version = {});

  // For graphs that are faulty on purpose: see `declare` and below.
  static Builder unchecked(const Version& version = {});

  const Version& version() const;

  // An empty name asks for a made-up one.
  Symbol input(const std::string& name, const Argument& dtype, const Argument& shape);
  Symbol input(const TensorType& type, const std::string& name = {});
  void output(const Argument& value, const std::string& name = {});

  // An input of the sample's type. samples() then lists the values to run the graph on.
  Symbol input(const Tensor& sample, const std::string& name = {});
  const std::vector<Tensor>& samples() const;

  // Without a dtype a Tensor keeps its own, and numbers become bool, int32 or fp32.
  Symbol constant(const Argument& values, const Argument& dtype = {});

  // `initial` is as for a constant, or a Tensor without elements.
  Symbol variable(const std::string& name, const Argument& initial, const Argument& dtype = {});
  Symbol variable_read(const Symbol& variable);
  void variable_write(const Symbol& variable, const Argument& value);

  // A TOSA operator, such as "CONV2D". Its operands and then its attributes go by position or by
  // name, and "dtype" names the type of its result.
  Symbol op(const std::string& name, const Arguments& arguments, const NamedArguments& named = {});

  // The same, for any number of results. A composite's name, in lower case, calls the composite.
  Symbols call(const std::string& name, const Arguments& arguments,
               const NamedArguments& named = {});

  // Each body is called once, and uses this builder to make its block. It may use any symbol from
  // outside.
  using Body = std::function<Symbols(const Symbols& arguments)>;
  Symbols cond_if(const Argument& condition, const Body& then, const Body& otherwise,
                  const Arguments& inputs = {});
  Symbols while_loop(const Body& condition, const Body& body, const Arguments& inputs);

  // Where the next operators come from, for diagnostics; such as "model.py:88".
  void set_location(const std::string& location);

  // Leaves out what no output or variable needs. The builder can go on afterwards.
  Graph build() const;

  // Composites, which lower to standard operators. `assay ops NAME` describes each.
  Symbol shape_of(const Symbols& tensors, const Argument& axis = {});
  Symbol reshape(const Symbol& x, const Argument& shape);
  Symbol broadcast_to(const Symbol& x, const Argument& shape);
  Symbol dimshuffle(const Symbol& x, const Argument& pattern);
  Symbol add_axes(const Symbol& x, const Argument& axes);
  Symbol remove_axes(const Symbol& x, const Argument& axes);
  Symbol swap_axes(const Symbol& x, int64_t a, int64_t b);
  Symbol swap_axes_backward(const Symbol& grad, int64_t a, int64_t b);
  Symbol subtensor(const Symbol& x, const Argument& index);
  Symbol index_at(const Symbol& x, const Argument& axis, const Argument& index = {});
  Symbol set_subtensor(const Symbol& x, const Argument& index, const Argument& value);
  Symbol incr_subtensor(const Symbol& x, const Argument& index, const Argument& value);
  Symbols split(const Symbol& x, const Argument& parts_or_sizes, int64_t axis = 0);
  Symbol concat(const Symbols& tensors, int64_t axis = 0);
  Symbol param_pack_concat(const Symbols& tensors, const Argument& offsets = {});
  Symbols param_pack_split(const Symbol& x, const Argument& offsets, const Argument& shapes);
  Symbol relayout(const Symbol& x, const std::string& source, const std::string& target,
                  const Argument& channels = {});
  Symbol pad(const Symbol& x, const Argument& pairs, const std::string& mode = "constant",
             const Argument& value = {});
  Symbol pad_backward(const Symbol& grad, const Argument& pairs,
                      const std::string& mode = "constant");
  Symbol lerp(const Symbol& input, const Argument& end, const Argument& weight);
  Symbol select(const Argument& condition, const Argument& on_true, const Argument& on_false);

  // Only an unchecked builder has these. It adds just what it is told to: it never merges, drops or
  // converts, and takes inputs, constants and variables of any type.
  Symbol declare(const TensorType& type);
  Symbol append(const std::string& op, const Symbols& inputs, const TensorType& output,
                const AttributeMap& attributes = {});
  void connect(const std::string& op, const Symbols& inputs, const Symbols& outputs,
               const AttributeMap& attributes = {});
  void add_block(const std::string& name, const Builder& body);

 private:
  friend class WorkingGraph;
  friend class Symbol;

  explicit Builder(std::shared_ptr<WorkingGraph> work) : work_(std::move(work)) {}

  std::shared_ptr<WorkingGraph> work_;
};

}  // namespace assay
