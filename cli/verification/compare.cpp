// assay compare, assay explain and assay plant
#include "verif/compare/compare.h"

#include "cli/commands/model.h"
#include "cli/commands/samples.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/tensor_files.h"
#include "cli/verification/commands.h"
#include "cli/verification/interruption.h"
#include "io/npy.h"
#include "verif/report/results.h"
#include "verif/suite/examiner.h"

namespace assay::cli {
namespace {

// A graph, and one set of inputs for it.
struct Subject {
  explicit Subject(const RunArguments& arguments)
      : descriptor(describe_model(arguments.model)), graph(load_graph(descriptor, arguments)) {
    Session session(graph, arguments.options);
    const Samples samples = find_samples(session, descriptor, arguments);
    if (samples.each.size() > 1)
      throw unusable("", "this command takes one sample, but -i gives {}", samples.each.size());
    inputs =
        inputs_of(session, samples, samples.each.empty() ? Sample() : samples.each[0], arguments);
    sources = {descriptor.graph_path(),
               descriptor.path.empty() ? descriptor.graph_path() : descriptor.path};
    for (const NamedFile& input : samples.files) sources.push_back(input.file);
  }

  Descriptor descriptor;
  Graph graph;
  std::vector<Tensor> inputs;
  std::vector<Path> sources;
};

Comparison compare_with(const Subject& subject, const CompareArguments& arguments) {
  StatusLine status;
  CompareOptions options{
      arguments.options, arguments.vendor, arguments.all, arguments.runs,
      [&](size_t run, const std::string& purpose) {
        status.show(fmt::format("vendor run {}: {:.56}", run, printable(purpose)));
      }};
  if (!arguments.dump.empty()) {
    options.vendor = arguments.dump;
    return compare_dump(subject.graph, subject.inputs, arguments.dump,
                        subject.descriptor.resolve(subject.descriptor.outputs, ""), options);
  }
  if (!arguments.fault.empty()) {
    const Fault& fault = find_fault(arguments.fault);
    options.vendor = fmt::format("Assay with {}", fault.name);
    return assay::compare(subject.graph, subject.inputs, assay_as_vendor(&fault, arguments.options),
                          options);
  }
  const VendorCommand command(arguments.vendor, arguments.timeout, Interruption::flag());
  // Only while the vendor runs is there anything to clean up.
  const auto vendor = [&](const Graph& graph, std::span<const Tensor> inputs) {
    const Interruption interruption;
    return command(graph, inputs);
  };
  return assay::compare(subject.graph, subject.inputs, vendor, options);
}

}  // namespace

Status compare(const CompareArguments& arguments) {
  if (arguments.vendor.empty() && arguments.dump.empty() && arguments.fault.empty())
    throw unusable("", "give --vendor CMD or --vendor-dump DIR; see --help");
  const Subject subject(arguments);
  const ReportFolder folder(arguments.output_directory, subject.sources);
  const Comparison comparison = compare_with(subject, arguments);
  folder.write(comparison, arguments.options);
  fmt::print("{}", (arguments.json ? comparison_json : comparison_text)(comparison, &folder));
  return comparison.status();
}

Status explain(const ExplainArguments& arguments) {
  const Subject subject(arguments);
  const Explanation explanation =
      assay::explain(subject.graph, subject.inputs, parse_element(subject.graph, arguments.element),
                     arguments.options);
  fmt::print("{}", arguments.json ? explanation_json(explanation)
                                  : explanation.text(arguments.every_term));
  return Status::Valid;
}

Status plant(const PlantArguments& arguments) {
  const Fault& fault = find_fault(arguments.fault);
  const TestCase test(arguments.test);
  Examiner examiner(test, arguments.options);
  const std::vector<Tensor> outputs =
      Planted(&fault, examiner.graph(), examiner.options()).session().run(examiner.inputs());
  const Descriptor& descriptor = test.descriptor();
  OutputFiles files;
  protect_sources(files, descriptor, descriptor.resolve(descriptor.inputs, descriptor.directory));
  Json report = json_report(Status::Valid);
  for (size_t i = 0; i < examiner.outputs().size(); ++i) {
    const Path file = arguments.folder / examiner.outputs()[i].file;
    write_npy(files, file, outputs[examiner.position_in_graph(i)]);
    report["outputs"].push_back({{"name", examiner.outputs()[i].name}, {"file", file.string()}});
  }
  files.commit();
  if (arguments.json) print(report);
  return Status::Valid;
}

}  // namespace assay::cli
