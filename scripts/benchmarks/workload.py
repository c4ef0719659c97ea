"""What is timed: a graph with its inputs, and the goal that it is held to."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from tosa_assay import Builder, Symbol

Array = NDArray[Any]

INTEGERS = {"int4": np.int8, "int8": np.int8, "int16": np.int16, "int32": np.int32}
INTEGERS |= {"int48": np.int64, "int64": np.int64}
FLOATS = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16}
FLOATS |= {"fp8e4m3": ml_dtypes.float8_e4m3fn, "fp8e5m2": ml_dtypes.float8_e5m2}


class Draft:
    """A builder that makes seeded values for its inputs and weights, and counts multiply-adds."""

    def __init__(self, version: str = "1.0") -> None:
        self.g = Builder(version)
        self.random = np.random.default_rng(1)
        self.inputs: dict[str, Array] = {}
        self.multiply_adds = 0

    def values(self, dtype: str, shape: Sequence[int], span: tuple[float, float] | None) -> Array:
        if dtype == "bool":
            return self.random.random(shape) < 0.5
        if dtype in INTEGERS:
            low, high = span or ((-7, 7) if dtype == "int4" else (-100, 100))
            return self.random.integers(int(low), int(high) + 1, shape).astype(INTEGERS[dtype])
        low, high = span or (-2, 2)
        return self.random.uniform(low, high, shape).astype(FLOATS[dtype])

    def given(self, dtype: str, values: Array) -> Symbol:
        name = f"x{len(self.inputs)}"
        self.inputs[name] = values
        return self.g.input(name, dtype, values.shape)

    def input(
        self, dtype: str, shape: Sequence[int], span: tuple[float, float] | None = None
    ) -> Symbol:
        return self.given(dtype, self.values(dtype, shape, span))

    def weights(self, dtype: str, shape: Sequence[int], terms: int = 1) -> Symbol:
        """Floats are scaled so that a sum of `terms` products keeps the size of its inputs."""
        limit = math.sqrt(3 / terms)
        span = (-limit, limit) if dtype in FLOATS else None
        return self.g.constant(self.values(dtype, shape, span), dtype)

    def counted(self, sums: Symbol, terms: int) -> Symbol:
        self.multiply_adds += sums.size * terms
        return sums

    def save(self, results: Symbol | list[Symbol], folder: Path) -> None:
        """Writes a test that Assay and Arm's model both run."""
        outputs = [f"y{i}" for i in range(len(results) if isinstance(results, list) else 1)]
        for name, result in zip(outputs, results if isinstance(results, list) else [results]):
            self.g.output(result, name)
        self.g.save(folder / "model.tosa")
        for name, values in self.inputs.items():
            is_numpy = values.dtype.type.__module__ == "numpy"
            np.save(folder / name, values if is_numpy else values.view(f"u{values.itemsize}"))
        descriptor = {
            "tosa_file": "model.tosa",
            "ifm_name": list(self.inputs),
            "ifm_file": [f"{name}.npy" for name in self.inputs],
            "ofm_name": outputs,
            "ofm_file": [f"{name}.npy" for name in outputs],
        }
        (folder / "desc.json").write_text(json.dumps(descriptor))


Recipe = Callable[[Draft], Any]


@dataclass(frozen=True)
class Workload:
    name: str
    source: Recipe | Path  # what makes the graph, or a folder with a desc.json
    goal: float  # how many times as fast as Arm's model it should be
    is_network: bool = False  # Otherwise 1.5 times a copy of its bytes meets the goal too.
    precise: bool = False
    version: str = "1.0"
