// The tensors that a specimen starts from, and ways to change them.
#pragma once

#include "verif/compare/cut.h"

namespace assay {

// The inputs and constants that hold data. Parameters, such as a table or a shift, are left out.
ValueIds data_operands(const Trace& trace);

// The same graph, with another value for an input or a constant.
Specimen with_value(Specimen specimen, const std::string& name, const Tensor& value);

// The same graph, with the data in its constants fed as inputs, so that none can be folded.
Specimen with_constants_fed(const Trace& trace);

}  // namespace assay
