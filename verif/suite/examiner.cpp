#include "verif/suite/examiner.h"

#include <algorithm>
#include <cmath>

#include "core/packing.h"
#include "io/formats.h"
#include "numeric/formats.h"
#include "numeric/precision.h"

namespace assay {
namespace {

// Returns whether there were any.
bool flush_subnormals(Tensor& tensor) {
  if (!info(tensor.dtype()).is_float || !Precision::of(tensor.dtype()).may_flush) return false;
  const double least = Precision::of(tensor.dtype()).normal_min;
  bool changed = false;
  tensor = tensor.clone();
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    const double value = tensor.number(i);
    if (value == 0 || !(std::abs(value) < least)) continue;
    tensor.set_number(i, std::copysign(0.0, value));
    changed = true;
  }
  return changed;
}

}  // namespace

Examiner::Examiner(const TestCase& test, Options options)
    : test_(test),
      options_(options),
      graph_(read_graph(test.descriptor().graph_path())),
      outputs_(test.descriptor().resolve(test.descriptor().outputs, "")) {
  options_.level = test.level();
  if (outputs_.empty()) outputs_ = files_named_after(graph_.entry().outputs, "");
}

const std::vector<Tensor>& Examiner::inputs() {
  if (!inputs_) inputs_ = test_.inputs(graph_);
  return *inputs_;
}

const Golden& Examiner::computed(size_t output) {
  if (computed_.empty()) computed_ = Oracle(graph_, options_).goldens(inputs());
  return computed_[position_in_graph(output)];
}

TensorType Examiner::type_of(size_t output) {
  const std::string& name = graph_.entry().outputs[position_in_graph(output)];
  const TensorDeclaration* declared = graph_.entry().find({name}).front();
  const bool is_known =
      declared != nullptr && declared->type.holds_elements() && has_format(declared->type.dtype);
  return is_known ? declared->type : computed(output).value.type();
}

Path Examiner::result_in(const Path& folder, size_t output) const {
  const Path named = folder / outputs_[output].file;
  const Path raw = Path(named).replace_extension(".bin");
  return !std::filesystem::exists(named) && std::filesystem::exists(raw) ? raw : named;
}

Tensor Examiner::read_result(size_t output, const Path& file) {
  return read_tensor(file, type_of(output), fmt::format("output \"{}\"", outputs_[output].name));
}

Expectation Examiner::expectation(size_t output) {
  const TensorType type = type_of(output);
  const std::optional<StatedRule> stated = test_.stated_rule(outputs_[output].name);
  Expectation result =
      stated ? Expectation{stated->rule, stated->is_tolerance} : computed(output).expectation;

  const std::string file = outputs_[output].file;
  const auto stored = [&](const std::string& name, const TensorType& wanted) {
    const Path path = test_.descriptor().directory / name;
    const bool exists = !test_.descriptor().path.empty() && std::filesystem::exists(path);
    return exists ? read_tensor(path, wanted, "the golden") : Tensor();
  };
  Tensor reference;
  if (std::holds_alternative<accuracy::Exact>(result.rule))
    reference = stored(golden_file(file), type);
  if (!reference.has_data() && stated) reference = stored(precise_file(file), type.widened());
  result.reference = reference.has_data() ? reference : computed(output).expectation.reference;
  if (!has_bounds(result.rule)) return result;

  const Tensor bounds = stored(precise_file(bounds_file(file)), type.widened());
  result.bounds = bounds.has_data() ? bounds : computed(output).expectation.bounds;
  if (!result.bounds.has_data()) {
    throw unusable(test_.descriptor().path,
                   "the mode {} needs bounds, and the graph gives none for \"{}\"",
                   mode_of(result.rule), outputs_[output].name);
  }
  return result;
}

// The specification lets an operator flush subnormal inputs, so long as it flushes them all.
std::optional<Expectation> Examiner::with_inputs_flushed(size_t output, const Expectation& usual) {
  Graph graph = graph_;
  std::vector<Tensor> flushed = inputs();
  bool changed = false;
  for (Tensor& input : flushed) changed |= flush_subnormals(input);
  for (Block& block : graph.blocks) {
    for (TensorDeclaration& tensor : block.tensors) {
      if (!tensor.type.holds_elements() || packing_fault(tensor.type, tensor.data)) continue;
      Tensor value = unpack(tensor.type, tensor.data);
      changed |= flush_subnormals(value);
      tensor.data = pack(value);
    }
  }
  if (!changed) return std::nullopt;
  try {
    Expectation result =
        Oracle(graph, options_).goldens(flushed)[position_in_graph(output)].expectation;
    if (has_bounds(usual.rule) && !result.bounds.has_data()) return std::nullopt;
    result.rule = usual.rule;
    return result;
  } catch (const Error&) {
    return std::nullopt;  // Flushing made the graph unpredictable, as a zero base does for POW.
  }
}

Verdict Examiner::judge(size_t output, const Tensor& result) {
  const Expectation usual = expectation(output);
  Verdict verdict = assay::judge(result, usual);
  // Of the operators that give integers, only ARGMAX could differ, and it may not flush.
  const bool may_flush = info(result.dtype()).is_float || result.dtype() == DType::Bool;
  if (verdict.is_compliant() || !may_flush) return verdict;
  const std::optional<Expectation> flushed = with_inputs_flushed(output, usual);
  Verdict second = flushed ? assay::judge(result, *flushed) : verdict;
  return second.is_compliant() ? second : verdict;
}

}  // namespace assay
