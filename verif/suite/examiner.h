// Judges an implementation's outputs for one test.
#pragma once

#include <optional>

#include "verif/accuracy/oracle.h"
#include "verif/descriptor/test_case.h"
#include "verif/suite/flushed_inputs.h"

namespace assay {

class Examiner {
 public:
  // `options.level` is replaced by the test's.
  Examiner(const TestCase& test, Options options);

  const TestCase& test() const { return test_; }
  const Options& options() const { return options_; }
  const Graph& graph() const { return graph_; }
  const std::vector<Tensor>& inputs();

  // The outputs that the test names, with the files in which an implementation gives them.
  const std::vector<NamedFile>& outputs() const { return outputs_; }
  size_t position_in_graph(size_t output) const {
    return graph_.output_position(outputs_[output].name);
  }

  TensorType type_of(size_t output);

  // The output's file in an implementation's folder: under its own name or else as .bin.
  Path result_in(const Path& folder, size_t output) const;

  // Throws if the file does not hold the output's type and shape.
  Tensor read_result(size_t output, const Path& file);

  // Goldens that the test stores are used as they are; the rest are computed.
  // `results` has one for each output, as values may have to be judged with their scales.
  std::vector<Verdict> judge(std::span<const Tensor> results);

 private:
  const Golden& computed(size_t output);
  Expectation expectation(size_t output);
  std::optional<size_t> scales_of(size_t output, const Expectation& expected) const;

  const TestCase& test_;
  Options options_;
  Graph graph_;
  std::vector<NamedFile> outputs_;
  std::optional<std::vector<Tensor>> inputs_;
  std::vector<Golden> computed_;
  std::optional<FlushedInputs> flushed_;
};

}  // namespace assay
