// Presents tensors and CUSTOM operators across the C interface.
#pragma once

#include "assay/c_api.h"
#include "assay/custom.h"

namespace assay {

// It points into `tensor`.
assay_tensor c_view(const Tensor& tensor, const char* name = nullptr);

// Throws if a pointer but `user_data` is null.
void add_c_operator(CustomOperators& operators, const char* domain, const char* name,
                    assay_custom_op op, void* user_data);

}  // namespace assay
