// tosa_assay.Model and tosa_assay.load
#include <algorithm>

#include "api/elements.h"
#include "core/diagnostic.h"
#include "io/tosa_file.h"
#include "python/bindings/arguments.h"
#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"

namespace assay::python {
namespace {

// pybind11 makes a new dict of the keywords for each call, so this may change it.
py::object take_keyword(const py::kwargs& keywords, const char* name) {
  return keywords.empty() ? py::none() : keywords.attr("pop")(name, py::none());
}

py::list run_model(Model& model, const py::args& arguments, const py::kwargs& keywords) {
  const py::object out = take_keyword(keywords, "out");
  Loans loans;
  const std::vector<Tensor> inputs =
      inputs_from(model.graph(), model.inputs(), arguments, keywords, loans);

  const std::vector<TensorDeclaration>& declared = model.outputs();
  const auto role = [&](size_t i) { return role_of("the array for output", declared[i].name); };
  const std::vector<py::object> places =
      out.is_none() ? std::vector<py::object>(declared.size())
                    : one_for_each(out, model.graph().entry().outputs, "out");
  std::vector<Tensor> outputs(declared.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!places[i]) continue;
    const TensorType type = model.options().precise ? declared[i].type.widened() : declared[i].type;
    outputs[i] = loans.place(places[i], type, role(i), declared[i].is_unsigned);
  }

  without_gil([&] { model.run_into(inputs, outputs); });

  py::list results(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const bool owns_elements = outputs[i].buffer().use_count() > 0;
    if (places[i] && owns_elements) copy_to_place(places[i], outputs[i], role(i));
    results[i] = places[i] ? places[i] : array_from(outputs[i], declared[i].is_unsigned);
  }
  return results;
}

py::dict intermediates_of(const Model& model, const py::args& arguments,
                          const py::kwargs& keywords) {
  const auto names =
      take_keyword(keywords, "names").cast<std::optional<std::vector<std::string>>>();
  Loans loans;
  const std::vector<Tensor> inputs =
      inputs_from(model.graph(), model.inputs(), arguments, keywords, loans);
  py::dict arrays;
  if (names && names->empty()) return arrays;
  const auto compute = [&] {
    return model.intermediates(inputs, names.value_or(std::vector<std::string>()));
  };
  for (const auto& [name, value] : without_gil(compute)) arrays[str_from(name)] = array_from(value);
  return arrays;
}

py::dict variables_of(const Model& model) {
  py::dict arrays;
  for (const std::string& name : model.variable_names()) {
    const Tensor value = model.variable(name);
    arrays[str_from(name)] = value.has_data() ? array_from(value) : py::none();
  }
  return arrays;
}

void set_variable(Model& model, const std::string& name, py::handle array) {
  const Tensor value = tensor_from(array, model.variable_type(name), role_of("variable", name));
  without_gil([&] { model.set_variable(name, value); });
}

Model load_model(py::handle source, const std::optional<std::string>& tosa_version,
                 const py::kwargs& keywords) {
  Graph graph = graph_from(source);
  set_version(graph, tosa_version);
  return make_model(std::move(graph), keywords);
}

std::string describe(const TensorDeclaration& tensor) {
  return fmt::format("{}: {}{}", printable(tensor.name), tensor.is_unsigned ? "u" : "",
                     to_string(tensor.type));
}

std::string describe(const std::vector<TensorDeclaration>& tensors) {
  std::string text;
  for (const TensorDeclaration& tensor : tensors) {
    text += (text.empty() ? "" : ", ") + describe(tensor);
  }
  return text;
}

void bind_tensor_info(py::module_& module) {
  using Info = TensorDeclaration;
  py::class_<Info>(module, "TensorInfo", "An input or output, as the graph declares it.")
      .def_property_readonly("name", [](const Info& self) { return str_from(self.name); })
      .def_property_readonly("type", [](const Info& self) { return name_of(self.type.dtype); })
      .def_property_readonly(
          "dtype", [](const Info& self) { return numpy_type(self.type.dtype, self.is_unsigned); })
      .def_property_readonly("shape",
                             [](const Info& self) -> py::object {
                               if (self.type.unranked) return py::none();
                               return py::tuple(py::cast(self.type.shape));
                             })
      .def("__repr__", [](const Info& self) { return str_from("<" + describe(self) + ">"); });
}

}  // namespace

void bind_model(py::module_& module) {
  bind_tensor_info(module);
  py::class_<Model>(module, "Model", "A graph that is loaded once, and run many times.")
      .def("run", run_model, "Evaluates the graph, and gives a list of its outputs.")
      .def("intermediates", intermediates_of,
           "Evaluates the graph, and gives its computed tensors, or those in `names`.")
      .def_property_readonly("inputs", &Model::inputs)
      .def_property_readonly("outputs", &Model::outputs)
      .def_property_readonly("tosa_version",
                             [](const Model& self) { return to_string(self.graph().version); })
      .def_property_readonly("variables", variables_of, "A copy of each variable's value.")
      .def("set_variable", set_variable, py::arg("name"), py::arg("value"))
      .def("reset_variables", &Model::reset_variables, py::call_guard<WithoutGil>())
      .def("save", &Model::save, py::arg("path"), py::call_guard<WithoutGil>(),
           "Writes the graph as .tosa, .json or .mlir.")
      .def(
          "to_bytes",
          [](const Model& self) { return py::bytes(serialise_tosa(self.graph()).text()); },
          "The contents of a .tosa file.")
      .def("__repr__", [](const Model& self) {
        return str_from(
            fmt::format("<Model ({}) -> ({})>", describe(self.inputs()), describe(self.outputs())));
      });
  module.def("load", load_model, py::arg("source"), py::kw_only(),
             py::arg("tosa_version") = py::none(),
             "Loads a graph from a path, or from the bytes of a file.");
}

}  // namespace assay::python
