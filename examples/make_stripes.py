#!/usr/bin/env python3
"""Write the example network, an input for it, and the golden outputs.

The network tells which way the stripes in a 16x16 image run. Its weights are set by hand. The
golden outputs come from the specification's formulas, written out here, and not from Assay.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import tosa_assay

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


def network() -> tosa_assay.Model:
    g = tosa_assay.Builder()
    x = g.input("image", "int8", [1, SIZE, SIZE, 1])
    x = g.conv2d(x, np.reshape(FILTERS, (-1, 3, 3, 1)), BIAS, input_zp=INPUT_ZP).named("sums")
    x = g.rescale(x, MULTIPLIER, SHIFT, dtype="int8").named("scaled")
    x = g.clamp(x, min_val=0).named("relu")
    x = g.max_pool2d(x, kernel=2, stride=2).named("pooled")
    x = g.conv2d(x, np.reshape(CLASSIFIER, (-1, *x.shape[1:]))).named("totals")
    x = g.rescale(g.reshape(x, [1, -1]).named("flat"), MULTIPLIER, SHIFT, dtype="int8")
    g.output(x, "scores")
    g.output(g.argmax(x, axis=1), "class")
    return g.build()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, nargs="?", default=HERE / "stripes")
    directory = parser.parse_args().directory
    directory.mkdir(exist_ok=True)

    network().save(directory / "model.tosa")
    scores = golden_scores(image())
    best = scores.index(max(scores))
    np.save(directory / "image.npy", np.array(image(), np.int8).reshape(1, SIZE, SIZE, 1))
    np.save(directory / "golden-scores.npy", np.array([scores], np.int8))
    np.save(directory / "golden-class.npy", np.array([best], np.int32))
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
