// The call behind tosa_assay.tosa_reference_model.run.
#include <algorithm>

#include "api/elements.h"
#include "api/recent_models.h"
#include "api/shape_ports.h"
#include "core/diagnostic.h"
#include "python/bindings/arguments.h"
#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"

namespace assay::python {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Arm's module ignores shapes, so its callers are loose with axes of size 1. Those cannot reorder
// the elements; any other difference could, and is refused.
py::object with_declared_shape(py::handle object, const TensorType& type) {
  auto same = py::reinterpret_borrow<py::object>(object);
  if (!py::isinstance<py::array>(object) || !type.is_static()) return same;
  const auto array = py::reinterpret_borrow<py::array>(object);
  const std::span shape(array.shape(), array.ndim());
  const bool differs_loosely = !std::ranges::equal(shape, type.shape) &&
                               squeezed({shape.begin(), shape.end()}) == squeezed(type.shape);
  return differs_loosely ? array.attr("reshape")(type.shape) : same;
}

// Arm's callers get arrays along with a bad status, though those hold nothing of use.
py::list blank_outputs(const Graph& graph, const Options& options) {
  py::list arrays;
  for (const TensorDeclaration* output : graph.entry().find(graph.entry().outputs)) {
    TensorType type = output != nullptr ? output->type : TensorType{DType::Fp64, {0}};
    if (options.precise) type = type.widened();
    if (!type.holds_elements() || type.bytes() > options.max_memory) type.shape = {0};
    Tensor zeros = Tensor::uninitialised(type);
    std::fill_n(zeros.data(), type.bytes(), std::byte{});
    arrays.append(codes_from(zeros));
  }
  return arrays;
}

std::vector<Tensor> tensors_for(const Graph& graph, const std::vector<TensorDeclaration>& declared,
                                const py::list& arrays, Loans& loans) {
  py::tuple arguments(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    arguments[i] = i < declared.size() ? with_declared_shape(arrays[i], declared[i].type)
                                       : py::object(arrays[i]);
  }
  return inputs_from(graph, declared, arguments, {}, loans);
}

// Bytes objects never change, so the graph's constants can stay in one.
Bytes sharing(const py::bytes& contents) {
  const std::string_view text = contents;
  const std::shared_ptr<PyObject> owner(contents.inc_ref().ptr(), [](PyObject* object) {
    const WithGil held;
    Py_DECREF(object);
  });
  return {owner, text.data(), text.size()};
}

// `is_loaded` says, after a failure, whether the graph had passed validation.
std::vector<Tensor> evaluate(const py::bytes& contents, const py::list& arrays,
                             const Options& options, bool& is_loaded) {
  static auto* const recent = new RecentModels;  // The GIL guards it, and it outlasts Python.
  Loans loans;
  std::shared_ptr<Model> model = recent->find(contents, options);
  if (!model) {
    const Bytes shared = sharing(contents);
    Graph graph = without_gil([&] { return graph_from_bytes(shared); });
    if (has_shape_ports(graph)) {
      const std::vector<Tensor> inputs =
          tensors_for(graph, declarations_of(graph.entry(), graph.entry().inputs), arrays, loans);
      return without_gil([&] { return run_with_shape_ports(graph, inputs, options); });
    }
    model = without_gil([&] { return std::make_shared<Model>(std::move(graph), options); });
    recent->keep(shared, model);
  }
  is_loaded = true;
  const std::vector<Tensor> inputs = tensors_for(model->graph(), model->inputs(), arrays, loans);
  return without_gil([&] { return model->run(inputs); });
}

// Gives the outputs, the status, and the diagnostic's text if that is not valid.
py::tuple run_once(const py::bytes& contents, const py::list& arrays, bool at_8k, bool precise,
                   py::handle custom_ops) {
  static const Options usual = options_from({});
  Options options =
      custom_ops.is_none() ? usual : options_from(py::dict(py::arg("custom_ops") = custom_ops));
  options.level = at_8k ? level_8k : level_none;
  options.precise = precise;
  bool is_loaded = false;
  try {
    py::list outputs;
    for (const Tensor& output : evaluate(contents, arrays, options, is_loaded)) {
      outputs.append(codes_from(output));
    }
    return py::make_tuple(outputs, 0, py::none());
  } catch (const Error& error) {
    const Status status = error.diagnostic().status;
    if (status != Status::Unpredictable && !(status == Status::Illegal && is_loaded)) throw;
    return py::make_tuple(blank_outputs(graph_from_bytes(sharing(contents)), options),
                          static_cast<int>(status), str_from(error.what()));
  }
}

}  // namespace

void bind_drop_in(py::module_& module) { module.def("run_once", run_once); }

}  // namespace assay::python
