"""Seeded legal graphs, on which every instruction set, fusion and thread count must agree with the
plain definitions, and Arm's model too where it is installed.

    PYTHONPATH=build/python python python/tests/random_graphs.py COUNT
"""

import collections
import contextlib
import functools
import importlib.util
import os
import random
import sys

import ml_dtypes
import numpy as np

import tosa_assay

TYPES = {"bool": bool, "int8": np.int8, "int16": np.int16, "int32": np.int32}
FLOATS = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16}
TYPES |= FLOATS
UNARY = "ABS BITWISE_NOT CEIL CLZ FLOOR LOGICAL_NOT NEGATE RECIPROCAL"
BINARY = "ADD ADD SUB MUL MUL MAXIMUM MINIMUM GREATER EQUAL BITWISE_XOR INTDIV LOGICAL_OR"
FOLDS = "REDUCE_SUM REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_ANY"
# The specification allows these a range, and Arm's model picks other bits from it.
INEXACT = "COS ERF EXP LOG RSQRT SIGMOID SIN TANH"


class RandomGraph:
    """Each step proposes an operator on a rank-4 tensor. The builder refuses the illegal ones."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.g, self.inputs, self.has_arms_bits = tosa_assay.Builder(), [], True
        pick = self.random.choice
        side = pick([4, 9, 9, 20, 40])
        shape = [pick([1, 1, 2]), *(self.random.randint(side // 2, side) for _ in "yx")]
        dtype = pick(["int8", "int8", "int8", "int16", "int32", *FLOATS])
        self.tensors = [self.input(dtype, [*shape, self.channels()])]

        steps = [self.convolve] * 3 + [self.binary, self.quantised_binary, self.unary] * 2
        steps += [self.pool, self.fold, self.move, self.resize, self.multiply, self.convert]
        wanted = self.random.randint(2, 9)
        while len(self.tensors) < wanted:
            x = pick(self.tensors[-2:] + self.tensors[-1:] * 3)
            with contextlib.suppress(tosa_assay.Error):
                y = pick(steps)(x)
                if y.size <= 100_000 and y.dtype in TYPES and y not in self.tensors:
                    self.tensors.append(y)
        for x in self.tensors[1:]:
            if x is self.tensors[-1] or self.random.random() < 0.25:
                self.g.output(x)

    def channels(self):
        return self.random.choice([1, 2, 3, 5, 8, 16, 17, 24, 33])

    def values(self, dtype, shape):
        if dtype not in FLOATS:
            limit = {"bool": 2, "int8": 128, "int16": 32768}.get(dtype, 3000)
            return self.numbers.integers(-limit, limit, shape).astype(TYPES.get(dtype, np.int64))
        values = self.numbers.normal(0, 0.5, shape)
        if self.random.random() < 0.05:
            values.flat[:: self.random.randint(1, 99)] = self.random.choice([np.inf, -0.0, 1e-7])
        return values.astype(TYPES[dtype])

    def input(self, dtype, shape):
        self.inputs.append(self.values(dtype, shape))
        return self.g.input(f"x{len(self.inputs)}", dtype, shape)

    def operand(self, dtype, shape):
        if self.random.random() < 0.2 and dtype in TYPES:
            return self.input(dtype, shape)
        return self.g.constant(self.values(dtype, shape), dtype)

    def partner(self, x):
        alike = [t for t in self.tensors if (t.dtype, t.shape) == (x.dtype, x.shape)]
        if self.random.random() < 0.5:
            return self.random.choice(alike)
        kept = self.random.random()
        return self.operand(x.dtype, [n if self.random.random() < kept else 1 for n in x.shape])

    def zero_point(self, dtype):
        return self.random.choice([0, self.random.randint(-128, 127)]) if dtype == "int8" else 0

    def rescale(self, x, exponent, dtype, per_channel=False):
        """By about 2 ** exponent."""
        bits, size = 16 if x.dtype == "int48" else 32, x.shape[3] if per_channel else 1
        multiplier = self.numbers.integers(2 ** (bits - 2), 2 ** (bits - 1), size)
        return self.g.rescale(
            x,
            multiplier.astype(f"int{bits}"),
            np.full(size, bits - 1 - exponent, np.int8),
            self.zero_point(x.dtype),
            self.zero_point(dtype),
            rounding_mode=self.random.choice(["SINGLE_ROUND", "DOUBLE_ROUND"][: bits // 16]),
            dtype=dtype,
        )

    def finish(self, sums, dtype):
        if sums.dtype in ("int32", "int48"):
            sums = self.rescale(
                sums, -self.random.randint(6, 11), dtype, self.random.random() < 0.5
            )
        return self.g.clamp(sums, 0, 96) if self.random.random() < 0.4 else sums

    def window(self, x, kernel, dilation=1):
        """Padding after each axis makes the steps whole."""
        stride, pad = [self.random.choice([1, 1, 1, 2, 3]) for _ in "yx"], []
        for size, k, step in zip(x.shape[1:3], kernel, stride):
            before = self.random.randrange(k)
            pad += [before, -(size + before - 1 - (k - 1) * dilation) % step]
        return {"stride": stride, "pad": pad}

    def convolve(self, x):
        op = self.random.choice(["CONV2D", "CONV2D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"])
        kernel = self.random.choice([[1, 1], [3, 3], [3, 3], [2, 5], [4, 1]])
        named = {"dilation": self.random.choice([1, 1, 1, 2])}
        named |= self.window(x, kernel, named["dilation"])
        shape = [self.channels(), *kernel, x.shape[3]]
        if op == "DEPTHWISE_CONV2D":
            shape = [*kernel, x.shape[3], self.random.choice([1, 1, 2])]
        if op == "TRANSPOSE_CONV2D":
            named = {"stride": named["stride"], "out_pad": [p - 1 for p in named["pad"]]}
        if x.dtype == "fp16":
            named["acc_type"] = self.random.choice(["fp16", "fp32"])
        weights = self.operand(x.dtype if x.dtype in FLOATS else "int8", shape)
        bias = self.values(x.dtype if x.dtype in FLOATS else "int48", [1])
        zero_points = self.zero_point(x.dtype), self.zero_point(weights.dtype)
        return self.finish(self.g.op(op, x, weights, bias, *zero_points, **named), x.dtype)

    def multiply(self, x):
        n, h, w, c = x.shape
        b = self.operand(x.dtype, [n, c, self.channels()])
        zero_points = self.zero_point(x.dtype), self.zero_point(x.dtype)
        y = self.g.matmul(self.g.reshape(x, [n, h * w, c]), b, *zero_points)
        self.has_arms_bits &= y.dtype != "fp16"
        return self.finish(self.g.reshape(y, [n, h, w, -1]), x.dtype)

    def unary(self, x):
        if x.dtype in ("int8", "int16") and self.random.random() < 0.7:
            table = self.values(x.dtype, [256 if x.dtype == "int8" else 513]) // 2
            return self.g.table(x, table)
        op = self.random.choice(f"{UNARY} {INEXACT}".split())
        y = self.g.op(op, x)
        self.has_arms_bits &= op not in INEXACT.split()
        return y

    def binary(self, x):
        y = self.g.op(self.random.choice(BINARY.split()), x, self.partner(x))
        return self.g.select(y, x, self.partner(x)) if y.dtype == "bool" != x.dtype else y

    def quantised_binary(self, x):
        op = self.random.choice(["ADD", "SUB", "MUL", "MAXIMUM"])
        up = 0 if op == "MUL" else self.random.randint(0, 20)
        a, b = (self.rescale(t, up, "int32") for t in (x, self.partner(x)))
        return self.rescale(self.g.op(op, a, b), -up - (6 if op == "MUL" else 0), x.dtype)

    def pool(self, x):
        kernel = [self.random.randint(1, 4) for _ in "yx"]
        op = self.random.choice(["MAX_POOL2D", "AVG_POOL2D"])
        return self.g.op(op, x, kernel=kernel, **self.window(x, kernel))

    def fold(self, x):
        axis = self.random.randrange(4)
        if self.random.random() < 0.2:
            return self.g.add_axes(self.g.argmax(x, axis=axis), [axis])
        return self.g.op(self.random.choice(FOLDS.split()), x, axis=axis)

    def move(self, x):
        axis = self.random.randrange(4)
        return self.random.choice(
            [
                lambda: self.g.transpose(x, [0, *self.random.sample([1, 2, 3], 3)]),
                lambda: self.g.reverse(x, axis=axis),
                lambda: self.g.concat([x, self.operand(x.dtype, x.shape)], axis=axis),
                lambda: self.g.op("PAD", x, [0, 0, *self.random.choices(range(3), k=6)]),
                lambda: self.g.tile(x, [1, *self.random.choices([1, 2], k=3)]),
                lambda: x[:, 1:, :-1],
            ]
        )()

    def resize(self, x):
        mode, n = self.random.choice(["NEAREST", "BILINEAR"]), self.random.choice([2, 4, 6])
        wide = {"int8": "int32", "int16": "int48"} if mode == "BILINEAR" else {}
        y = self.g.resize(x, [n, 2, n, 2], -1, 1, mode=mode, dtype=wide.get(x.dtype, x.dtype))
        self.has_arms_bits &= mode == "NEAREST" or x.dtype not in ("fp16", "bf16")
        return self.finish(y, x.dtype) if x.dtype in wide else y

    def convert(self, x):
        return self.g.cast(x, self.random.choice(list(TYPES)))


@functools.cache
def instruction_sets():
    g = tosa_assay.Builder()
    g.output(g.input("x", "int8", [1]))
    found = []
    for isa in "portable", "neon", "avx2", "avx512":
        with contextlib.suppress(tosa_assay.UnsupportedError):
            g.build(isa=isa)
            found.append(isa)
    return found


def outcome(graph, inputs, **options):
    try:
        return tosa_assay.load(graph, **options).run(*inputs)
    except tosa_assay.UnpredictableError as failure:
        return str(failure)


def bits(result):
    return result if isinstance(result, str) else [array.tobytes() for array in result]


def arm_agrees(graph, inputs, expected):
    """Any NaN stands for another."""
    from tosa_tools import tosa_reference_model as arm

    codes = [x.view(np.uint16) if x.dtype == ml_dtypes.bfloat16 else x for x in inputs]
    results, status = arm.run(graph, codes)
    for result, ours in zip(results, expected):
        theirs, raw = result.view(ours.dtype), f"u{ours.itemsize}"
        if not np.all((theirs.view(raw) == ours.view(raw)) | (theirs != theirs) & (ours != ours)):
            return False
    return status == arm.GraphStatus.TOSA_VALID


def check(seed, with_arm=False):
    """Raises on a disagreement, and otherwise says how far the graph was compared."""
    made = RandomGraph(seed)
    graph = made.g.build(plain=True).to_bytes()
    expected = outcome(graph, made.inputs, plain=True, isa="portable", threads=1)
    for isa in instruction_sets():
        for threads in 1, 2 + seed % 3:
            result = outcome(graph, made.inputs, isa=isa, threads=threads)
            assert bits(result) == bits(expected), f"seed {seed}, {isa}, {threads} threads"
    if isinstance(expected, str):
        return "fail alike on every path"
    if not (with_arm and made.has_arms_bits):
        return "agree on every path"
    assert arm_agrees(graph, made.inputs, expected), f"seed {seed}, Arm's model"
    return "agree on every path and with Arm's model"


if __name__ == "__main__":
    report = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Arm's library warns of each 1.0 graph.
    has_arm = importlib.util.find_spec("tosa_tools") is not None
    counts = collections.Counter(check(seed, has_arm) for seed in range(int(sys.argv[1])))
    print(*(f"{count} {kind}" for kind, count in counts.items()), sep="\n", file=report, flush=True)
