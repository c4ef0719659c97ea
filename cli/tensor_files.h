// Connects a session's tensors to the files that the user named. Both programs use it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/array.h"
#include "runtime/session.h"
#include "verif/descriptor/descriptor.h"

namespace assay::cli {

// The position of `name` in `names`. If it has none, the error lists those that the graph has.
size_t position_of(const std::string& name, const std::vector<std::string>& names,
                   std::string_view kind, const std::string& file);

// The same for the graph's inputs, which also answer to their aliases.
size_t input_position(const Graph& graph, const std::string& name);

Tensor read_input(const Session& session, size_t input, const Path& file);
Tensor to_input(const Session& session, size_t input, const Array& array);

// One tensor for each input of the graph. One that no file gives has no elements.
std::vector<Tensor> read_inputs(const Session& session, const std::vector<NamedFile>& files);

// Throws if an input has no elements. `advice` says how to give it.
void require_all_inputs(const Session& session, const std::vector<Tensor>& inputs,
                        std::string_view advice);

// The positions of these outputs among the graph's.
std::vector<size_t> find_outputs(const Session& session, const std::vector<NamedFile>& files);

// The positions of these variables among the session's.
std::vector<size_t> find_variables(Session& session, const std::vector<NamedFile>& files);

void read_variable(Session& session, size_t variable, const Path& file);

// A variable that has no value yet has no file.
void write_variables(Session& session, const std::vector<NamedFile>& files, OutputFiles& output);

void protect_sources(OutputFiles& output, const Descriptor& descriptor,
                     const std::vector<NamedFile>& inputs);

}  // namespace assay::cli
