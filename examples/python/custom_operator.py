"""Implements a CUSTOM operator in Python. Usage: custom_operator.py examples/stripes"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tosa_assay


def offset(inputs: list[NDArray[np.int32]], attributes: bytes) -> NDArray[np.int32]:
    return inputs[0] + attributes[0]


graph = Path(sys.argv[1]).resolve().parent / "custom" / "offset.mlir"
model = tosa_assay.load(graph, custom_ops={("example", "offset"): offset})
[y] = model.run(x=[10, 11, 12, 13])
print(y)
assert y.tolist() == [15, 16, 17, 18]
