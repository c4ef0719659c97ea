// What tosa_assay.Builder calls. Operators and composites go by name, so none is listed here.
#include "builder/builder.h"

#include <fmt/format.h>
#include <pybind11/functional.h>

#include "builder/composites/table.h"
#include "builder/hash.h"
#include "builder/literals.h"
#include "builder/operator_call.h"
#include "core/text.h"
#include "io/formats.h"
#include "ops/registry.h"
#include "python/bindings/bindings.h"

namespace assay::python {
namespace {

// As in Python's own slices, a bound beyond 64 bits is clamped.
std::optional<int64_t> slice_bound(const py::object& bound) {
  if (bound.is_none()) return std::nullopt;
  const int64_t value = PyNumber_AsSsize_t(bound.ptr(), nullptr);
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return value;
}

// Types that TOSA lacks widen to int64 or fp64, which adapt as plain numbers do.
Tensor literal_array(py::handle object) {
  const py::array array = array_over(object);
  if (array.size() == 0) return Tensor::uninitialised({DType::Int64, {0}});
  if (array.dtype().kind() == 'u') return tensor_from(array, {DType::Int64, {}, true}, "the array");
  if (!array.dtype().equal(py::dtype::of<double>())) return tensor_from(array);
  const py::array_t<double, py::array::c_style> dense(array);
  Tensor tensor =
      Tensor::uninitialised({DType::Fp64, {array.shape(), array.shape() + array.ndim()}});
  std::copy_n(dense.data(), dense.size(), tensor.data<double>());
  return tensor;
}

Argument argument_from(py::handle object, int64_t depth = 0) {
  PyObject* const raw = object.ptr();
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyFloat_Check(raw)) return object.cast<double>();
  if (PyLong_Check(raw)) {
    int overflow = 0;
    const int64_t value = PyLong_AsLongLongAndOverflow(raw, &overflow);
    return overflow == 0 ? Argument(value)
                         : Argument(double{py::float_(py::cast<py::object>(object))});
  }
  if (PyUnicode_Check(raw)) return object.cast<std::string>();
  if (PyBytes_Check(raw)) return Bytes(object.cast<std::string>());
  if (raw == Py_Ellipsis) return Ellipsis{};
  if (PySlice_Check(raw)) {
    return Slice{slice_bound(object.attr("start")), slice_bound(object.attr("stop")),
                 slice_bound(object.attr("step")).value_or(1)};
  }
  if (PyList_Check(raw) || PyTuple_Check(raw) || PyRange_Check(raw) || PyDict_Check(raw)) {
    if (depth > level_none.max_rank) throw mistake("lists nest deeper than any rank");
    Arguments items;
    for (const py::handle item :
         PyDict_Check(raw) ? object.attr("items")() : py::cast<py::object>(object)) {
      items.push_back(argument_from(item, depth + 1));
    }
    return items;
  }
  if (py::hasattr(object, "_handle")) return object.attr("_handle").cast<Symbol>();
  if (PyType_Check(raw) || py::isinstance<py::dtype>(object)) {
    const py::dtype type = py::dtype::from_args(py::cast<py::object>(object));
    const DType dtype = dtype_for(type);
    return dtype != DType::Unknown ? Argument(dtype) : Argument(std::string(py::str(type)));
  }
  if (PyCallable_Check(raw) != 0) {
    return Partition([function = py::cast<py::object>(object)](int64_t size) {
      return integers_from(argument_from(function(size)), "the sizes");
    });
  }
  return literal_array(object);
}

Arguments arguments_from(py::handle objects) {
  return items_from(argument_from(objects), "the inputs");
}

TensorType stated_type(py::handle dtype, py::handle shape) {
  return {dtype_from(argument_from(dtype), "dtype"), integers_from(argument_from(shape), "shape"),
          shape.is_none()};
}

AttributeMap stated_attributes(const py::dict& keywords) {
  AttributeMap attributes;
  for (const auto& [name, value] : keywords) {
    attributes[py::str(name)] =
        py::isinstance<py::bytes>(value)
            ? Bytes(value.cast<std::string>())
            : std::visit([](auto held) { return AttributeValue(std::move(held)); },
                         value.cast<std::variant<bool, int64_t, std::string, Ints>>());
  }
  return attributes;
}

// For each name that call() takes: its documentation, and whether it gives a list of any length.
py::dict describe_calls() {
  py::dict calls;
  for (const Declaration& op : all_operators()) {
    for (const std::string& name : {std::string(op.name), lower_case(op.name)}) {
      calls[py::str(name)] = py::make_tuple(
          fmt::format("{}({})\n\n{}.", name, fmt::join(parameters_of(op), ", "), op.summary),
          !op.outputs.empty() && op.outputs.back().kind == Operand::List);
    }
  }
  for (const Composite& composite : all_composites()) {
    calls[py::str(composite.name)] = py::make_tuple(
        fmt::format("{}\n\n{}.", composite.signature(), composite.summary), composite.gives_list);
  }
  return calls;
}

void bind_symbol(py::module_& module) {
  py::class_<Symbol>(module, "SymbolHandle")
      .def_property_readonly("name", &Symbol::name)
      .def_property_readonly("dtype", [](const Symbol& self) { return name_of(self.dtype()); })
      .def_property_readonly("shape", &Symbol::shape)
      .def("value",
           [](const Symbol& self) {
             return self.value().has_data() ? array_from(self.value().clone()) : py::none();
           })
      .def("named", &Symbol::named)
      .def("same", [](const Symbol& self, const Symbol& other) { return self == other; });
}

}  // namespace

void bind_builder(py::module_& module) {
  bind_symbol(module);
  module.def("builder_calls", describe_calls);
  module.def("structural_hash",
             [](py::handle source) { return structural_hash(graph_from(source)); });

  py::class_<Builder>(module, "BuilderHandle")
      .def(py::init([](const std::string& version, bool is_checked) {
        Graph graph;
        set_version(graph, version);
        return is_checked ? Builder(graph.version) : Builder::unchecked(graph.version);
      }))
      .def("set_location", &Builder::set_location)
      .def("input", [](Builder& self, const std::string& name, py::handle dtype,
                       py::handle shape) { return self.input(stated_type(dtype, shape), name); })
      .def("output", [](Builder& self, py::handle value,
                        const std::string& name) { self.output(argument_from(value), name); })
      .def("constant",
           [](Builder& self, py::handle values, py::handle dtype) {
             return self.constant(argument_from(values), argument_from(dtype));
           })
      .def("variable",
           [](Builder& self, const std::string& name, py::handle initial, py::handle dtype,
              py::handle shape) {
             return self.variable(
                 name,
                 initial.is_none() ? Tensor(stated_type(dtype, shape)) : argument_from(initial),
                 argument_from(dtype));
           })
      .def("variable_read", &Builder::variable_read)
      .def("variable_write",
           [](Builder& self, const Symbol& variable, py::handle value) {
             self.variable_write(variable, argument_from(value));
           })
      .def("call",
           [](Builder& self, const std::string& name, py::handle positional,
              const py::dict& keywords) {
             NamedArguments named;
             for (const auto& [key, value] : keywords) named[py::str(key)] = argument_from(value);
             return self.call(name, arguments_from(positional), named);
           })
      .def("cond_if",
           [](Builder& self, py::handle condition, const Builder::Body& then,
              const Builder::Body& otherwise, py::handle inputs) {
             return self.cond_if(argument_from(condition), then, otherwise, arguments_from(inputs));
           })
      .def("while_loop",
           [](Builder& self, const Builder::Body& condition, const Builder::Body& body,
              py::handle inputs) {
             return self.while_loop(condition, body, arguments_from(inputs));
           })
      .def("declare", [](Builder& self, py::handle dtype,
                         py::handle shape) { return self.declare(stated_type(dtype, shape)); })
      .def("connect",
           [](Builder& self, const std::string& op, const Symbols& inputs, const Symbols& outputs,
              const py::dict& attributes) {
             self.connect(op, inputs, outputs, stated_attributes(attributes));
           })
      .def("add_block", &Builder::add_block)
      .def("build", [](const Builder& self,
                       const py::dict& options) { return make_model(self.build(), options); })
      .def("save", [](const Builder& self, const Path& path) {
        OutputFiles files;
        write_graph(files, path, self.build());
        files.commit();
      });
}

}  // namespace assay::python
