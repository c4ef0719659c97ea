#!/usr/bin/env python3
"""Write the example network, an input for it, and the golden outputs.

The network tells which way the stripes in a 16x16 image run. Its weights are set by hand. The
golden outputs come from the specification's formulas, written out here, and not from Assay.
It needs flatc, the FlatBuffers compiler.
"""

import argparse
import json
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SIZE = 16
POOLED = (SIZE - 2) // 2
CLASSES = ["vertical", "horizontal", "rising", "falling"]

# Each filter responds to a bright line in one direction.
FILTERS = [
    [-20, 40, -20, -20, 40, -20, -20, 40, -20],
    [-20, -20, -20, 40, 40, 40, -20, -20, -20],
    [-20, -20, 40, -20, 40, -20, 40, -20, -20],
    [40, -20, -20, -20, 40, -20, -20, -20, 40],
]
BIAS = [10, -10, 20, -20]
INPUT_ZP, MULTIPLIER, SHIFT = -5, 1518500250, 38

# The classifier adds up each filter's responses, less those of the others.
CLASSIFIER = [
    [3 if i % len(FILTERS) == k else -1 for i in range(POOLED * POOLED * len(FILTERS))]
    for k in range(len(CLASSES))
]

FORMATS = {"INT8": "b", "INT32": "i", "SHAPE": "q"}


def image() -> list[int]:
    """Falling stripes, with a little noise."""
    return [
        (90 if (x - y) % 4 == 0 else -60) + (7 * x + 13 * y * y) % 21 - 10
        for y in range(SIZE)
        for x in range(SIZE)
    ]


def rescale(value: int) -> int:
    scaled = (value * MULTIPLIER + (1 << (SHIFT - 1))) >> SHIFT
    return min(max(scaled, -128), 127)


def golden_scores(pixels: list[int]) -> list[int]:
    def feature(y: int, x: int, channel: int) -> int:
        window = [pixels[(y + ky) * SIZE + x + kx] for ky in range(3) for kx in range(3)]
        total = BIAS[channel] + sum((v - INPUT_ZP) * w for v, w in zip(window, FILTERS[channel]))
        return max(rescale(total), 0)

    pooled = [
        max(feature(2 * y + ky, 2 * x + kx, channel) for ky in range(2) for kx in range(2))
        for y in range(POOLED)
        for x in range(POOLED)
        for channel in range(len(FILTERS))
    ]
    return [rescale(sum(v * w for v, w in zip(pooled, weights))) for weights in CLASSIFIER]


def packed(dtype: str, values: list[int]) -> bytes:
    return struct.pack(f"<{len(values)}{FORMATS[dtype]}", *values)


class Block:
    """A block of a graph, in the form that flatc reads."""

    def __init__(self) -> None:
        self.fields: dict[str, list[dict[str, Any]]] = {
            "tensors": [],
            "shapes": [],
            "operators": [],
        }

    def tensor(self, name: str, dtype: str, shape: list[int], **more: Any) -> str:
        self.fields["tensors"].append({"name": name, "type": dtype, "shape": shape, **more})
        return name

    def operator(self, op: str, table: str, inputs: list[str], output: str, **fields: Any) -> str:
        self.fields["operators"].append(
            {
                "op": op,
                "attribute_type": f"{table}Attribute",
                "attribute": fields,
                "inputs": inputs,
                "outputs": [output],
            }
        )
        return output

    def constant(self, name: str, dtype: str, shape: list[int], values: list[int]) -> str:
        data = list(packed(dtype, values))
        return self.operator("CONST", "Const", [], self.tensor(name, dtype, shape, data=data))

    def shape(self, name: str, values: list[int]) -> str:
        data = list(packed("SHAPE", values))
        self.fields["shapes"].append({"name": name, "rank": len(values), "data": data})
        return self.operator("CONST_SHAPE", "ConstShape", [], name)


def graph() -> dict[str, Any]:
    b = Block()
    features = [1, SIZE - 2, SIZE - 2, len(FILTERS)]
    pooled = [1, POOLED, POOLED, len(FILTERS)]
    zero = b.constant("zero", "INT8", [1], [0])
    no_bias = b.constant("zero32", "INT32", [1], [0])
    dense = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "INT32"}

    operands = [
        b.tensor("image", "INT8", [1, SIZE, SIZE, 1]),
        b.constant("filters", "INT8", [len(FILTERS), 3, 3, 1], [w for f in FILTERS for w in f]),
        b.constant("bias", "INT32", [len(BIAS)], BIAS),
        b.constant("image_zp", "INT8", [1], [INPUT_ZP]),
        zero,
    ]
    x = b.operator("CONV2D", "Conv2d", operands, b.tensor("sums", "INT32", features), **dense)

    multiplier = b.constant("multiplier", "INT32", [1], [MULTIPLIER])
    scale = [multiplier, b.constant("shift", "INT8", [1], [SHIFT]), no_bias, zero]
    single = {"scale32": True, "rounding_mode": "SINGLE_ROUND"}
    x = b.operator(
        "RESCALE", "Rescale", [x, *scale], b.tensor("scaled", "INT8", features), **single
    )

    relu = {"min_val": [0], "max_val": [127], "nan_mode": "PROPAGATE"}
    x = b.operator("CLAMP", "Clamp", [x], b.tensor("relu", "INT8", features), **relu)

    window = {"kernel": [2, 2], "stride": [2, 2], "pad": [0] * 4, "nan_mode": "PROPAGATE"}
    x = b.operator("MAX_POOL2D", "MaxPool2d", [x], b.tensor("pooled", "INT8", pooled), **window)

    weights = [w for row in CLASSIFIER for w in row]
    classifier = b.constant("classifier", "INT8", [len(CLASSES), *pooled[1:]], weights)
    totals = b.tensor("totals", "INT32", [1, 1, 1, len(CLASSES)])
    b.operator("CONV2D", "Conv2d", [x, classifier, no_bias, zero, zero], totals, **dense)

    row = [1, len(CLASSES)]
    x = b.operator(
        "RESHAPE", "Reshape", [totals, b.shape("row", row)], b.tensor("flat", "INT32", row)
    )
    x = b.operator("RESCALE", "Rescale", [x, *scale], b.tensor("scores", "INT8", row), **single)
    b.operator("ARGMAX", "ArgMax", [x], b.tensor("class", "INT32", [1]), axis=1, nan_mode="IGNORE")

    block = {"name": "main", "inputs": ["image"], "outputs": ["scores", "class"], **b.fields}
    return {
        "version": {"_major": 1, "_minor": 0, "_patch": 2, "_draft": False},
        "regions": [{"name": "main", "blocks": [block]}],
    }


def npy(dtype: str, shape: tuple[int, ...], values: list[int]) -> bytes:
    descriptor = {"INT8": "|i1", "INT32": "<i4"}[dtype]
    header = f"{{'descr': '{descriptor}', 'fortran_order': False, 'shape': {shape}, }}"
    return b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode() + packed(dtype, values)


def compile_graph(source: dict[str, Any], target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch) / "graph.json"
        text.write_text(json.dumps(source))
        schema = HERE.parent / "schema" / "tosa.fbs"
        subprocess.run(["flatc", "--no-warnings", "-b", "-o", scratch, schema, text], check=True)
        target.write_bytes(text.with_suffix(".tosa").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, nargs="?", default=HERE / "stripes")
    directory = parser.parse_args().directory
    directory.mkdir(exist_ok=True)

    compile_graph(graph(), directory / "model.tosa")
    scores = golden_scores(image())
    best = scores.index(max(scores))
    (directory / "image.npy").write_bytes(npy("INT8", (1, SIZE, SIZE, 1), image()))
    (directory / "golden-scores.npy").write_bytes(npy("INT8", (1, len(CLASSES)), scores))
    (directory / "golden-class.npy").write_bytes(npy("INT32", (1,), [best]))
    descriptor = {
        "tosa_file": "model.tosa",
        "ifm_name": ["image"],
        "ifm_file": ["image.npy"],
        "ofm_name": ["scores", "class"],
        "ofm_file": ["scores.npy", "class.npy"],
    }
    (directory / "desc.json").write_text(json.dumps(descriptor, indent=2) + "\n")
    print(f"The stripes are {CLASSES[best]}: {scores}")


if __name__ == "__main__":
    main()
