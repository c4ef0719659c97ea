// A test as it lies in a folder: a descriptor, a graph, inputs or their recipes, and perhaps
// goldens. docs/verification.md describes the files.
#pragma once

#include <optional>

#include "core/context.h"
#include "core/graph.h"
#include "ops/needs.h"
#include "verif/accuracy/judge.h"
#include "verif/descriptor/descriptor.h"

namespace assay {

// The names of the files beside an output's own.
inline std::string golden_file(const std::string& output) { return "expected-" + output; }
inline std::string precise_file(const std::string& output) { return "precise-" + output; }
inline std::string bounds_file(const std::string& output) { return "bounds_" + output; }

// Marks, in a descriptor's tags, an output that is judged by tolerance.
inline std::string tolerance_tag(const std::string& output) {
  return "network-tolerance:" + output;
}

struct StatedRule {
  accuracy::Rule rule;
  bool is_tolerance;
  DType dtype;
  std::string scales_output;  // if another output holds the scales of this one
};

class TestCase {
 public:
  // Takes a descriptor, its folder, or a bare graph.
  explicit TestCase(const Path& path) : TestCase(describe_model(path)) {}
  explicit TestCase(Descriptor descriptor);

  const Descriptor& descriptor() const { return descriptor_; }
  const std::string& operator_name() const { return operator_name_; }  // may be empty
  Status status() const { return status_; }                            // that the graph should get
  const Level& level() const { return level_; }
  bool wants_bounds() const { return wants_bounds_; }

  // Whether its stated requirements are within what the device has.
  bool suits(Features device) const;

  // The input, made by its recipe, if it has one and no file.
  std::optional<Tensor> generated_input(const NamedFile& input, const TensorType& type) const;

  // All the graph's inputs, in its order.
  std::vector<Tensor> inputs(const Graph& graph) const;

  std::optional<StatedRule> stated_rule(const std::string& output) const;

 private:
  Descriptor descriptor_;

  std::string operator_name_;
  Status status_ = Status::Valid;
  Level level_ = level_none;
  bool wants_bounds_ = false;
};

}  // namespace assay
