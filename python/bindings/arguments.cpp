#include "python/bindings/arguments.h"

#include <algorithm>

#include "api/elements.h"
#include "core/diagnostic.h"

namespace assay::python {

std::vector<Tensor> inputs_from(const Graph& graph, const std::vector<TensorDeclaration>& declared,
                                const py::tuple& arguments, const py::dict& keywords,
                                Loans& loans) {
  std::vector<Tensor> inputs(declared.size());
  const auto set = [&](size_t i, py::handle array) {
    const std::string role = role_of("input", declared[i].name);
    if (inputs[i].has_data()) throw unusable(graph.file, "{} is given twice", role);
    inputs[i] = loans.tensor(array, declared[i].type, role, declared[i].is_unsigned);
  };
  const auto set_by_name = [&](const py::dict& arrays) {
    for (const auto& [name, array] : arrays) set(graph.input_position(py::str(name)), array);
  };

  if (arguments.size() == 1 && py::isinstance<py::dict>(arguments[0])) {
    set_by_name(arguments[0]);
  } else if (arguments.size() > inputs.size()) {
    throw unusable(graph.file, "the graph takes {} inputs, but {} were given", inputs.size(),
                   arguments.size());
  } else {
    for (size_t i = 0; i < arguments.size(); ++i) set(i, arguments[i]);
  }
  set_by_name(keywords);

  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].has_data()) continue;
    throw unusable(graph.file, "input \"{}\" ({}) is not given", declared[i].name,
                   to_string(declared[i].type));
  }
  return inputs;
}

std::vector<py::object> one_for_each(py::handle arrays, const std::vector<std::string>& names,
                                     std::string_view argument) {
  std::vector<py::object> each(names.size());
  const auto set = [&](size_t i, py::handle array) {
    if (!array.is_none()) each[i] = py::reinterpret_borrow<py::object>(array);
  };
  if (py::isinstance<py::dict>(arrays)) {
    for (const auto& [key, array] : arrays.cast<py::dict>()) {
      const std::string name = py::str(key);
      if (std::ranges::count(names, name) == 0) throw unknown_name(name, names, "output", "");
      for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) set(i, array);
      }
    }
    return each;
  }
  const bool is_list = py::isinstance<py::list>(arrays) || py::isinstance<py::tuple>(arrays);
  const size_t given = is_list ? py::len(arrays) : 1;
  if (given != names.size()) {
    throw unusable("", "there are {} outputs, but {} has {}", names.size(), argument, given);
  }
  for (size_t i = 0; i < given; ++i) set(i, is_list ? py::object(arrays[py::int_(i)]) : arrays);
  return each;
}

}  // namespace assay::python
