// Runs the stripes network from C. Usage: classify examples/stripes
#include <assay/c_api.h>
#include <stdio.h>
#include <stdlib.h>

static void check(assay_status status) {
  if (status == ASSAY_VALID) return;
  fprintf(stderr, "%s\n", assay_last_error());
  exit(status);
}

// The elements of a .npy file are its last bytes.
static void read_elements(const char* folder, const char* name, void* data, long bytes) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE* file = fopen(path, "rb");
  if (!file || fseek(file, -bytes, SEEK_END) != 0 || fread(data, bytes, 1, file) != 1) {
    perror(path);
    exit(ASSAY_UNUSABLE);
  }
  fclose(file);
}

int main(int argc, char** argv) {
  if (argc != 2) return ASSAY_UNUSABLE;
  int8_t image[16 * 16];
  int32_t golden = 0;
  read_elements(argv[1], "image.npy", image, sizeof image);
  read_elements(argv[1], "golden-class.npy", &golden, sizeof golden);

  char path[4096];
  snprintf(path, sizeof path, "%s/model.tosa", argv[1]);
  assay_model* model = NULL;
  int32_t class = 0;
  check(assay_load(path, NULL, &model));
  check(assay_set_input(model, assay_input_index(model, "image"), image, sizeof image));
  check(assay_run(model));
  check(assay_get_output(model, assay_output_index(model, "class"), &class, sizeof class));
  assay_free(model);

  printf("class %d\n", class);
  return class == golden ? 0 : 1;
}
