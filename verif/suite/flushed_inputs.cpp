#include "verif/suite/flushed_inputs.h"

#include <cmath>
#include <utility>

#include "core/packing.h"
#include "numeric/formats.h"
#include "numeric/precision.h"

namespace assay {
namespace {

bool may_flush(DType dtype) {
  return has_format(dtype) && info(dtype).is_float && Precision::of(dtype).may_flush;
}

// Returns whether there were any. The elements are copied only then.
bool flush_subnormals(Tensor& tensor) {
  if (!may_flush(tensor.dtype())) return false;
  const double least = Precision::of(tensor.dtype()).normal_min;
  bool changed = false;
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    const double value = tensor.number(i);
    if (value == 0 || !(std::abs(value) < least)) continue;
    if (!std::exchange(changed, true)) tensor = tensor.clone();
    tensor.set_number(i, std::copysign(0.0, value));
  }
  return changed;
}

}  // namespace

std::vector<Golden> FlushedInputs::compute() const {
  Graph graph = graph_;
  std::vector<Tensor> inputs(inputs_.begin(), inputs_.end());
  bool changed = false;
  for (Tensor& input : inputs) changed |= flush_subnormals(input);
  for (Block& block : graph.blocks) {
    for (TensorDeclaration& tensor : block.tensors) {
      if (!may_flush(tensor.type.dtype) || !tensor.type.holds_elements() ||
          packing_fault(tensor.type, tensor.data)) {
        continue;
      }
      Tensor value = unpack(tensor.type, tensor.data);
      if (!flush_subnormals(value)) continue;
      tensor.data = pack(value);
      changed = true;
    }
  }
  if (!changed) return {};
  try {
    return Oracle(graph, options_).goldens(inputs);
  } catch (const Error&) {
    return {};  // Flushing made the graph unpredictable, as a zero base does for POW.
  }
}

std::optional<Verdict> FlushedInputs::excuse(size_t output, const Tensor& result,
                                             const Expectation& usual) {
  // Of the operators that give integers, only ARGMAX could differ, and it may not flush.
  if (!info(result.dtype()).is_float && result.dtype() != DType::Bool) return std::nullopt;
  if (!goldens_) goldens_ = compute();
  if (goldens_->empty()) return std::nullopt;
  Expectation expectation = (*goldens_)[output].expectation;
  if (has_bounds(usual.rule) && !expectation.bounds.has_data()) return std::nullopt;
  expectation.rule = usual.rule;
  if (expectation.scales && usual.scales) expectation.scales->result = usual.scales->result;
  const Verdict verdict = judge(result, expectation);
  return verdict.is_compliant() ? std::optional(verdict) : std::nullopt;
}

}  // namespace assay
