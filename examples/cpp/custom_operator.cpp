// Implements a CUSTOM operator in C++. Usage: custom_operator examples/stripes
#include <assay/assay.h>

#include <iostream>
#include <numeric>

int main(int argc, char** argv) {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "examples/stripes";
  const std::filesystem::path graph = folder / "../custom/offset.mlir";
  assay::Tensor x = assay::Tensor::uninitialised({assay::DType::Int32, {4}});
  std::iota(x.data<int32_t>(), x.data<int32_t>() + 4, 10);

  try {
    assay::Model::load(graph).run({x});
    return 1;
  } catch (const assay::Error& error) {
    std::cout << "Without an implementation: " << error.diagnostic().rule->id << '\n';
  }

  const auto operators = std::make_shared<assay::CustomOperators>();
  operators->add("example", "offset", [](const assay::CustomCall& call) {
    for (int64_t i = 0; i < call.outputs[0].size(); ++i) {
      call.outputs[0].set_integer(i, call.inputs[0].integer(i) + call.attributes[0]);
    }
  });
  const assay::Tensor y = assay::Model::load(graph, {.custom_operators = operators}).run({x})[0];
  std::cout << "With one: " << assay::to_string(y.integers()) << '\n';
  return y.integers() == std::vector<int64_t>{15, 16, 17, 18} ? 0 : 1;
}
