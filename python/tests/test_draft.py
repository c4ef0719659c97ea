"""The 1.1 draft's narrow formats, held to ml_dtypes and to the draft's formulas in NumPy."""

import json
import subprocess

import ml_dtypes
import numpy as np
import pytest
from graphs import BUILD, TYPES, any_values, function, operator
from numpy.testing import assert_array_equal

import tosa_assay

FLOATS = ["fp4e2m1", "fp6e2m3", "fp6e3m2", "fp8e4m3", "fp8e5m2"]
VALUES = [*FLOATS, "mxint8"]
SCALE = ml_dtypes.float8_e8m0fnu


def scaled(name, shape):
    element = TYPES[name][0].replace("!tosa.mxint8", "mxi8")
    return f"{shape}x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{element}>"


def numbers_of(name, values):
    return values.astype(np.float64) / (64 if name == "mxint8" else 1)


def every_value(name):
    bits = {"fp6": 6, "fp4": 4}.get(name[:3], 8)
    return np.arange(2**bits, dtype=np.uint8).view(TYPES[name][1])


def rounded(name, numbers):
    if name == "mxint8":
        return np.rint(numbers * 64).clip(-128, 127).astype(np.int8)
    return numbers.astype(np.float32).astype(TYPES[name][1])


def quantised(name, numbers):
    """The draft's calc_block_scale and CAST."""
    finite = numbers_of(name, every_value(name))
    below, largest = np.unique(finite[np.isfinite(finite)])[-2:]
    blocks = numbers.astype(np.float64).reshape(*numbers.shape[:-1], -1, 32)
    ratio = np.log2(np.abs(blocks).max(axis=-1) / (largest + (largest - below) / 2))
    scales = 2.0 ** (np.ceil(ratio) if name == "fp8e4m3" else np.floor(ratio) + 1).clip(-127, 127)
    values = rounded(name, blocks / scales[..., None]).reshape(numbers.shape)
    return values, scales.astype(SCALE)


def assert_same_codes(actual, expected):
    for ours, theirs in zip(actual, expected):
        assert_array_equal(ours.view(np.uint8), theirs.view(np.uint8))


def assay(*arguments, code=0):
    done = subprocess.run([BUILD / "bin" / "assay", *arguments], capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", VALUES)
def test_every_value_times_every_scale(name):
    values = np.tile(np.resize(every_value(name), 256), (256, 1))
    scales = np.arange(256, dtype=np.uint8).view(SCALE).repeat(8).reshape(256, 8)
    cast = tosa_assay.load(operator("cast", [scaled(name, "256x256")], "256x256xf32"))
    [result] = cast.run((values, scales))
    with np.errstate(over="ignore", invalid="ignore"):
        expected = (numbers_of(name, values) * scales[:, :1].astype(np.float64)).astype(np.float32)
    assert_array_equal(result, expected)
    assert_array_equal(np.signbit(result), np.signbit(expected) & ~np.isnan(expected))


@pytest.mark.parametrize("name", VALUES)
def test_every_value_and_every_tie_rounds_as_in_ml_dtypes(name):
    exact = numbers_of(name, every_value(name))
    exact = np.unique(exact[np.isfinite(exact)])
    exact = exact[exact >= -exact.max()]
    ties = ((exact[1:] + exact[:-1]) / 2).astype(np.float32)
    near = [np.nextafter(ties, np.float32(side)) for side in (-np.inf, np.inf)]
    # The largest value, at the end of each block, keeps its scale at 1.
    numbers = np.zeros((len(exact) + 3 * len(ties), 32), np.float32)
    numbers[:, 0] = np.concatenate([exact, ties, *near])
    numbers[:, -1] = exact.max()
    [pair] = tosa_assay.load(operator("cast", ["?x32xf32"], scaled(name, "?x32"))).run(numbers)
    assert_same_codes(pair, [rounded(name, numbers), np.ones((len(numbers), 1), SCALE)])


@pytest.mark.parametrize("name", VALUES)
def test_blocks_of_any_magnitude_get_the_drafts_scale(name):
    rng = np.random.default_rng(1)
    numbers = (rng.uniform(-1, 1, (270, 96)) * 2.0 ** np.arange(-142, 128)[:, None]).astype("f4")
    [pair] = tosa_assay.load(operator("cast", ["?x96xf32"], scaled(name, "?x96"))).run(numbers)
    assert_same_codes(pair, quantised(name, numbers))


@pytest.mark.parametrize("name", VALUES)
def test_a_broadcast_product_adds_its_terms_in_order(name):
    rng = np.random.default_rng(2)
    a = quantised(name, rng.normal(size=(2, 1, 5, 64)))
    b = rng.normal(size=(3, 19, 64)).astype(np.float32)
    kinds = [scaled(name, "2x1x5x64"), "3x19x64xf32", "1xf32", "1xf32"]
    zero = np.zeros(1, np.float32)
    [result] = tosa_assay.load(operator("matmul_t", kinds, "2x3x5x19xf32")).run(a, b, zero, zero)
    left = (numbers_of(name, a[0]) * a[1].astype(np.float64).repeat(32, axis=-1)).astype("f4")
    terms = left[..., :, None, :] * b[..., None, :, :]
    assert_array_equal(result, np.cumsum(terms, axis=-1, dtype=np.float32)[..., -1])


@pytest.mark.parametrize("name", VALUES)
def test_a_block_scaled_constant_survives_every_format(name, tmp_path):
    values, scales = any_values(name, (2, 64)), np.uint8([[0, 127], [254, 255]])
    kind = scaled(name, "2x64")
    listed = kind[:-1] + ", {5.877470e-39, 1.0, 1.7014118e38, 0xFF}>"
    dense = f'dense<"0x{values.tobytes().hex()}"> : tensor<{listed}>'
    body = f"%y = tosa.const values({dense}) : () -> tensor<{kind}>"
    file = tmp_path / "first.mlir"
    file.write_bytes(function({}, {"y": kind}, body))
    for converted in "a.tosa", "b.json", "c.mlir", "d.tosa":
        assay("convert", file, file := tmp_path / converted)
        assert_same_codes(tosa_assay.load(file).run()[0], [values, scales])
    assert (tmp_path / "a.tosa").read_bytes() == file.read_bytes()


@pytest.mark.parametrize("name", ["fp4e2m1", "fp6e3m2"])
def test_files_hold_narrow_values_packed_and_their_scales_beside_them(name, tmp_path):
    kind = scaled(name, "2x32")
    (tmp_path / "m.mlir").write_bytes(operator("identity", [kind], kind))
    values, scales = any_values(name, (2, 32)), np.uint8([[120], [130]])
    np.save(tmp_path / "a.npy", values)
    assert "a_scale.npy" in assay("run", tmp_path / "m.mlir", "-i", tmp_path / "a.npy", code=3)
    np.save(tmp_path / "a_scale.npy", scales)
    assay("run", tmp_path / "m.mlir", "-i", tmp_path / "a.npy", "-o", tmp_path / "first")

    bits = np.unpackbits(values.view(np.uint8)[..., None], axis=-1, bitorder="little")
    stream = bits[..., : int(name[2])].reshape(2, -1)
    packed = np.packbits(stream, axis=-1, bitorder="little")
    for folder in "second", "third":
        assert_array_equal(np.load(tmp_path / "first" / "y.npy"), packed)
        assert_array_equal(np.load(tmp_path / "first" / "y_scale.npy").view(np.uint8), scales)
        source = tmp_path / "first" / ("y.npy" if folder == "second" else "")
        assay("run", tmp_path / "m.mlir", "-i", source, "-o", tmp_path / folder)
    for file in [tmp_path / "second" / "y.npy", tmp_path / "third" / "y" / "y.npy"]:
        assert_array_equal(np.load(file), packed)


@pytest.mark.parametrize("in_parts", [False, True])
def test_a_vendor_may_choose_the_next_scale_if_its_values_suit_it(in_parts, tmp_path):
    if in_parts:
        kinds = {"y": "4x32xf8E5M2", "s": "4x1xf8E8M0FNU"}
        results = ", ".join(f"tensor<{kind}>" for kind in kinds.values())
        cast = "tosa.cast_to_block_scaled %a block_size<BLOCK_SIZE_32>"
        body = f"%y, %s = {cast} : (tensor<4x32xf32>) -> ({results})"
        graph = function({"a": "4x32xf32"}, kinds, body)
    else:
        graph = operator("cast", ["4x32xf32"], scaled("fp8e5m2", "4x32"))
    numbers = np.random.default_rng(3).normal(size=(4, 32)).astype(np.float32)
    (tmp_path / "m.mlir").write_bytes(graph)
    np.save(tmp_path / "a.npy", numbers)
    assay("golden", tmp_path / "m.mlir", "-i", tmp_path / "a.npy", "-o", tmp_path / "test")
    scales = quantised("fp8e5m2", numbers)[1].astype(np.float64)

    for used, stated, code in [(1, 1, 0), (2, 2, 0), (4, 4, 4), (1, 2, 4), (2, 1, 4)]:
        files = [tmp_path / "y.npy", tmp_path / "y_scale.npy"]
        np.save(files[0], rounded("fp8e5m2", numbers / (scales * used)).view(np.uint8))
        np.save(files[1], (scales * stated).astype(SCALE).view(np.uint8))
        assay("verify", tmp_path / "test", "--result", *files[: 1 + in_parts], code=code)


def test_a_graphs_version_picks_its_rows_and_its_accuracy(tmp_path):
    (tmp_path / "add.mlir").write_bytes(operator("add", ["4xbf16", "4xbf16"], "4xbf16"))
    for version, ulp in ("1.0", 0.5), ("1.1", 1):
        flags = ["--tosa-version", version, "--random-inputs", "1"]
        assay("golden", tmp_path / "add.mlir", *flags, "-o", tmp_path / version)
        rules = json.loads((tmp_path / version / "desc.json").read_text())["meta"]["compliance"]
        assert rules["tensors"]["y"]["ulp_info"]["ulp"] == ulp

    cast = operator("cast", ["4xi1"], "4xf32")
    assert_array_equal(tosa_assay.load(cast).run(np.ones(4, bool))[0], np.ones(4))
    with pytest.raises(tosa_assay.IllegalError, match=r"only TOSA 1\.1 has this row"):
        tosa_assay.load(cast, tosa_version="1.0")
