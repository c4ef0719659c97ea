"""How each program is timed on a test folder. Times are seconds, and the best of several."""

from __future__ import annotations

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import tosa_assay

from .workload import Array


def best(action: Callable[[], object], budget: float) -> float:
    """Repeats for about `budget` seconds."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 1000:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def copy_seconds(size: int) -> float:
    """For an operator that reads and writes `size` bytes in all."""
    source, target = np.ones((2, size // 2), np.uint8)
    return best(lambda: np.copyto(target, source), 0.01)


def peak_multiply_adds() -> float:
    """Each second, in fp32, by NumPy's BLAS, which fuses and reorders as it likes."""
    a = np.ones((1024, 1024), np.float32)
    return 1024**3 / best(lambda: a @ a, 0.5)


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


@dataclass(frozen=True)
class Race:
    folder: Path
    assay: Path
    threads: int
    isa: str | None
    precise: bool
    budget: float

    def graph(self) -> Path:
        return self.folder / str(self.descriptor()["tosa_file"])

    def descriptor(self) -> Any:
        return json.loads((self.folder / "desc.json").read_text())

    def inputs(self) -> list[Array]:
        return [np.load(self.folder / name) for name in self.descriptor()["ifm_file"]]

    def python(self) -> tuple[float, int]:
        """Also gives the bytes of the inputs and outputs."""
        options: Any = {"threads": self.threads, "isa": self.isa, "precise": self.precise}
        model, inputs = tosa_assay.load(self.graph(), **options), self.inputs()
        size = sum(array.nbytes for array in inputs + model.run(*inputs))
        return best(lambda: model.run(*inputs), self.budget), size

    def _assay_run(self, out: str) -> list[Any]:
        flags = ["--isa", self.isa] * bool(self.isa) + ["--precise"] * self.precise
        return [self.assay, "run", self.folder, "-o", out, "--threads", str(self.threads), *flags]

    def cpp(self, estimate: float) -> float:
        """The command times its own calls of the C++ library."""
        repeat = min(max(round(self.budget / estimate), 3), 1000)
        with tempfile.TemporaryDirectory() as out:
            report = subprocess.check_output(
                [*self._assay_run(out), f"--repeat={repeat}", "--json"]
            )
        return float(json.loads(report)["run_seconds"])

    def command(self) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as out:
            return self._process(self._assay_run(out))

    def _process(self, command: Sequence[Any]) -> tuple[float, float]:
        """Seconds, and peak MiB. A child of Python would inherit our peak, so GNU time reads it."""
        peaks: list[float] = []
        # Without a PATH, Arm's model cannot start a debugger when it fails.
        quiet: Any = {"env": {**os.environ, "PATH": ""}, "capture_output": True, "check": True}

        def run() -> None:
            done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], **quiet)
            peaks.append(int(done.stderr.split()[-1]) / 1024)

        return best(run, self.budget), min(peaks)

    def arm_command(self) -> tuple[float, float]:
        import tosa_tools

        program = Path(tosa_tools.__path__[0]) / "bin" / "tosa_reference_model"
        with tempfile.TemporaryDirectory() as out:
            flags = ["--tosa_level=NONE", "--output_dir", out] + ["--precise_mode=1"] * self.precise
            return self._process([program, "--test_desc", self.folder / "desc.json", *flags])

    def arm(self) -> float:
        """Its Python call, which also loads the graph."""
        from tosa_tools import tosa_reference_model

        graph, inputs = self.graph().read_bytes(), self.inputs()
        options = {"precise_mode": int(self.precise)}
        return best(lambda: tosa_reference_model.run(graph, inputs, **options), self.budget)

    def litert(self) -> float:
        from ai_edge_litert.interpreter import Interpreter

        interpreter = Interpreter(str(self.folder / "model.tflite"), num_threads=self.threads)
        interpreter.allocate_tensors()
        return best(interpreter.invoke, self.budget)

    def iree(self) -> float:
        from iree import runtime

        with tempfile.TemporaryDirectory() as out:
            text, compiled = Path(out, "model.mlir"), Path(out, "model.vmfb")
            subprocess.check_output([self.assay, "convert", self.graph(), text])
            flags = ["hal-target-device=local", "hal-local-target-device-backends=llvm-cpu"]
            flags += ["llvmcpu-target-cpu=host", "opt-level=O3"]
            compiler = Path(sys.executable).with_name("iree-compile")
            subprocess.check_call([compiler, text, "-o", compiled, *(f"--iree-{f}" for f in flags)])
            driver = "local-sync" if self.threads == 1 else "local-task"
            module = runtime.load_vm_flatbuffer(compiled.read_bytes(), driver=driver)
        inputs = self.inputs()
        return best(lambda: module["main"](*inputs), self.budget)
