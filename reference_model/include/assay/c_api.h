// Assay's C interface, for simulators, SystemVerilog DPI and libraries of CUSTOM operators.
//
// A function that can fail returns a status, and assay_last_error() then says why. One thread at a
// time may use a model.
#ifndef ASSAY_C_API_H
#define ASSAY_C_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// These are also the exit codes of the programs.
typedef enum assay_status {
  ASSAY_VALID = 0,
  ASSAY_UNPREDICTABLE = 1,  // a REQUIRE or LEVEL_CHECK failed
  ASSAY_ILLEGAL = 2,        // an ERROR_IF held
  ASSAY_UNUSABLE = 3,       // a file or an argument
  ASSAY_UNSUPPORTED = 5     // beyond Assay or one of its limits
} assay_status;

// Each element takes whole bytes: int4 is held as int8_t, int48 and shape as int64_t, and fp4 and
// fp6 in the low bits of a byte.
typedef enum assay_dtype {
  ASSAY_BOOL = 1,
  ASSAY_INT4,
  ASSAY_INT8,
  ASSAY_INT16,
  ASSAY_INT32,
  ASSAY_INT48,
  ASSAY_FP32,
  ASSAY_FP16,
  ASSAY_BF16,
  ASSAY_SHAPE,
  ASSAY_FP8E4M3,
  ASSAY_FP8E5M2,
  ASSAY_FP6E2M3,
  ASSAY_FP6E3M2,
  ASSAY_FP4E2M1,
  ASSAY_FP8UE8M0,
  ASSAY_INT64,
  ASSAY_MXINT8,
  // Each 32 neighbours along the last axis share a scale of type fp8ue8m0.
  ASSAY_BLOCK_FP8E4M3 = 20,
  ASSAY_BLOCK_FP8E5M2,
  ASSAY_BLOCK_FP6E2M3,
  ASSAY_BLOCK_FP6E3M2,
  ASSAY_BLOCK_FP4E2M1,
  ASSAY_BLOCK_MXINT8
} assay_dtype;

// A view of a row-major tensor. A block-scaled one has its scales after its elements.
typedef struct assay_tensor {
  const char* name;  // null in a CUSTOM operator's call
  assay_dtype dtype;
  int rank;
  const int64_t* shape;  // -1 for a dimension that is not known yet
  void* data;            // null while there are no elements
  size_t bytes;
} assay_tensor;

typedef struct assay_options assay_options;
typedef struct assay_model assay_model;

const char* assay_version(void);

// This thread's last failure, as the programs print it, and the name of its rule or "".
const char* assay_last_error(void);
const char* assay_last_rule(void);

// Options

assay_options* assay_options_new(void);
void assay_options_free(assay_options* options);

// The names are "threads", "level" (0 for none, or 8192), "max_memory", "max_iterations" and
// "plain".
assay_status assay_options_set(assay_options* options, const char* name, int64_t value);

// Models

// These take a .tosa file, a JSON graph or MLIR text. `options` may be null.
assay_status assay_load(const char* path, const assay_options* options, assay_model** model);
assay_status assay_load_bytes(const void* contents, size_t bytes, const assay_options* options,
                              assay_model** model);
void assay_free(assay_model* model);

int assay_input_count(const assay_model* model);
int assay_output_count(const assay_model* model);

// -1 if there is none of this name.
int assay_input_index(const assay_model* model, const char* name);
int assay_output_index(const assay_model* model, const char* name);

// An input's view lasts until its shape is set, and an output's until the next run.
assay_status assay_input(const assay_model* model, int input, assay_tensor* view);
assay_status assay_output(const assay_model* model, int output, assay_tensor* view);

// An input with dynamic dimensions needs its shape before its elements.
assay_status assay_set_input_shape(assay_model* model, int input, const int64_t* shape, int rank);

// Inputs keep their values from one run to the next. `bytes` must be the tensor's size.
assay_status assay_set_input(assay_model* model, int input, const void* data, size_t bytes);
assay_status assay_run(assay_model* model);
assay_status assay_get_output(const assay_model* model, int output, void* data, size_t bytes);

// One element at a time, for DPI. An integer is its value, and a float its bits. The elements of an
// input that have not been set are zero. A size is in elements, and is -1 if it is not known.
int64_t assay_input_size(const assay_model* model, int input);
int64_t assay_output_size(const assay_model* model, int output);
assay_status assay_set_input_element(assay_model* model, int input, int64_t element, int64_t value);
assay_status assay_get_output_element(const assay_model* model, int output, int64_t element,
                                      int64_t* value);

assay_status assay_get_variable(const assay_model* model, const char* name, void* data,
                                size_t bytes);
assay_status assay_set_variable(assay_model* model, const char* name, const void* data,
                                size_t bytes);
assay_status assay_reset_variables(assay_model* model);

// CUSTOM operators

typedef struct assay_custom_call {
  const assay_tensor* inputs;  // to be read, during the call only
  int input_count;
  const assay_tensor* outputs;  // zeros of the declared types, to be written
  int output_count;
  const void* attributes;  // the operator's implementation_attrs
  size_t attribute_bytes;
  char* message;  // takes the reason for a failure
  size_t message_capacity;
} assay_custom_call;

// Any status but ASSAY_VALID stops the run. Several threads may call it at once.
typedef assay_status (*assay_custom_op)(const assay_custom_call* call, void* user_data);

assay_status assay_options_add_custom_op(assay_options* options, const char* domain,
                                         const char* name, assay_custom_op op, void* user_data);
assay_status assay_options_load_custom_ops(assay_options* options, const char* library);

typedef struct assay_registry {
  int version;  // 1. Later versions will only add members to these structs.
  void (*add)(struct assay_registry* registry, const char* domain, const char* name,
              assay_custom_op op, void* user_data);
} assay_registry;

// A library of CUSTOM operators defines this, and calls `add` for each of them. It does not need to
// link to Assay.
__attribute__((visibility("default"))) assay_status assay_register_custom_ops(
    assay_registry* registry);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}
#endif

#endif
