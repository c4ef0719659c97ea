// Assay's C interface for SystemVerilog. <assay/c_api.h> describes the functions.
// Link the simulation with -lassay, or load libassay.so as a DPI library.
package assay_pkg;
  typedef enum int {
    ASSAY_VALID = 0,
    ASSAY_UNPREDICTABLE = 1,
    ASSAY_ILLEGAL = 2,
    ASSAY_UNUSABLE = 3,
    ASSAY_UNSUPPORTED = 5
  } assay_status;

  import "DPI-C" function string assay_last_error();
  import "DPI-C" function string assay_last_rule();

  import "DPI-C" function chandle assay_options_new();
  import "DPI-C" function void assay_options_free(chandle options);
  import "DPI-C" function int assay_options_set(chandle options, string name, longint value);
  import "DPI-C" function int assay_options_load_custom_ops(chandle options, string path);

  import "DPI-C" function int assay_load(string path, chandle options, output chandle model);
  import "DPI-C" function void assay_free(chandle model);

  import "DPI-C" function int assay_input_count(chandle model);
  import "DPI-C" function int assay_output_count(chandle model);
  import "DPI-C" function int assay_input_index(chandle model, string name);
  import "DPI-C" function int assay_output_index(chandle model, string name);
  import "DPI-C" function longint assay_input_size(chandle model, int index);
  import "DPI-C" function longint assay_output_size(chandle model, int index);

  // `shape` has room for any rank, and its first `rank` entries are read.
  import "DPI-C" function int assay_set_input_shape(
      chandle model, int index, longint shape[32], int rank);
  import "DPI-C" function int assay_set_input_element(
      chandle model, int index, longint element, longint value);
  import "DPI-C" function int assay_run(chandle model);
  import "DPI-C" function int assay_get_output_element(
      chandle model, int index, longint element, output longint value);
  import "DPI-C" function int assay_reset_variables(chandle model);
endpackage
