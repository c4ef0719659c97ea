"""Arrays of every type and layout, in and out."""

import ctypes

import ml_dtypes
import numpy as np
import pytest
from graphs import TYPES, any_values, identity, operator
from numpy.testing import assert_array_equal

import tosa_assay
from tosa_assay.tosa_reference_model import run


def through(kind, array):
    [result] = tosa_assay.load(identity(kind)).run(array)
    return result


@pytest.mark.parametrize("name", TYPES)
def test_every_type_keeps_its_bits(name):
    mlir, dtype, _ = TYPES[name]
    model = tosa_assay.load(identity(f"3x5x{mlir}"))
    assert (model.inputs[0].type, model.inputs[0].dtype) == (name, dtype)
    x = any_values(name, (5, 3)).T
    for [y] in model.run(x), model.run(x.copy(), out=np.zeros((3, 5), dtype)):
        assert (y.dtype, y.shape, y.tobytes()) == (dtype, (3, 5), x.tobytes())


@pytest.mark.parametrize("name", ["bf16", "fp8e4m3", "fp8e5m2"])
def test_narrow_floats_mean_what_they_do_in_ml_dtypes(name):
    x = any_values(name, 200)
    model = tosa_assay.load(operator("cast", [f"200x{TYPES[name][0]}"], "200xf32"))
    for given in x, x.view(f"u{x.itemsize}"), x.view(f"V{x.itemsize}"):
        assert_array_equal(model.run(given)[0], x.astype(np.float32))


@pytest.mark.parametrize("seed", range(20))
def test_any_layout_is_read(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 5, rng.integers(1, 5))
    x = rng.integers(-1000, 1000, shape * 2).astype(rng.choice(["<i2", ">i2"]))
    x = x[tuple(slice(None, None, rng.choice([-2, -1, 1, 2])) for _ in shape)]
    x = x.transpose(rng.permutation(x.ndim))
    kind = "".join(f"{size}x" for size in x.shape) + "i16"
    assert_array_equal(through(kind, x), x.astype(np.int16), strict=True)


def test_misaligned_repeated_and_rank_0_arrays_are_read():
    misaligned = np.frombuffer(b"\0" + np.int32([1, 2, 3]).tobytes(), np.int32, offset=1)
    assert through("3xi32", misaligned).tolist() == [1, 2, 3]
    assert through("3xi32", np.broadcast_to(np.int32(4), 3)).tolist() == [4, 4, 4]
    for scalar in np.array(2, np.float32), np.float32(2), np.float32([2]), 2.0, 2:
        assert_array_equal(through("f32", scalar), np.array(2, np.float32), strict=True)


def test_other_types_are_taken_only_if_no_value_changes():
    assert through("2xi8", np.array([-128, 127])).tolist() == [-128, 127]
    assert through("2xi4", np.array([-7, 7], ml_dtypes.int4)).tolist() == [-7, 7]
    assert through("1xf32", np.array([0.5])).tolist() == [0.5]
    assert through("1xf32", [0.1]) == np.float32(0.1)  # Python's own floats have no width.


@pytest.mark.parametrize(
    ("kind", "array"),
    [
        ("1xf32", np.int32([1])),
        ("1xi32", np.float32([1])),
        ("1xf32", np.array([0.1])),
        ("1xi8", np.int32([300])),
        ("1xi32", [1.5]),
        ("1xf16", np.ones(1, ml_dtypes.bfloat16)),
        ("1xf8E5M2", np.ones(1, ml_dtypes.float8_e4m3fn)),
        ("1xf8E4M3FN", np.ones(1, ml_dtypes.float8_e4m3fnuz)),
        ("1xi8", np.ones(1, ml_dtypes.float8_e5m2)),
        ("1xbf16", np.zeros(1, "i1,i1")),
        ("1xi4", np.int8([8])),
        ("1xi48", np.int64([2**47])),
        ("1xi1", np.uint8([2]).view(bool)),
        ("1xf4E2M1FN", np.uint8([16])),
        ("1xf32", np.complex64([1])),
        ("1xi32", np.array([None])),
        ("1xi32", ["1"]),
        ("i32", None),
    ],
)
def test_nothing_is_reinterpreted(kind, array):
    with pytest.raises(tosa_assay.UnusableError, match='input "a"'):
        through(kind, array)


def test_an_unsigned_tensor_is_an_unsigned_array():
    assert_array_equal(through("2xui8", [0, 200]), np.uint8([0, 200]), strict=True)


class Producer:
    """Offers an array through DLPack only, optionally under another of its type codes."""

    def __init__(self, array, code=None):
        self.array, self.code = array, code

    def __dlpack__(self):
        capsule = self.array.__dlpack__()
        if self.code is not None:
            pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
                ("PyCapsule_GetPointer", ctypes.pythonapi)
            )(capsule, b"dltensor")
            ctypes.c_uint8.from_address(pointer + 20).value = self.code
        return capsule


def test_dlpack_goes_in_and_takes_outputs():
    x = np.arange(12, dtype=np.float32).reshape(3, 4)[:, 1::2]
    y = np.zeros((3, 2), np.float32)
    tosa_assay.load(identity("3x2xf32")).run(Producer(x), out=Producer(y))
    assert_array_equal(y, x)

    bfloat, complex_code = 4, 5
    one_and_two = np.uint16([0x3F80, 0x4000])
    assert through("2xbf16", Producer(one_and_two, bfloat)).tolist() == [1, 2]
    for kind, code in ("2xf16", bfloat), ("2xbf16", complex_code):
        with pytest.raises(tosa_assay.UnusableError):
            through(kind, Producer(one_and_two, code))


@pytest.mark.parametrize("name", ["fp8e4m3", "fp8e5m2", "fp6e2m3", "fp6e3m2", "fp4e2m1", "mxint8"])
def test_a_block_scaled_tensor_is_a_pair(name):
    element = TYPES[name][0].replace("!tosa.mxint8", "mxi8")
    kind = f"?x64x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{element}>"
    values = any_values(name, (3, 64))
    scales = np.uint8([[120, 127], [128, 130], [125, 126]]).view(ml_dtypes.float8_e8m0fnu)
    numbers = values.astype(np.float32) / (64 if name == "mxint8" else 1)

    widen = tosa_assay.load(operator("cast", [kind], "?x64xf32"))
    expected = numbers * scales.astype(np.float32).repeat(32, axis=1)
    assert_array_equal(widen.run((values, scales))[0], expected)

    model = tosa_assay.load(identity(kind))
    places = np.zeros_like(values), np.zeros_like(scales)
    codes = values.view(np.uint8), scales.view(np.uint8)
    for [pair] in model.run(codes), model.run(codes, out=[places]), run(identity(kind), [codes])[0]:
        assert [part.tobytes() for part in pair] == [values.tobytes(), scales.tobytes()]
    for wrong in values, (values, scales[:2]), (scales, values):
        with pytest.raises(tosa_assay.UnusableError):
            model.run(wrong)
