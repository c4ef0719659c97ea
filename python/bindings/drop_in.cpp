// The call behind tosa_assay.tosa_reference_model.run.
#include <algorithm>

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
  const Shape shape(array.shape(), array.shape() + array.ndim());
  const bool differs_loosely = shape != type.shape && squeezed(shape) == squeezed(type.shape);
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

// Gives the outputs, the status, and the diagnostic's text if that is not valid.
py::tuple run_once(const py::bytes& contents, const py::list& arrays, const py::kwargs& keywords) {
  const std::string_view text = contents;
  const Bytes borrowed(nullptr, text.data(), text.size());
  const Options options = options_from(keywords);
  std::optional<Model> model;
  try {
    without_gil([&] { model.emplace(graph_from_bytes(borrowed), options); });
    const std::vector<TensorDeclaration>& declared = model->inputs();
    py::tuple arguments(arrays.size());
    for (size_t i = 0; i < arrays.size(); ++i) {
      arguments[i] = i < declared.size() ? with_declared_shape(arrays[i], declared[i].type)
                                         : py::object(arrays[i]);
    }
    Loans loans;
    const std::vector<Tensor> inputs = inputs_from(model->graph(), declared, arguments, {}, loans);
    py::list outputs;
    for (const Tensor& output : without_gil([&] { return model->run(inputs); })) {
      outputs.append(codes_from(output));
    }
    return py::make_tuple(outputs, 0, "");
  } catch (const Error& error) {
    const Status status = error.diagnostic().status;
    if (status != Status::Unpredictable && !(status == Status::Illegal && model)) throw;
    return py::make_tuple(blank_outputs(graph_from_bytes(borrowed), options),
                          static_cast<int>(status), str_from(error.what()));
  }
}

}  // namespace

void bind_drop_in(py::module_& module) { module.def("run_once", run_once); }

}  // namespace assay::python
