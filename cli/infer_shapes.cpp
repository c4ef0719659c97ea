// A front with the interface of Arm's infer_shapes, which ExecuTorch starts for symbolic shapes.
#include "cli/guard.h"
#include "io/formats.h"
#include "runtime/shapes.h"
#include "verif/descriptor/descriptor.h"

namespace assay::cli {
namespace {

constexpr std::string_view usage = R"(Usage: infer_shapes REQUEST.json

REQUEST.json names a graph and the shapes of its dynamic inputs:
  {"tosa_file": "model.tosa", "shapes": {"x": [1, 224, 224, 3]}}
The graph with every shape resolved is written beside it, as resolved_model.tosa.
)";

Status infer_shapes(const std::vector<std::string_view>& arguments) {
  if (arguments.size() != 1) throw unusable("", "give one JSON file; see --help");
  if (arguments.front() == "--help" || arguments.front() == "-h") {
    fmt::print("{}", usage);
    return Status::Valid;
  }
  const ShapeRequest request = read_shape_request(arguments.front());
  Graph graph = read_graph(request.graph);
  for (const auto& [name, shape] : request.shapes) fix_input_shape(graph, name, shape);
  resolve_shapes(graph);

  const Path output =
      request.graph.parent_path() / ("resolved_" + request.graph.stem().string() + ".tosa");
  OutputFiles files;
  files.protect(arguments.front());
  files.protect(request.graph);
  write_graph(files, output, graph);
  files.commit();
  fmt::print("{}\n", printable(output.string()));
  return Status::Valid;
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  return assay::cli::guarded([&] { return assay::cli::infer_shapes({argv + 1, argv + argc}); });
}
