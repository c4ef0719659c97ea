#include "api/c_types.h"

#include <array>

#include "core/diagnostic.h"

namespace assay {
namespace {

static_assert(ASSAY_BOOL == static_cast<int>(DType::Bool) &&
              ASSAY_MXINT8 == static_cast<int>(DType::MxInt8) &&
              ASSAY_BLOCK_MXINT8 == static_cast<int>(DType::BlockMxInt8));
static_assert(ASSAY_UNSUPPORTED == static_cast<int>(Status::Unsupported));

std::vector<assay_tensor> c_views(std::span<const Tensor> tensors) {
  std::vector<assay_tensor> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(c_view(tensor));
  return views;
}

void call_c_operator(assay_custom_op op, void* user_data, const CustomCall& call) {
  const std::vector<assay_tensor> inputs = c_views(call.inputs);
  const std::vector<assay_tensor> outputs = c_views(call.outputs);
  std::array<char, 512> message{};
  const assay_custom_call c_call{inputs.data(),          static_cast<int>(inputs.size()),
                                 outputs.data(),         static_cast<int>(outputs.size()),
                                 call.attributes.data(), call.attributes.size(),
                                 message.data(),         message.size() - 1};
  const int status = op(&c_call, user_data);
  if (status == ASSAY_VALID) return;
  const bool is_known = status >= ASSAY_UNPREDICTABLE && status <= ASSAY_UNUSABLE;
  throw Error({.status = is_known ? static_cast<Status>(status) : Status::Unsupported,
               .message = "its implementation failed",
               .detail = message.data()});
}

}  // namespace

assay_tensor c_view(const Tensor& tensor, const char* name) {
  return {name,
          static_cast<assay_dtype>(tensor.dtype()),
          static_cast<int>(tensor.rank()),
          tensor.shape().data(),
          tensor.buffer().get(),
          tensor.type().holds_elements() ? static_cast<size_t>(tensor.type().bytes()) : 0};
}

void add_c_operator(CustomOperators& operators, const char* domain, const char* name,
                    assay_custom_op op, void* user_data) {
  if (domain == nullptr || name == nullptr || op == nullptr) {
    throw unusable("", "a CUSTOM operator needs a domain, a name and a function");
  }
  operators.add(domain, name,
                [=](const CustomCall& call) { call_c_operator(op, user_data, call); });
}

}  // namespace assay
