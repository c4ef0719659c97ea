"""Holds Arm's model to NumPy's bits on saved graphs of every composite, type and rank."""

import importlib
import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

# The command of this name is a script around it, and slow to start.
MODEL = Path(sysconfig.get_path("platlib"), "tosa_tools", "bin", "tosa_reference_model")

# Arm's model reads the types that NumPy lacks only under these descriptors.
DESCRIPTORS = {"bfloat16": "<V2", "float8_e4m3fn": "<V1", "float8_e5m2": "|u1"}


def save(path: Path, array: Any) -> None:
    descriptor = DESCRIPTORS.get(array.dtype.name, array.dtype.str)
    with path.open("wb") as file:
        header = {"descr": descriptor, "fortran_order": False, "shape": array.shape}
        np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call, unused-ignore]
        file.write(array.tobytes())


def disagreement(sample: Any, folder: Path) -> str:
    model = sample.g.build()
    model.save(folder / "m.tosa")
    descriptor: dict[str, Any] = {"tosa_file": "m.tosa"}
    for side, tensors in (("ifm", model.inputs), ("ofm", model.outputs)):
        descriptor[f"{side}_name"] = [tensor.name for tensor in tensors]
        descriptor[f"{side}_file"] = [f"{tensor.name}.npy" for tensor in tensors]
    (folder / "desc.json").write_text(json.dumps(descriptor))
    for name, array in zip(descriptor["ifm_file"], sample.inputs):
        save(folder / name, array)

    done = subprocess.run([MODEL, "--test_desc", folder / "desc.json"], capture_output=True)
    if done.returncode != 0:
        return f"exit {done.returncode}: {done.stderr.decode()[:300]}"
    for name, expected in zip(descriptor["ofm_file"], sample.expected):
        result = np.load(folder / name)
        if (result.shape, result.tobytes()) != (expected.shape, expected.tobytes()):
            return f"{name} differs"
    return ""


def main() -> int:
    samples = importlib.import_module("composite_samples")  # the property tests' own
    failures = 0
    for composite in samples.SAMPLERS:
        graphs = list(samples.samples(composite, seeds=[0]))
        for sample in graphs:
            with tempfile.TemporaryDirectory() as folder:
                if problem := disagreement(sample, Path(folder)):
                    print(f"{composite} of {sample.dtype} at rank {sample.rank}: {problem}")
                    failures += 1
        print(f"{composite}: {len(graphs)} graphs")
    print(f"Arm's model fails {failures}")
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
