// Ways in which implementations get TOSA wrong. Each is a small change to how an operator runs,
// made from outside the interpreter, so none of this is on the reference path.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/session.h"

namespace assay {

// One evaluation of an operator, which a fault may tamper with before and after the true one.
class FaultyCall {
 public:
  FaultyCall(const Operator& op, const Call& call);

  std::vector<Tensor> inputs;  // copies
  AttributeMap attributes;
  const Call& call;

  Tensor& output() const { return call.output(); }
  bool has(const std::string& attribute, const AttributeValue& value) const;

  // The true operator, on the inputs and attributes as they now are.
  void evaluate() { evaluate_into(output()); }
  void evaluate_into(Tensor& result);

  // Replaces each element with change(element, offset).
  static void edit(Tensor& tensor, FunctionRef<double(double, int64_t)> change);

  // An input as broadcast to the output's shape.
  double broadcast(size_t input, int64_t offset) const;

 private:
  std::string op_;
};

struct Fault {
  enum Source : uint8_t {
    Reported,  // modelled on a public bug report
    Observed,  // seen in a released tool
    Typical,   // a slip of a kind that implementations are prone to
  };

  std::string_view name;
  Source source;
  std::vector<std::string_view> operators;
  std::string_view description;
  void (*compute)(FaultyCall&);       // replaces those operators, unless null
  void (*rewrite)(Block&) = nullptr;  // a wrong optimisation of the graph

  // Whether the graph has any of its operators.
  bool concerns(const Graph& graph) const;
};

std::string_view name_of(Fault::Source source);

const std::vector<Fault>& catalogue();
const Fault& find_fault(std::string_view name);  // throws if there is none

// The two halves of the catalogue.
std::vector<Fault> operator_faults();
std::vector<Fault> graph_faults();

// A session that has a fault, or none if that is null.
class Planted final : private Observer {
 public:
  Planted(const Fault* fault, const Graph& graph, const Options& options);

  Session& session() { return session_; }

 private:
  bool substitutes(const Operator& op) const override;
  void substitute(const Operator& op, const Call& call) override;

  const Fault* fault_;
  Session session_;
};

}  // namespace assay
