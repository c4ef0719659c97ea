#include "cli/tensor_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats.h"
#include "io/npy.h"
#include "io/npz.h"

namespace assay::cli {
namespace {

std::string role_of(const TensorDeclaration& input) {
  return fmt::format("input \"{}\"", input.name);
}

}  // namespace

Tensor read_input(const Session& session, size_t input, const Path& file) {
  const TensorDeclaration& declared = *session.inputs()[input];
  if (extension_of(file) == ".npz") {
    Npz archive(file);
    for (size_t i = 0; i < archive.names().size(); ++i) {
      if (session.graph().find_input(archive.names()[i]) != input) continue;
      return to_input(session, input, archive.read(i, declared.type));
    }
  }
  return read_tensor(file, declared.type, role_of(declared), declared.is_unsigned);
}

Tensor to_input(const Session& session, size_t input, const Array& array) {
  const TensorDeclaration& declared = *session.inputs()[input];
  return to_tensor(array, declared.type, role_of(declared), declared.is_unsigned);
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
    positions.push_back(session.graph().output_position(file.name));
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
  for (const NamedFile& input : inputs) {
    output.protect(input.file);
    if (std::filesystem::exists(scale_file(input.file))) output.protect(scale_file(input.file));
  }
}

}  // namespace assay::cli
