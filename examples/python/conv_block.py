"""Builds, saves and runs a quantised convolution block."""

import numpy as np

import tosa_assay

g = tosa_assay.Builder()
x = g.input("x", "int8", [1, 4, 4, 1])
sums = g.conv2d(x, np.ones((2, 3, 3, 1), np.int8), bias=[10, -300], input_zp=-5, pad=1)
g.output(g.clamp(g.rescale(sums, 1 << 30, 32, dtype="int8"), min_val=0), "y")  # relu(sums / 4)
model = g.build()
model.save("block.tosa")
[y] = model.run(np.full((1, 4, 4, 1), 20, np.int8))
assert y[0, 1, 1].tolist() == [59, 0]  # (9 * 25 + 10) / 4 and (9 * 25 - 300) / 4
