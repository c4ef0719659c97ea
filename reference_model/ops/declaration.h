// An operator as the rest of Assay sees it, with its templates erased. declare.h makes these.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/call.h"
#include "kernels/tuned/tuned.h"
#include "ops/accuracy.h"
#include "ops/attributes.h"
#include "ops/needs.h"
#include "ops/site.h"

namespace assay {

// A line of the operator's table of arguments.
struct Operand {
  enum Kind : uint8_t {
    Plain,
    Weight,    // a tuned kernel prepares it ahead
    Constant,  // a compile-time constant, unless the device has EXT-DYNAMIC
    List,      // any number of tensors; always the last operand
    Variable,
    Optional,  // at most one on each side; absent when there is one operand fewer
  };

  std::string_view name;
  // One of the operator's type variables, a type such as "bool", or "any".
  std::string_view type;
  // Dimensions such as "[N,H,C]" or a whole shape such as "shape1". Equal names mean equal values.
  std::string_view shape;
  Kind kind = Plain;
  int min_rank = 0;
};

class Node;

struct TypeRow {
  Needs needs;
  std::vector<DType> types;          // one for each type variable; Unknown for an absent operand's
  std::optional<Needs> draft_needs;  // if the draft asks for less than 1.0 does
  std::unique_ptr<Node> (*make_node)();
};

// An operator's operands in fp64, with the types that they have in the graph.
struct PreciseCall : Call {
  std::span<const DType> row;
  const Node& node;  // widened
  bool draft;        // The graph follows the 1.1 draft, whose rules differ in places.
};

// One operator of a graph, with its attributes bound and its types fixed.
class Node {
 public:
  virtual ~Node() = default;

  virtual void bind(AttributeBinder& binder) = 0;
  virtual void check(Site& site) const = 0;

  // The definition. Throws an Error when a REQUIRE fails.
  virtual void evaluate(const Call& call) const = 0;

  // A faster equivalent of the definition followed by `epilogue`, or null. Its weights and
  // compile-time constants have their values.
  virtual std::unique_ptr<TunedKernel> tune(const Call& call, const Epilogue& epilogue) const = 0;

  // The tuned kernel where that takes the job, and else the definition.
  void run(const Call& call) const {
    const auto kernel = call.context.options().plain ? nullptr : tune(call, {});
    if (!kernel || !kernel->run(call.context, call.inputs, call.output())) evaluate(call);
  }

  // Appends this operator to the epilogue of the one that makes its first input, if it can. Its
  // compile-time constants have their values.
  virtual bool join(Epilogue& epilogue, const Call& call) const = 0;

  // 0 unless each output element is one and the same function of the input elements at its place.
  // It is then the rough work for one, where a vectorised addition is 1.
  virtual int element_cost(const Call& call) const = 0;

  // The same operator with fp64 for each floating-point type.
  virtual std::unique_ptr<Node> widened() const = 0;

  // Its kind depends only on the types, shapes and attributes.
  virtual accuracy::Rule accuracy(const PreciseCall& call) const = 0;

  // Fills the call's outputs with the bounds of a rule that has them. For a Range, it has two
  // outputs: the greatest results and the least.
  virtual void bounds(const PreciseCall& call) const = 0;
};

enum class Role : uint8_t {
  Compute,
  Constant,     // the output's value is stored in the graph
  Alias,        // the output shares the first input's elements
  Variable,     // keeps its order among its kind
  ControlFlow,  // runs other blocks
};

// What a tuned kernel can apply to its own results.
enum class Tuning : uint8_t { None, WithClamp, WithRescaleAndClamp };

struct Declaration {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> type_variables;
  std::vector<TypeRow> rows;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<const Rule*> rules;  // besides rule::general
  Role role;
  Tuning tuning;

  std::unique_ptr<Node> make_node(size_t row) const { return rows.at(row).make_node(); }
  int since_minor() const { return rows.front().needs.since_minor(); }

  std::vector<AttributeDescription> attributes() const {
    AttributeBinder describer;
    make_node(0)->bind(describer);
    return describer.descriptions();
  }
};

// The line that describes operand `i` of `count`, or null if there is none.
inline const Operand* operand_at(const std::vector<Operand>& operands, size_t i,
                                 size_t count = SIZE_MAX) {
  const size_t optional =
      std::ranges::find(operands, Operand::Optional, &Operand::kind) - operands.begin();
  if (count < operands.size() && i >= optional) ++i;
  if (i < operands.size()) return &operands[i];
  return !operands.empty() && operands.back().kind == Operand::List ? &operands.back() : nullptr;
}

}  // namespace assay
