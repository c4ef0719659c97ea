"""Runs code that was written for Arm's module on Assay. Usage: drop_in.py examples/stripes"""

import sys
from pathlib import Path

import numpy as np

import tosa_assay

tosa_assay.tosa_reference_model.install()


def written_for_arm(folder: Path) -> None:
    import tosa_reference_model

    graph = (folder / "model.tosa").read_bytes()
    outputs, status = tosa_reference_model.run(graph, [np.load(folder / "image.npy")])
    assert status == tosa_reference_model.GraphStatus.TOSA_VALID
    assert np.array_equal(outputs[0], np.load(folder / "golden-scores.npy"))


written_for_arm(Path(sys.argv[1]))
print("Calls that reached Assay:", tosa_assay.tosa_reference_model.calls)
assert tosa_assay.tosa_reference_model.calls == 1
