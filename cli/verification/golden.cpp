// assay golden
#include "cli/commands/model.h"
#include "cli/commands/samples.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/tensor_files.h"
#include "cli/verification/commands.h"
#include "runtime/shapes.h"
#include "verif/descriptor/write_test.h"

namespace assay::cli {
namespace {

// Other implementations may not take dynamic shapes, so a test's are those of its inputs.
Graph with_shapes_of(Graph graph, const std::vector<Tensor>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i)
    fix_input_shape(graph, graph.entry().inputs[i], inputs[i].shape());
  resolve_shapes(graph);
  return graph;
}

// The one operator that computes something, if there is just one.
std::string subject_of(const Analysis& analysis) {
  std::string subject;
  for (const CheckedOperator& op : analysis.blocks.front().operators) {
    if (op.declaration->role != Role::Constant)
      subject = subject.empty() ? op.declaration->name : "NETWORK";
  }
  return subject.empty() ? "CONST" : subject;
}

Json write_one(Oracle& oracle, const std::vector<Tensor>& inputs, const Path& folder,
               OutputFiles& files) {
  const std::vector<Golden> goldens = oracle.goldens(inputs);
  const Analysis& analysis = oracle.session().analysis();
  const Graph graph = with_shapes_of(oracle.session().graph(), inputs);
  write_test(
      {graph, inputs, goldens, nullptr, subject_of(analysis), analysis.needs, analysis.fits_8k},
      folder, files);

  Json outputs = Json::array();
  for (const auto& [value, expectation] : goldens) {
    Json output = to_json(graph.entry().outputs[outputs.size()], value.type());
    output["judged_by"] = kind_of_verdict(expectation.is_tolerance);
    output["rule"] = mode_of(expectation.rule);
    outputs.push_back(std::move(output));
  }
  return {{"folder", folder.string()}, {"outputs", outputs}};
}

}  // namespace

Status golden(const RunArguments& arguments) {
  const Descriptor descriptor = describe_model(arguments.model);
  Oracle oracle(load_graph(descriptor, arguments), arguments.options);
  const Samples samples = find_samples(oracle.session(), descriptor, arguments);
  OutputFiles files;
  protect_sources(files, descriptor, samples.files);

  Json report = json_report(Status::Valid);
  const Path folder = arguments.output_directory;
  if (samples.each.empty()) {
    report["tests"].push_back(
        write_one(oracle, inputs_of(oracle.session(), samples, {}, arguments), folder, files));
  } else {
    Progress progress(samples.each.size(), "samples");
    FileNamer namer;
    for (const Sample& sample : samples.each) {
      naming_sample(sample, [&] {
        report["tests"].push_back(write_one(oracle,
                                            inputs_of(oracle.session(), samples, sample, arguments),
                                            folder / namer.stem_for(sample.name), files));
      });
      progress.advance();
    }
  }
  files.commit();

  if (arguments.json) {
    print(report);
    return Status::Valid;
  }
  for (const Json& output : report["tests"][0]["outputs"]) {
    fmt::print("\"{}\" is judged by {}\n", printable(output["name"].get<std::string>()),
               basis_of_verdict(output["judged_by"] == kind_of_verdict(true),
                                output["rule"].get<std::string>()));
  }
  const size_t count = report["tests"].size();
  fmt::print("{} test{} in {}\n", count, count == 1 ? "" : "s", printable(folder.string()));
  return Status::Valid;
}

}  // namespace assay::cli
