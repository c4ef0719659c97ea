// The calls behind tosa_assay.compare and tosa_assay.explain.
#include "verif/compare/compare.h"

#include <future>

#include "api/elements.h"
#include "io/tosa_file.h"
#include "python/bindings/arguments.h"
#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"
#include "verif/descriptor/test_case.h"
#include "verif/report/results.h"

namespace assay::python {
namespace {

// A graph, its options, and one set of inputs: those given, or else those of its test.
struct Subject {
  Subject(py::handle source, py::handle arrays, const py::dict& keywords)
      : graph(graph_from(source)),
        options(options_from(keywords, py::isinstance<Model>(source)
                                           ? source.cast<const Model&>().options()
                                           : options_from({}))) {
    const bool is_path = !py::isinstance<Model>(source) && !py::isinstance<py::buffer>(source);
    if (is_path) sources = {source.cast<Path>(), graph.file};
    if (is_path && arrays.is_none()) {
      inputs = TestCase(sources.front()).inputs(graph);
      return;
    }
    const bool is_several = py::isinstance<py::list>(arrays) || py::isinstance<py::tuple>(arrays);
    py::tuple arguments;
    if (!arrays.is_none()) {
      arguments = is_several ? py::tuple(py::reinterpret_borrow<py::object>(arrays))
                             : py::tuple(py::make_tuple(arrays));
    }
    const std::vector<TensorDeclaration> declared =
        declarations_of(graph.entry(), graph.entry().inputs);
    Loans loans;
    for (const Tensor& input : inputs_from(graph, declared, arguments, {}, loans)) {
      check_elements(input, role_of("input", declared[inputs.size()].name));
      inputs.push_back(input.clone());
    }
  }

  Graph graph;
  Options options;
  std::vector<Tensor> inputs;
  std::vector<Path> sources;
};

Response outputs_given(py::handle results, const Block& block) {
  Response response;
  try {
    const std::vector<py::object> arrays = one_for_each(results, block.outputs, "the result");
    for (const TensorDeclaration& output : declarations_of(block, block.outputs)) {
      const py::object& array = arrays[response.outputs.size()];
      const std::string role = role_of("output", output.name);
      if (!array) throw unusable("", "{} is not given", role);
      response.outputs.push_back(tensor_from(array, output.type, role));
    }
  } catch (const Error& error) {
    return {Status::Unusable, {}, error.diagnostic().message, Response::NoOutput};
  }
  return response;
}

// An exception is the vendor's failure, unless it is one such as KeyboardInterrupt.
Response call_vendor(py::handle function, const Graph& graph, std::span<const Tensor> inputs) {
  const Bytes contents = serialise_tosa(graph);
  const WithGil held;
  try {
    py::list arrays;
    for (const Tensor& input : inputs) arrays.append(array_from(input.clone()));
    return outputs_given(function(py::bytes(contents.text()), arrays), graph.entry());
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    const bool rejects = error.matches(py::module_::import("tosa_assay").attr("IllegalError"));
    return {rejects ? Status::Illegal : Status::Unusable,
            {},
            "it raised " + std::string(py::repr(error.value()))};
  }
}

// The command runs beside this thread, which stays free to notice Ctrl-C and stop it.
Response run_command(const std::string& text, double timeout, const Options& options,
                     const Graph& graph, std::span<const Tensor> inputs) {
  std::atomic<bool> cancelled = false;
  const VendorCommand command(text, timeout, cancelled);
  auto response = std::async(std::launch::async, [&] { return command(graph, inputs); });
  try {
    while (response.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      options.checkpoint();
    }
  } catch (const py::error_already_set&) {
    cancelled = true;
    throw;
  }
  return response.get();
}

// `vendor` is a function or a command.
std::string compare_with(py::handle source, py::handle arrays, py::handle vendor,
                         const std::string& name, const std::optional<Path>& output, bool all,
                         double timeout, const py::kwargs& keywords) {
  const Subject subject(source, arrays, keywords);
  const bool is_command = py::isinstance<py::str>(vendor);
  const auto run = [&](const Graph& graph, std::span<const Tensor> inputs) {
    return is_command ? run_command(name, timeout, subject.options, graph, inputs)
                      : call_vendor(vendor, graph, inputs);
  };
  return without_gil([&] {
    std::optional<ReportFolder> folder;
    if (output) folder.emplace(*output, subject.sources);
    const Comparison comparison =
        compare(subject.graph, subject.inputs, run, {subject.options, name, all});
    if (folder) folder->write(comparison, subject.options);
    return comparison_json(comparison, folder ? &*folder : nullptr);
  });
}

// Gives the JSON and the text.
py::tuple explain_element(py::handle source, py::handle arrays, const std::string& element,
                          const py::kwargs& keywords) {
  const Subject subject(source, arrays, keywords);
  const Explanation explanation = without_gil([&] {
    return explain(subject.graph, subject.inputs, parse_element(subject.graph, element),
                   subject.options);
  });
  return py::make_tuple(explanation_json(explanation), str_from(explanation.text()));
}

}  // namespace

void bind_compare(py::module_& module) {
  module.def("compare", compare_with);
  module.def("explain", explain_element);
}

}  // namespace assay::python
