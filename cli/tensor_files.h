// Connects a session's tensors to the files that the user named. Both programs use it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/array.h"
#include "runtime/session.h"
#include "verif/descriptor/descriptor.h"

namespace assay::cli {

Tensor read_input(const Session& session, size_t input, const Path& file);
Tensor to_input(const Session& session, size_t input, const Array& array);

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
