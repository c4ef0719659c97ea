// What the parts of the extension module, tosa_assay._native, share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "assay/model.h"
#include "python/bindings/arrays.h"

namespace assay::python {

void bind_model(py::module_& module);
void bind_drop_in(py::module_& module);
void bind_verification(py::module_& module);
void bind_compare(py::module_& module);
void bind_builder(py::module_& module);

// Takes a Model, the contents of a graph file, or a path as the `assay` command takes it.
Graph graph_from(py::handle source);

// Replaces the version, if one is named.
void set_version(Graph& graph, const std::optional<std::string>& name);

// These take the keywords of tosa_assay.load().
Options options_from(const py::dict& keywords);
Options options_from(const py::dict& keywords, Options defaults);
Model make_model(Graph graph, const py::dict& keywords);

// Names in a graph need not be valid UTF-8.
py::str str_from(std::string_view text);

}  // namespace assay::python
