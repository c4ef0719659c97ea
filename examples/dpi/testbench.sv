// Takes a golden result from Assay, as a scoreboard would. Run it with +folder=examples/stripes.
module testbench;
  import assay_pkg::*;

  function automatic void check(int status);
    if (status != ASSAY_VALID) $fatal(1, "%s", assay_last_error());
  endfunction

  // The elements of a .npy file are its last bytes.
  function automatic int open_elements(string path, longint count);
    int file;
    file = $fopen(path, "rb");
    if (file == 0 || $fseek(file, 0, 2) != 0) $fatal(1, "cannot read %s", path);
    void'($fseek(file, $ftell(file) - int'(count), 0));
    return file;
  endfunction

  initial begin
    string folder;
    chandle model;
    int file, scores;
    longint score;
    byte element;

    if (!$value$plusargs("folder=%s", folder)) $fatal(1, "give +folder=examples/stripes");
    check(assay_load({folder, "/model.tosa"}, null, model));

    file = open_elements({folder, "/image.npy"}, assay_input_size(model, 0));
    for (longint i = 0; i < assay_input_size(model, 0); i++) begin
      element = byte'($fgetc(file));
      check(assay_set_input_element(model, 0, i, longint'(element)));
    end
    check(assay_run(model));

    // The stored scores stand in for those of the design under test.
    scores = assay_output_index(model, "scores");
    file = open_elements({folder, "/golden-scores.npy"}, assay_output_size(model, scores));
    for (longint i = 0; i < assay_output_size(model, scores); i++) begin
      element = byte'($fgetc(file));
      check(assay_get_output_element(model, scores, i, score));
      $display("score %0d: Assay %0d, design %0d", i, score, element);
      if (score != longint'(element)) $fatal(1, "they differ");
    end
    assay_free(model);
    $finish;
  end
endmodule
