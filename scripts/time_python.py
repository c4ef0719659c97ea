"""Times the Python package, and its drop-in against Arm's module from tosa-tools.

The times are CPU times, which other work disturbs least, so run it on one core: taskset -c 0.
"""

import argparse
import itertools
import json
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tosa_reference_model as arm

import tosa_assay
from tosa_assay import tosa_reference_model as drop_in

ADD = b"""func.func @main(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %y = tosa.add %a, %b : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}"""


def microseconds(call: Callable[[], object], number: int, repeat: int) -> float:
    """The fastest of `repeat` batches."""
    return (
        min(timeit.repeat(call, timer=time.process_time, number=number, repeat=repeat))
        / number
        * 1e6
    )


def race(name: str, graph: bytes, inputs: list[Any], number: int, repeat: int) -> None:
    expected, actual = (module.run(graph, inputs)[0] for module in (arm, drop_in))
    same = all(np.array_equal(a, b) for a, b in zip(expected, actual))
    theirs = microseconds(partial(arm.run, graph, inputs), number, repeat)
    print(f"{name}: Arm takes {theirs:.1f} us; the outputs are {'equal' if same else 'NOT equal'}")

    # The drop-in keeps its last few graphs. Trailing zeros make the same graph a new one.
    unseen = itertools.cycle([graph + bytes(8 * count) for count in range(1, 13)])
    cases: dict[str, Callable[[], object]] = {
        "loading each time": lambda: drop_in.run(next(unseen), inputs),
        "the same graph again": partial(drop_in.run, graph, inputs),
    }
    for case, call in cases.items():
        ours = microseconds(call, number, repeat)
        print(f"  Assay, {case}: {ours:.1f} us, {theirs / ours:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="*", help="folders with a desc.json")
    networks = parser.parse_args().networks

    model = tosa_assay.load(ADD, tosa_version="1.1")
    x = np.ones((4, 4), np.float32)
    whole = microseconds(partial(model.run, x, x), 200, 500)
    print(f"model.run on one ADD, with the C++ call: {whole:.2f} us")
    race("One ADD", model.to_bytes(), [x, x], 50, 100)

    for folder in networks:
        test = json.loads((folder / "desc.json").read_text())
        inputs = [np.load(folder / file) for file in test["ifm_file"]]
        race(folder.name, (folder / test["tosa_file"]).read_bytes(), inputs, 1, 8)


if __name__ == "__main__":
    main()
