// assay convert. Without --shape it does not validate, so that faulty graphs can be converted too.
#include "cli/commands/model.h"
#include "cli/json.h"
#include "cli/tensor_files.h"
#include "io/formats.h"
#include "runtime/shapes.h"

namespace assay::cli {
namespace {

// What only MLIR can say of the inputs and outputs.
std::vector<std::string> beyond_the_schema(const Graph& graph) {
  std::vector<std::string> notes;
  const Block& entry = graph.entry();
  const auto describe = [&](const std::vector<std::string>& names, const Aliases& aliases) {
    for (const auto& [alias, position] : aliases) {
      if (alias.starts_with("TosaInput_") || alias.starts_with("TosaOutput_")) continue;
      notes.push_back(fmt::format(R"("{}" now answers only to "{}")", alias, names[position]));
    }
    for (const TensorDeclaration* tensor : entry.find(names)) {
      if (tensor == nullptr || !tensor->is_unsigned) continue;
      notes.push_back(fmt::format(R"("{}" keeps its bits, but is now {})", tensor->name,
                                  name_of(tensor->type.dtype)));
    }
  };
  describe(entry.inputs, graph.input_aliases);
  describe(entry.outputs, graph.output_aliases);
  return notes;
}

}  // namespace

Status convert(const ConvertArguments& arguments) {
  const Descriptor descriptor = describe_model(arguments.model);
  Graph graph = load_graph(descriptor, arguments);
  if (!arguments.shapes.empty()) resolve_shapes(graph);

  OutputFiles files;
  protect_sources(files, descriptor, {});
  write_graph(files, arguments.output, graph);
  files.commit();

  std::vector<std::string> notes;
  if (extension_of(arguments.output) != ".mlir") notes = beyond_the_schema(graph);
  if (arguments.json) {
    Json report = json_report(Status::Valid);
    report["file"] = arguments.output;
    report["version"] = to_string(graph.version);
    report["notes"] = notes;
    print(report);
    return Status::Valid;
  }
  fmt::print("TOSA {}  -> {}\n", to_string(graph.version), printable(arguments.output));
  for (const std::string& note : notes) fmt::print("note: {}\n", printable(note));
  return Status::Valid;
}

}  // namespace assay::cli
