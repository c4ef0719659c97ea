// The calls behind tosa_assay.check and tosa_assay.verify. Each gives its command's JSON.
#include "api/elements.h"
#include "cli/reports.h"
#include "python/bindings/arguments.h"
#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"

namespace assay::python {
namespace {

std::string check_source(py::handle source, const std::string& target,
                         const std::optional<std::string>& tosa_version,
                         const py::kwargs& keywords) {
  Graph graph = graph_from(source);
  set_version(graph, tosa_version);
  const Level level = options_from(keywords).level;
  return without_gil(
      [&] { return cli::to_text(cli::check_report(graph, check_graph(graph, level, target))); });
}

std::string verify_arrays(const Path& path, py::handle results, const py::kwargs& keywords) {
  const TestCase test = cli::test_to_verify(path);
  Examiner examiner(test, options_from(keywords));
  std::vector<std::string> names;
  for (const NamedFile& output : examiner.outputs()) names.push_back(output.name);
  const std::vector<py::object> arrays = one_for_each(results, names, "results");

  std::vector<Tensor> tensors;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string role = role_of("output", names[i]);
    if (!arrays[i]) throw unusable(path, "{} is not given", role);
    const TensorType type = without_gil([&] { return examiner.type_of(i); });
    tensors.push_back(tensor_from(arrays[i], type, role));
  }
  const std::vector<Verdict> verdicts = without_gil([&] { return examiner.judge(tensors); });
  return cli::to_text(cli::verify_report(examiner, verdicts));
}

}  // namespace

void bind_verification(py::module_& module) {
  module.def("check", check_source);
  module.def("verify", verify_arrays);
}

}  // namespace assay::python
