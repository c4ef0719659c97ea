"""Each operator in each of its types: at a million elements, at awkward shapes, and small."""

from __future__ import annotations

import json
import math
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .workload import INTEGERS, Draft, Workload

Row = dict[str, str]  # from type variables to types
Cases = dict[str, Callable[[Draft, str, Row], Any]]

LARGE = [4, 64, 64, 64]
SMALL = [1, 4, 4, 8]
UNARY = "ABS BITWISE_NOT CEIL CLZ COS ERF EXP FLOOR LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT"
BINARY = """ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR BITWISE_XOR EQUAL GREATER
    GREATER_EQUAL INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_OR LOGICAL_RIGHT_SHIFT LOGICAL_XOR
    MAXIMUM MINIMUM MUL POW SUB"""
FOLDS = "ARGMAX REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM"
# Inputs that keep an operator's REQUIREs, or its results, ordinary.
SPANS = dict.fromkeys(["LOG", "RSQRT", "POW"], (0.1, 4.0)) | {"REDUCE_PRODUCT": (0.9, 1.1)}
SPANS |= dict.fromkeys([op for op in BINARY.split() if op.endswith(("SHIFT", "DIV"))], (1, 7))


def input_type(row: Row) -> str:
    return next(row[name] for name in ("in_out_t", "in_t", "A_t") if name in row)


def simple(*shapes: list[int], **named: Any) -> Callable[[Draft, str, Row], Any]:
    """Operands of the row's type and these shapes, and then fixed arguments."""

    def make(d: Draft, op: str, row: Row) -> Any:
        operands = [d.input(input_type(row), shape, SPANS.get(op)) for shape in shapes]
        chosen = {"dtype": row["out_t"]} if op in ("CAST", "MATMUL", "RESIZE") else {}
        chosen |= {"acc_type": row["acc_t"]} if op == "AVG_POOL2D" else {}
        result = d.g.op(op, *([operands] if op == "CONCAT" else operands), **named, **chosen)
        return d.counted(result, shapes[0][-1]) if op == "MATMUL" else result

    return make


def select(shape: list[int], d: Draft, op: str, row: Row) -> Any:
    return d.g.op(op, d.input("bool", shape), *(d.input(input_type(row), shape) for _ in "ab"))


def table(shape: list[int], d: Draft, op: str, row: Row) -> Any:
    is_wide = row["in_t"] == "int16"
    x = d.input(row["in_t"], shape, (-32768, 32767) if is_wide else None)
    return d.g.op(op, x, d.weights(row["table_t"], [513 if is_wide else 256]))


def rescale(shape: list[int], channels: int, d: Draft, op: str, row: Row) -> Any:
    bits = 16 if row["in_t"] == "int48" else 32
    multiplier = d.values(f"int{bits}", [channels], (1 << (bits - 2), (1 << (bits - 1)) - 1))
    shift = d.values("int8", [channels], (bits - 1, bits + 4))
    return d.g.op(op, d.input(row["in_t"], shape), multiplier, shift, dtype=row["out_t"])


def by_index(rows: int, channels: int, d: Draft, op: str, row: Row) -> Any:
    values = partial(d.input, input_type(row), [1, rows, channels])
    indices = d.given(row["index_t"], d.random.permutation(rows).astype(row["index_t"])[None])
    return d.g.op(op, values(), indices, *([values()] if op == "SCATTER" else []))


def convolution(image: list[int], kernel: list[int], **named: Any) -> Callable[..., Any]:
    def make(d: Draft, op: str, row: Row) -> Any:
        terms = math.prod(kernel[:2] if op == "DEPTHWISE_CONV2D" else kernel[1:])
        operands = d.input(row["in_t"], image), d.weights(row["weight_t"], kernel, terms)
        sums = d.g.op(op, *operands, acc_type=row["acc_t"], dtype=row["out_t"], **named)
        skipped = named["stride"] ** 2 if op == "TRANSPOSE_CONV2D" else 1
        return d.counted(sums, terms // skipped)

    return make


def resize(mode: str, image: list[int]) -> Callable[[Draft, str, Row], Any]:
    def make(d: Draft, op: str, row: Row) -> Any:
        is_fixed = row["in_t"] in INTEGERS  # Its types then decide the mode.
        chosen = ("NEAREST" if row["in_t"] == row["out_t"] else "BILINEAR") if is_fixed else mode
        return simple(image, scale=[4, 2, 4, 2], offset=-1, border=1, mode=chosen)(d, op, row)

    return make


def all_cases() -> dict[str, Cases]:
    unary: Cases = {"large": simple(LARGE), "small": simple(SMALL)}
    binary: Cases = {"large": simple(LARGE, LARGE), "small": simple(SMALL, SMALL)}
    broadcasts: Cases = {
        "with a row": simple([1021, 1021], [1, 1021]),
        "with a column": simple([8192, 128], [8192, 1]),
        "with a short column": simple([350_000, 3], [350_000, 1]),
        "outer": simple([64, 1, 64, 1], [1, 16, 1, 16]),
    }
    folds: Cases = {
        "last axis": simple([2048, 512], axis=1),
        "short last axis": simple([200_000, 5], axis=1),
        "middle axis": simple(LARGE, axis=1),
        "one row": simple([1, 1 << 20], axis=1),
        "small": simple(SMALL, axis=3),
    }
    pools: Cases = {
        "3x3": simple(LARGE, kernel=3, pad=1),
        "2x2, few channels": simple([1, 592, 592, 3], kernel=2, stride=2),
        "whole image": simple([8, 8, 8, 2048], kernel=8),
        "small": simple(SMALL, kernel=2),
    }
    cases = dict.fromkeys(f"{UNARY} SIGMOID SIN TANH CAST".split(), unary)
    cases |= dict.fromkeys(BINARY.split(), binary) | dict.fromkeys(FOLDS.split(), folds)
    cases |= dict.fromkeys(["ADD", "MUL"], binary | broadcasts)
    cases |= dict.fromkeys(["AVG_POOL2D", "MAX_POOL2D"], pools)
    for op in "GATHER", "SCATTER":
        cases[op] = {"rows": partial(by_index, 8192, 128), "single": partial(by_index, 1 << 20, 1)}
    return cases | {
        "CLAMP": {"large": simple(LARGE, min_val=0, max_val=6)},
        "SELECT": {"large": partial(select, LARGE), "small": partial(select, SMALL)},
        "TABLE": {"large": partial(table, LARGE), "small": partial(table, SMALL)},
        "RESCALE": {
            "per tensor": partial(rescale, LARGE, 1),
            "per channel": partial(rescale, [28_000, 37], 37),
            "small": partial(rescale, SMALL, 8),
        },
        "CONCAT": {
            "first axis": simple([2, 64, 64, 64], [2, 64, 64, 64], axis=0),
            "short last axis": simple([131_072, 3], [131_072, 5], axis=1),
        },
        "PAD": {"large": simple(LARGE, padding=[0, 0, 1, 1, 1, 1, 0, 0])},
        "RESHAPE": {"large": simple(LARGE, shape=[1024, 1024])},
        "IDENTITY": {"large": simple(LARGE)},
        "REVERSE": {"last axis": simple(LARGE, axis=3), "middle axis": simple(LARGE, axis=1)},
        "SLICE": {"large": simple([4, 66, 66, 66], start=[0, 1, 1, 1], size=LARGE)},
        "TILE": {"large": simple([4, 32, 32, 16], multiples=[1, 2, 2, 4])},
        "TRANSPOSE": {
            "matrix": simple([1024, 1024], perms=[1, 0]),
            "to NHWC": simple([1, 3, 592, 592], perms=[0, 2, 3, 1]),
            "to NCHW": simple([4, 57, 57, 81], perms=[0, 3, 1, 2]),
            "heads": simple([8, 256, 16, 32], perms=[0, 2, 1, 3]),
            "small": simple(SMALL, perms=[0, 3, 1, 2]),
        },
        "RESIZE": {
            "bilinear": resize("BILINEAR", [4, 32, 32, 64]),
            "bilinear, few channels": resize("BILINEAR", [1, 296, 296, 3]),
            "nearest, few channels": resize("NEAREST", [1, 296, 296, 3]),
        },
        "FFT2D": {"16x16": simple([4096, 16, 16], [4096, 16, 16])},
        "RFFT2D": {"16x16": simple([4096, 16, 16]), "1x512": simple([256, 1, 512])},
        "MATMUL": {
            "square": simple([1, 1024, 64], [1, 64, 1024]),
            "heads": simple([64, 128, 32], [64, 32, 128]),
            "one row": simple([1, 1, 1024], [1, 1024, 1024]),
            "small": simple([1, 4, 8], [1, 8, 4]),
        },
        "CONV2D": {
            "3x3": convolution([1, 64, 64, 32], [32, 3, 3, 32], pad=1),
            "1x1": convolution([4, 64, 64, 16], [64, 1, 1, 16]),
            "first layer": convolution([1, 257, 257, 3], [32, 3, 3, 3], stride=2),
            "7x7, awkward": convolution([1, 61, 61, 5], [19, 7, 7, 5], pad=3),
            "one channel out": convolution([1, 256, 256, 16], [1, 3, 3, 16], pad=1),
            "small": convolution(SMALL, [8, 3, 3, 8], pad=1),
        },
        "CONV3D": {"3x3x3": convolution([1, 16, 24, 24, 8], [16, 3, 3, 3, 8], pad=1)},
        "DEPTHWISE_CONV2D": {
            "3x3": convolution(LARGE, [3, 3, 64, 1], pad=1),
            "7x7": convolution([1, 56, 56, 96], [7, 7, 96, 1], pad=3),
            "few channels": convolution([1, 592, 592, 3], [3, 3, 3, 1], pad=1),
        },
        "TRANSPOSE_CONV2D": {
            "4x4, stride 2": convolution([1, 32, 32, 32], [32, 4, 4, 32], stride=2, out_pad=-1),
            "2x2, stride 2": convolution([1, 64, 64, 32], [32, 2, 2, 32], stride=2),
        },
    }


def block_scaled_product(values: str, d: Draft) -> Any:
    a, b = (d.input("fp32", [1, rows, 1024]) for rows in (128, 1024))
    pairs = [part for x in (a, b) for part in d.g.cast_to_block_scaled(x, 32, dtype=values)]
    return d.counted(d.g.matmul_t_block_scaled(*pairs), 1024)


def workloads(assay: Path) -> Iterator[Workload]:
    """Rows come from the declarations: all of TOSA 1.0, and the draft's int64 and MX products."""
    listing = json.loads(subprocess.check_output([assay, "ops", "--json"]))
    cases = all_cases()
    for declared in listing["operators"]:
        op = declared["name"]
        for entry in declared["rows"] if op in cases else []:
            row = dict(zip(declared["type_variables"], entry["types"]))
            if entry["since"] != "1.0" and set(row.values()) != {"int64"}:
                continue
            types = "/".join(dict.fromkeys(row.values()))
            for case, make in cases[op].items():
                recipe = partial(lambda make, op, row, d: make(d, op, row), make, op, row)
                goal = 1 if case == "small" else 5
                yield Workload(f"{op} {types}, {case}", recipe, goal, version=entry["since"])
                if "CONV" in op and case != "small" and input_type(row) == "fp32":
                    yield Workload(f"{op} {types}, {case}, precise", recipe, 20, precise=True)
    for values in "fp8e4m3", "fp4e2m1":
        recipe = partial(block_scaled_product, values)
        yield Workload(f"MATMUL_T_BLOCK_SCALED {values}, with its casts", recipe, 5, version="1.1")
