// tosa_assay._native
#include <system_error>

#include "api/failure.h"
#include "cli/json.h"
#include "python/bindings/bindings.h"

namespace assay::python {
namespace {

// The exception's fields are those of the diagnostic in the programs' JSON.
void raise_current_failure() {
  const Diagnostic failure = current_failure();
  const py::object error =
      py::module_::import("tosa_assay.errors")
          .attr("from_json")(str_from(failure.text()), cli::to_text(cli::to_json(failure)));
  py::set_error(py::type::of(error), error);
}

void translate(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const Error&) {
    raise_current_failure();
  } catch (const std::system_error&) {
    raise_current_failure();
  }
}

}  // namespace

py::str str_from(std::string_view text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

}  // namespace assay::python

PYBIND11_MODULE(_native, module) {
  using namespace assay::python;
  module.attr("__version__") = ASSAY_VERSION;
  py::register_local_exception_translator(translate);
  bind_model(module);
  bind_drop_in(module);
  bind_verification(module);
  bind_compare(module);
  bind_builder(module);
}
