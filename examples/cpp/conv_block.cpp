// Builds, saves and runs a quantised convolution block: relu(conv(x) / 4).
#include <assay/assay.h>

int main() {
  assay::Builder g;
  const auto x = g.input("x", "int8", {1, 4, 4, 1});
  const auto weights = assay::tensor_of({assay::DType::Int8, {2, 3, 3, 1}}, {1});
  const auto sums = g.op("CONV2D", {x, weights, {10, -300}}, {{"input_zp", -5}, {"pad", 1}});
  g.output(g.op("CLAMP", {g.op("RESCALE", {sums, 1 << 30, 32}, {{"dtype", "int8"}}), 0}), "y");
  assay::Model model(g.build());
  model.save("block.tosa");
  const assay::Tensor y = model.run({assay::tensor_of(x.type(), {20})})[0];
  return y.integer(10) == 59 && y.integer(11) == 0 ? 0 : 1;  // (9 * 25 + 10) / 4, and below 0
}
