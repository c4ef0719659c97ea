// An operator in its place in a graph, as its checks see it.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/diagnostic.h"
#include "core/level.h"
#include "core/tensor.h"
#include "ops/needs.h"

namespace assay {

class Site {
 public:
  // Checks a block for these arguments and gives the types of its results, if it is sound.
  using SubgraphChecker = std::function<std::optional<std::vector<TensorType>>(
      Site& site, const std::string& block, std::span<Tensor* const> arguments)>;

  Site(const Level& level, std::span<Tensor* const> inputs, std::span<Tensor* const> outputs)
      : inputs(inputs), outputs(outputs), level_(level) {}

  // Inputs have static shapes. Constants have their values too; if an operand that checks depend on
  // is not constant, the checks run again when its value is known.
  const Tensor& input(size_t i = 0) const { return *inputs[i]; }
  const Tensor& output(size_t i = 0) const { return *outputs[i]; }

  // Returns `condition`. The message gives the values that break the rule.
  template <class... Values>
  bool error_if(bool condition, const Rule& rule, fmt::format_string<Values...> message,
                const Values&... values) {
    if (condition) violate(rule, fmt::vformat(message, fmt::make_format_args(values...)));
    return condition;
  }

  // Returns `holds`.
  template <class... Values>
  bool require(bool holds, const Rule& rule, fmt::format_string<Values...> message,
               const Values&... values) {
    if (!holds) violate(rule, fmt::vformat(message, fmt::make_format_args(values...)));
    return holds;
  }

  // Returns whether `value` is within the level's limit.
  bool level_check(int64_t value, int64_t Level::*limit, const Rule& rule, std::string_view what);

  // States the shape that the inputs and attributes give an output. That fills in its dynamic
  // dimensions, and breaks `rule` if the others differ.
  void expect_output(const Shape& shape, const Rule& rule, size_t i = 0);

  void need(Needs more) { needs = needs & more; }
  void violate(const Rule& rule, std::string detail);

  // Whether checks that rely on the earlier ones should stop.
  bool is_illegal() const;

  std::span<Tensor* const> inputs;
  std::span<Tensor* const> outputs;
  SubgraphChecker check_subgraph;
  bool draft = true;  // whether the graph may use TOSA 1.1

  // What the checks found.
  std::vector<Diagnostic> violations;
  Needs needs;
  bool fits_8k = true;

 private:
  const Level& level_;
};

}  // namespace assay
