// Runs the stripes network from C++. Usage: classify examples/stripes
#include <assay/assay.h>

#include <iostream>

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "examples/stripes";
  assay::Model model = assay::Model::load(folder / "model.tosa", {.level = assay::level_8k});
  const assay::Tensor image = assay::load_tensor(folder / "image.npy", model.inputs()[0].type);

  const assay::Tensor scores = model.run({image})[0];
  for (const int64_t score : scores.integers()) std::cout << score << '\n';
  for (const auto& [name, value] : model.intermediates({image})) {
    std::cout << name << ' ' << to_string(value.type()) << '\n';
  }

  const assay::Tensor golden = assay::load_tensor(folder / "golden-scores.npy", scores.type());
  return scores.bytes() == golden.bytes() ? 0 : 1;
} catch (const assay::Error& error) {
  std::cerr << error.what() << '\n';
  return static_cast<int>(error.diagnostic().status);
}
