// Matches a call's arrays to a graph's inputs and outputs.
#pragma once

#include "python/bindings/arrays.h"

namespace assay::python {

// `arguments` are arrays in the graph's order, or one dict of them by name. `keywords` names more.
std::vector<Tensor> inputs_from(const Graph& graph, const std::vector<TensorDeclaration>& declared,
                                const py::tuple& arguments, const py::dict& keywords, Loans& loans);

// Takes a list in the order of the outputs' `names`, a dict, or the only array. An output that has
// no array, or None, gets a null object. `argument` names `arrays` in messages.
std::vector<py::object> one_for_each(py::handle arrays, const std::vector<std::string>& names,
                                     std::string_view argument);

}  // namespace assay::python
