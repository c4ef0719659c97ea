#include "cli/tensor_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats.h"
#include "io/npy.h"
#include "io/npz.h"

namespace assay::cli {
namespace {

Error unknown_name(const std::string& name, std::span<const std::string> names,
                   std::string_view kind, const std::string& file) {
  constexpr size_t most_listed = 12;
  const std::string known =
      fmt::format("\"{}\"{}", fmt::join(names.first(std::min(names.size(), most_listed)), "\", \""),
                  names.size() > most_listed ? " and more" : "");
  return unusable(file, "the graph has no {} \"{}\"; it has {}", kind, name,
                  names.empty() ? "none" : known);
}

std::vector<std::string> with_aliases(std::vector<std::string> names, const Aliases& aliases) {
  for (const auto& alias : aliases) names.push_back(alias.first);
  return names;
}

std::string role_of(const TensorDeclaration& input) {
  return fmt::format("input \"{}\"", input.name);
}

}  // namespace

size_t position_of(const std::string& name, const std::vector<std::string>& names,
                   std::string_view kind, const std::string& file) {
  const auto match = std::ranges::find(names, name);
  if (match == names.end()) throw unknown_name(name, names, kind, file);
  return match - names.begin();
}

size_t input_position(const Graph& graph, const std::string& name) {
  if (const auto position = graph.find_input(name)) return *position;
  throw unknown_name(name, with_aliases(graph.entry().inputs, graph.input_aliases), "input",
                     graph.file);
}

Tensor read_input(const Session& session, size_t input, const Path& file) {
  const TensorDeclaration& declared = *session.inputs()[input];
  if (extension_of(file) == ".npz") {
    Npz archive(file);
    for (size_t i = 0; i < archive.names().size(); ++i) {
      if (session.graph().find_input(archive.names()[i]) != input) continue;
      return to_input(session, input, archive.read(i));
    }
  }
  return read_tensor(file, declared.type, role_of(declared), declared.is_unsigned);
}

Tensor to_input(const Session& session, size_t input, const Array& array) {
  const TensorDeclaration& declared = *session.inputs()[input];
  return to_tensor(array, declared.type, role_of(declared), declared.is_unsigned);
}

std::vector<Tensor> read_inputs(const Session& session, const std::vector<NamedFile>& files) {
  const Graph& graph = session.graph();
  std::vector<Tensor> inputs(session.inputs().size());
  for (const auto& [name, file] : files) {
    const size_t i = input_position(graph, name);
    if (inputs[i].has_data()) throw unusable(file, "input \"{}\" is given twice", name);
    inputs[i] = read_input(session, i, file);
  }
  return inputs;
}

void require_all_inputs(const Session& session, const std::vector<Tensor>& inputs,
                        std::string_view advice) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].has_data()) continue;
    const TensorDeclaration& input = *session.inputs()[i];
    throw unusable(session.graph().file, "input \"{}\" ({}) is not given; {}", input.name,
                   to_string(input.type), advice);
  }
}

std::vector<size_t> find_outputs(const Session& session, const std::vector<NamedFile>& files) {
  std::vector<size_t> positions;
  positions.reserve(files.size());
  for (const NamedFile& file : files) {
    const Graph& graph = session.graph();
    const std::optional<size_t> position = graph.find_output(file.name);
    if (!position) {
      throw unknown_name(file.name, with_aliases(session.output_names(), graph.output_aliases),
                         "output", graph.file);
    }
    positions.push_back(*position);
  }
  return positions;
}

std::vector<size_t> find_variables(Session& session, const std::vector<NamedFile>& files) {
  std::vector<size_t> positions;
  for (const NamedFile& file : files) {
    const std::optional<size_t> position = session.variables().find(file.name);
    if (!position) {
      throw unknown_name(file.name, session.variables().names(), "variable", session.graph().file);
    }
    positions.push_back(*position);
  }
  return positions;
}

void read_variable(Session& session, size_t variable, const Path& file) {
  Variables& variables = session.variables();
  const std::string role = fmt::format("variable \"{}\"", variables.names()[variable]);
  variables[variable] = read_tensor(file, variables[variable].type(), role);
}

void write_variables(Session& session, const std::vector<NamedFile>& files, OutputFiles& output) {
  const std::vector<size_t> positions = find_variables(session, files);
  for (size_t i = 0; i < files.size(); ++i) {
    const Tensor& value = session.variables()[positions[i]];
    if (value.has_data()) write_npy(output, files[i].file, value);
  }
}

void protect_sources(OutputFiles& output, const Descriptor& descriptor,
                     const std::vector<NamedFile>& inputs) {
  if (!descriptor.path.empty()) output.protect(descriptor.path);
  output.protect(descriptor.graph_path());
  for (const NamedFile& input : inputs) output.protect(input.file);
}

}  // namespace assay::cli
