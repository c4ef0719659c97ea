// A library of CUSTOM operators. It needs Assay's header, but does not link to Assay:
//   cc -shared -fPIC offset.c -o liboffset.so
//   assay run offset.mlir --custom-ops ./liboffset.so --random-inputs 1
#include <assay/c_api.h>
#include <stdio.h>

// Adds the byte in the attributes to each element.
static assay_status offset(const assay_custom_call* call, void* user_data) {
  (void)user_data;
  // The graph chooses the operands, so look at them before trusting them.
  if (call->input_count != 1 || call->output_count != 1 || call->attribute_bytes != 1 ||
      call->inputs[0].dtype != ASSAY_INT32 || call->outputs[0].dtype != ASSAY_INT32 ||
      call->inputs[0].bytes != call->outputs[0].bytes) {
    snprintf(call->message, call->message_capacity, "it takes and gives one int32 tensor");
    return ASSAY_ILLEGAL;
  }
  const int32_t* x = call->inputs[0].data;
  int32_t* y = call->outputs[0].data;
  const int32_t amount = *(const uint8_t*)call->attributes;
  for (size_t i = 0; i < call->inputs[0].bytes / sizeof *x; ++i) {
    if (x[i] > INT32_MAX - amount) {
      snprintf(call->message, call->message_capacity, "element %zu overflows", i);
      return ASSAY_UNPREDICTABLE;
    }
    y[i] = x[i] + amount;
  }
  return ASSAY_VALID;
}

assay_status assay_register_custom_ops(assay_registry* registry) {
  registry->add(registry, "example", "offset", offset, NULL);
  return ASSAY_VALID;
}
