#include "verif/suite/examiner.h"

#include "io/formats.h"

#include "verif/suite/vendor.h"

namespace assay {

Examiner::Examiner(const TestCase& test, Options options)
    : test_(test),
      options_(std::move(options)),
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
  const bool is_known = declared != nullptr && declared->type.holds_elements() &&
                        declared->type.dtype != DType::Unknown;
  return is_known ? declared->type : computed(output).value.type();
}

Path Examiner::result_in(const Path& folder, size_t output) const {
  return result_file(folder, outputs_[output].file);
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

// The output that holds the scales of this one's values, if there is one.
std::optional<size_t> Examiner::scales_of(size_t output, const Expectation& expected) const {
  const std::optional<StatedRule> stated = test_.stated_rule(outputs_[output].name);
  for (size_t other = 0; other < outputs_.size(); ++other) {
    const bool is_it =
        stated ? !stated->scales_output.empty() && outputs_[other].name == stated->scales_output
               : expected.scales && expected.scales->output == position_in_graph(other);
    if (is_it) return other;
  }
  return std::nullopt;
}

std::vector<Verdict> Examiner::judge(std::span<const Tensor> results) {
  std::vector<Verdict> verdicts;
  for (size_t output = 0; output < results.size(); ++output) {
    Expectation usual = expectation(output);
    if (const auto scales = scales_of(output, usual))
      usual.scales = {position_in_graph(*scales), expectation(*scales).reference, results[*scales]};
    Verdict& verdict = verdicts.emplace_back(assay::judge(results[output], usual));
    if (verdict.is_compliant()) continue;
    if (!flushed_) flushed_.emplace(graph_, inputs(), options_);
    verdict = flushed_->excuse(position_in_graph(output), results[output], usual).value_or(verdict);
  }
  return verdicts;
}

}  // namespace assay
