#include "verif/compare/compare.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <tuple>

#include "runtime/shapes.h"
#include "verif/compare/cause.h"
#include "verif/compare/dump.h"
#include "verif/compare/locate.h"
#include "verif/compare/shrink.h"
#include "verif/report/markup.h"

namespace assay {
namespace {

// A cause imitates the vendor in this process, so it can be tried far more often.
constexpr size_t imitated_runs = 300;

// Descriptors are JSON, which cannot hold a name that is not UTF-8.
void spell_out_names(Graph& graph) {
  const auto spell_out = [](std::string& name) {
    if (as_utf8(name) == name) return;
    std::string spelled;
    for (const char c : name) {
      const auto byte = static_cast<unsigned char>(c);
      spelled += byte < 0x80 ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
    }
    name = spelled;
  };
  for (Block& block : graph.blocks) {
    for (TensorDeclaration& tensor : block.tensors) spell_out(tensor.name);
    for (auto* names : {&block.inputs, &block.outputs}) std::ranges::for_each(*names, spell_out);
    for (Operator& op : block.operators) {
      for (auto* names : {&op.inputs, &op.outputs}) std::ranges::for_each(*names, spell_out);
    }
  }
}

// The graph as any vendor can take it: some take no dynamic shapes.
Specimen specimen_of(Graph graph, std::vector<Tensor> inputs, const Options& options) {
  Session(graph, options).prepare_for(inputs);
  for (size_t i = 0; i < inputs.size(); ++i)
    fix_input_shape(graph, graph.entry().inputs[i], inputs[i].shape());
  resolve_shapes(graph);
  spell_out_names(graph);
  return {std::move(graph), std::move(inputs)};
}

Reproducer reproducer_of(const Finding& finding, const CompareOptions& options, Bench* bench) {
  Reproducer start{finding.specimen, finding.failure, bench != nullptr};
  if (!finding.causes.empty()) {
    Bench imitation(assay_as_vendor(finding.causes[0], options.options), options.options);
    Reproducer small = shrink(start, imitation, imitated_runs);
    small.is_confirmed = false;
    if (bench == nullptr) return small;
    auto failure = bench->test(small.specimen, "the reproducer");
    if (failure && failure->mismatch && failure->is_proven())
      return {std::move(small.specimen), *std::move(failure), true};
  }
  return bench != nullptr ? shrink(std::move(start), *bench, options.runs) : start;
}

// Between two captured tensors lie several operators. The cause shows which of them is to blame.
void narrow_by_cause(Finding& finding, const Options& options) {
  Bench imitation(assay_as_vendor(finding.causes[0], options), options);
  Comparison inside = locate(Trace(finding.specimen, options), imitation, false);
  if (inside.findings.empty()) return;
  Finding& part = inside.findings[0];
  std::erase_if(finding.group, [&](const OperatorLabel& label) {
    return std::ranges::count(part.group, label.name, &OperatorLabel::name) == 0;
  });
  const auto where = std::ranges::find(finding.group, part.where.name, &OperatorLabel::name);
  finding.where = where != finding.group.end() ? *where : part.where;
  if (finding.group.empty()) finding.group = part.group;
  finding.tensor = part.tensor;
  finding.specimen = std::move(part.specimen);
  finding.failure = std::move(part.failure);
}

// `bench` is null if there is no vendor to run.
void diagnose(Comparison& comparison, const CompareOptions& options, Bench* bench) {
  std::set<std::tuple<std::string, Failure::Kind, const Fault*>> kinds;
  for (Finding& finding : comparison.findings) {
    if (finding.failure.mismatch) {
      finding.causes =
          causes_of(finding.specimen, *finding.failure.mismatch, options.options, bench);
      if (bench == nullptr && finding.group.size() > 1 && !finding.causes.empty())
        narrow_by_cause(finding, options.options);
    }
    const std::optional<Mismatch>& mismatch = finding.failure.mismatch;
    if (mismatch) finding.patterns = patterns_of(*mismatch);
    const Fault* const cause = finding.causes.empty() ? nullptr : finding.causes[0];
    if (!kinds.emplace(finding.where.op, finding.failure.kind, cause).second) continue;
    if (mismatch && mismatch->verdict.worst) {
      finding.worst_element =
          explain(finding.specimen.graph, finding.specimen.inputs,
                  {mismatch->tensor, mismatch->verdict.worst->index}, options.options);
      finding.worst_element->op = finding.where;
    }
    finding.reproducer = reproducer_of(finding, options, bench);
    finding.reproducer->elements = elements_of(finding.reproducer->specimen, options.options);
  }
}

Comparison timed(const CompareOptions& options, FunctionRef<Comparison()> work) {
  const auto start = std::chrono::steady_clock::now();
  Comparison comparison = work();
  comparison.vendor = options.vendor;
  comparison.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return comparison;
}

}  // namespace

double Comparison::vendor_seconds() const {
  return std::accumulate(runs.begin(), runs.end(), 0.0,
                         [](double sum, const VendorRun& run) { return sum + run.seconds; });
}

Comparison compare(Graph graph, std::vector<Tensor> inputs, const Vendor& vendor,
                   const CompareOptions& options) {
  return timed(options, [&] {
    Bench bench(vendor, options.options, options.announce);
    Comparison comparison = locate(
        Trace(specimen_of(graph, inputs, options.options), options.options), bench, options.all);
    diagnose(comparison, options, &bench);
    comparison.runs = bench.runs();
    if (!bench.has_answered()) {
      comparison.notes.emplace_back(
          "The vendor ran none of the graphs that it was given. If that is a surprise, check its "
          "command.");
    }
    return comparison;
  });
}

Comparison compare_dump(Graph graph, std::vector<Tensor> inputs, const Path& folder,
                        const std::vector<NamedFile>& more, const CompareOptions& options) {
  return timed(options, [&] {
    const Trace trace(specimen_of(graph, inputs, options.options), options.options);
    std::vector<std::string> notes;
    Comparison comparison = locate_in(trace, read_dump(trace, folder, more, notes), options.all);
    comparison.notes = std::move(notes);
    comparison.is_from_dump = true;
    diagnose(comparison, options, nullptr);
    return comparison;
  });
}

}  // namespace assay
