"""Small graphs as MLIR text, and the files that the tests share."""

import os
from pathlib import Path

import ml_dtypes
import numpy as np

import tosa_assay

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_BUILD", ROOT / "build"))
STRIPES = ROOT / "examples" / "stripes"
OFFSET = ROOT / "examples" / "custom" / "offset.mlir"
IMAGE = np.load(STRIPES / "image.npy")
SCORES = np.load(STRIPES / "golden-scores.npy")
CLASS = np.load(STRIPES / "golden-class.npy")


def function(inputs, outputs, body, before=""):
    """`inputs` and `outputs` map names to types such as "4xi32"; `body` makes %<output>."""

    def named(name, kind):
        return f'{mlir_type(kind)} {{tosa.tensor_name = "{name}"}}'

    arguments = ", ".join(f"%{name}: {named(name, kind)}" for name, kind in inputs.items())
    results = ", ".join(named(name, kind) for name, kind in outputs.items())
    values = ", ".join(f"%{name}" for name in outputs)
    kinds = ", ".join(map(mlir_type, outputs.values()))
    main = f"func.func @main({arguments}) -> ({results}) {{\n{body}\nreturn {values} : {kinds}\n}}"
    return f"module {{\n{before}\n{main}\n}}".encode()


def mlir_type(kind):
    return kind if kind.startswith("!") else f"tensor<{kind}>"


def operator(name, inputs, output, attributes=""):
    """One operator, from the inputs a, b, ... to the output y."""
    names = "abcd"[: len(inputs)]
    operands = ", ".join(f"%{each}" for each in names)
    kinds = ", ".join(map(mlir_type, inputs))
    body = f"%y = tosa.{name} {operands} {attributes} : ({kinds}) -> {mlir_type(output)}"
    return function(dict(zip(names, inputs)), {"y": output}, body)


def subtraction(kind="2x3xi32"):
    return operator("sub", [kind, kind], kind)


def identity(kind):
    """Its input is its output, since IDENTITY does not take every type."""
    return function({"a": kind}, {"a": kind}, "")


def accumulator(size=2):
    """total += x, which is also the output."""
    kind = f"tensor<{size}xf32>"
    return function(
        {"x": f"{size}xf32"},
        {"y": f"{size}xf32"},
        f"""%old = tosa.variable_read @total : {kind}
        %y = tosa.add %old, %x : ({kind}, {kind}) -> {kind}
        tosa.variable_write @total, %y : {kind}""",
        before=f"tosa.variable @total = dense<1.0> : {kind}",
    )


# It ends only if x is false.
ENDLESS_LOOP = function(
    {"x": "i1"},
    {"y": "i1"},
    """%y = "tosa.while_loop"(%x) ({
    ^bb0(%c: tensor<i1>):
      tosa.yield %c : tensor<i1>
    }, {
    ^bb0(%b: tensor<i1>):
      tosa.yield %b : tensor<i1>
    }) : (tensor<i1>) -> tensor<i1>""",
)


def tosa_bytes(text):
    return tosa_assay.load(text).to_bytes()


# For each type: its MLIR name, the arrays that Model.run gives, and those that the drop-in gives.
TYPES = {
    "bool": ("i1", np.bool_, np.bool_),
    "int4": ("i4", np.int8, np.int8),
    "int8": ("i8", np.int8, np.int8),
    "int16": ("i16", np.int16, np.int16),
    "int32": ("i32", np.int32, np.int32),
    "int48": ("i48", np.int64, np.int64),
    "int64": ("i64", np.int64, np.int64),
    "fp16": ("f16", np.float16, np.float16),
    "fp32": ("f32", np.float32, np.float32),
    "bf16": ("bf16", ml_dtypes.bfloat16, "V2"),
    "fp8e4m3": ("f8E4M3FN", ml_dtypes.float8_e4m3fn, "V1"),
    "fp8e5m2": ("f8E5M2", ml_dtypes.float8_e5m2, "V1"),
    "fp8ue8m0": ("f8E8M0FNU", ml_dtypes.float8_e8m0fnu, "V1"),
    "fp6e2m3": ("f6E2M3FN", ml_dtypes.float6_e2m3fn, np.uint8),
    "fp6e3m2": ("f6E3M2FN", ml_dtypes.float6_e3m2fn, np.uint8),
    "fp4e2m1": ("f4E2M1FN", ml_dtypes.float4_e2m1fn, np.uint8),
    "mxint8": ("!tosa.mxint8", np.int8, np.uint8),
}


def any_values(name, shape, seed=0):
    """Random bit patterns from the whole of a type."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(TYPES[name][1])
    ranges = {"bool": (0, 1), "int4": (-7, 7), "int48": (-(2**47), 2**47 - 1)}
    if name in ranges:
        return rng.integers(*ranges[name], shape, endpoint=True).astype(dtype)
    bits = {"fp6": 6, "fp4": 4}.get(name[:3], 8 * dtype.itemsize)
    return rng.integers(0, 2**bits, shape, f"u{dtype.itemsize}").view(dtype)
