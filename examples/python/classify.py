"""Runs the stripes network from Python. Usage: classify.py examples/stripes"""

import sys
from pathlib import Path

import numpy as np

import tosa_assay

folder = Path(sys.argv[1])
model = tosa_assay.load(folder / "model.tosa")
image = np.load(folder / "image.npy")

scores, best = model.run(image)
print(model, scores, best)
assert np.array_equal(scores, np.load(folder / "golden-scores.npy"))
assert tosa_assay.verify(folder, [scores, best])["status"] == "valid"

for name, value in model.intermediates(image=image).items():
    print(name, value.dtype, value.shape)

try:
    model.run(image.astype(np.float32))
except tosa_assay.UnusableError as error:
    print(error)
