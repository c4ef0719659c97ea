#include "cli/commands/model.h"

#include <charconv>
#include <sstream>

#include "io/formats.h"
#include "runtime/shapes.h"

namespace assay::cli {
namespace {

void fix_shape(Graph& graph, const std::string& argument) {
  const size_t equals = argument.rfind('=');
  const auto malformed = [&] {
    return unusable("", R"(--shape takes NAME=1,224,224,3, not "{}")", argument);
  };
  if (equals == std::string::npos) throw malformed();
  Shape shape;
  std::istringstream sizes(argument.substr(equals + 1));
  for (std::string text; std::getline(sizes, text, ',');) {
    int32_t size = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, size).ptr != end || size < 1) throw malformed();
    shape.push_back(size);
  }
  fix_input_shape(graph, argument.substr(0, equals), shape);
}

}  // namespace

Graph load_graph(const Descriptor& descriptor, const ModelArguments& arguments) {
  Graph graph = read_graph(descriptor.graph_path());
  graph.version = arguments.version.value_or(graph.version);
  for (const std::string& shape : arguments.shapes) fix_shape(graph, shape);
  return graph;
}

}  // namespace assay::cli
