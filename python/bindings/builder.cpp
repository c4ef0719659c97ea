// tosa_assay.Builder
#include "python/bindings/bindings.h"

namespace assay::python {

void bind_builder(py::module_& /*module*/) {}

}  // namespace assay::python
