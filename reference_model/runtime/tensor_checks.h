// The rules that every tensor must keep, whichever operator makes it.
#pragma once

#include "runtime/analysis.h"

namespace assay {

// Whether operators can be checked with this type at all. Call before the tensor's own operator.
bool check_element_type(Site& site, const CheckedValue& value, const Version& version);

// Whether the tensor's readers can be checked. Call once its shape has been resolved.
bool check_shape(Site& site, const CheckedValue& value);

// Gives a constant its elements. Returns whether it has them.
bool load_constant(Site& site, CheckedValue& value);

}  // namespace assay
