"""Loading, running and failing."""

import pickle

import numpy as np
import pytest
from graphs import (
    CLASS,
    ENDLESS_LOOP,
    IMAGE,
    SCORES,
    STRIPES,
    accumulator,
    function,
    identity,
    operator,
    subtraction,
)
from numpy.testing import assert_array_equal

import tosa_assay

A = np.arange(6, dtype=np.int32).reshape(2, 3) * 10
B = np.arange(6, dtype=np.int32).reshape(2, 3)
FILE = STRIPES / "model.tosa"


@pytest.mark.parametrize(
    "source",
    [
        FILE,
        str(FILE),
        STRIPES,
        STRIPES / "desc.json",
        FILE.read_bytes(),
        bytearray(FILE.read_bytes()),
    ],
    ids=["path", "str", "folder", "descriptor", "bytes", "bytearray"],
)
def test_a_network_gives_its_golden_outputs(source):
    scores, best = tosa_assay.load(source).run(IMAGE)
    assert_array_equal(scores, SCORES, strict=True)
    assert_array_equal(best, CLASS, strict=True)


def test_a_model_describes_itself():
    model = tosa_assay.load(FILE)
    [image] = model.inputs
    assert (image.name, image.type, image.dtype) == ("image", "int8", np.int8)
    assert image.shape == (1, 16, 16, 1)
    assert [output.name for output in model.outputs] == ["scores", "class"]
    assert repr(model) == "<Model (image: int8[1,16,16,1]) -> (scores: int8[1,4], class: int32[1])>"


@pytest.mark.parametrize("extension", ["tosa", "json", "mlir"])
def test_a_saved_model_runs_and_outlives_its_file(tmp_path, extension):
    path = tmp_path / f"saved.{extension}"
    tosa_assay.load(FILE).save(path)
    model = tosa_assay.load(path)
    path.write_bytes(b"")
    assert_array_equal(model.run(IMAGE)[0], SCORES)
    assert_array_equal(tosa_assay.load(model.to_bytes()).run(IMAGE)[0], SCORES)


def test_inputs_go_by_position_or_by_name():
    model = tosa_assay.load(subtraction())
    for [y] in model.run(A, B), model.run(b=B, a=A), model.run(A, b=B), model.run({"b": B, "a": A}):
        assert_array_equal(y, A - B)


@pytest.mark.parametrize(
    ("arrays", "named", "message"),
    [
        ([A], {}, r'input "b" \(int32\[2,3\]\) is not given'),
        ([A, B, B], {}, "takes 2 inputs, but 3"),
        ([A], {"a": A}, 'input "a" is given twice'),
        ([A], {"c": B}, 'no input "c"; it has "a", "b"'),
        ([A, B.T], {}, r'input "b" must be int32\[2,3\], but is int32\[3,2\]'),
    ],
)
def test_wrong_inputs_are_refused(arrays, named, message):
    with pytest.raises(tosa_assay.UnusableError, match=message):
        tosa_assay.load(subtraction()).run(*arrays, **named)


def test_dynamic_dimensions_follow_the_inputs():
    model = tosa_assay.load(subtraction("?x3xi32"))
    assert model.inputs[0].shape == (-1, 3)
    for rows in 2, 1, 2:
        assert_array_equal(model.run(A[:rows], B[:rows])[0], (A - B)[:rows])
    with pytest.raises(tosa_assay.UnusableError):
        model.run(A[:0], B[:0])


def test_outputs_belong_to_the_caller():
    body = """%c = "tosa.const"() <{values = dense<7> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
        %same = tosa.identity %x : (tensor<2x3xi32>) -> tensor<2x3xi32>
        %y = tosa.add %x, %c : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
        %again = tosa.identity %y : (tensor<2x3xi32>) -> tensor<2x3xi32>"""
    outputs = dict.fromkeys(["c", "same", "y", "again"], "2x3xi32")
    model = tosa_assay.load(function({"x": "2x3xi32"}, outputs, body))
    x = A.copy()
    first, second = model.run(x), model.run(x)
    expected = [np.full_like(A, 7), A, A + 7, A + 7]
    for output, value in zip(first, expected):
        assert_array_equal(output, value)
        output[...] = -1
    assert_array_equal(x, A)
    assert_array_equal(second, expected)
    assert_array_equal(model.run(x, out=first), expected)


def test_out_takes_the_outputs():
    model = tosa_assay.load(subtraction())
    dense, strided = np.zeros_like(A), np.zeros((2, 6), np.int32)[:, ::2]
    for place, out in (dense, dense), (dense, [dense]), (strided, {"y": strided}):
        place[...] = 0
        assert model.run(A, B, out=out)[0] is place
        assert_array_equal(place, A - B)
    model.run(B, A)
    assert_array_equal(dense, A - B)


def test_out_may_be_an_input():
    model = tosa_assay.load(operator("reverse", ["1000xi32"], "1000xi32", "{axis = 0 : i32}"))
    x = np.arange(1000, dtype=np.int32)
    model.run(x, out=x)
    assert_array_equal(x, np.arange(1000)[::-1])


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((2, 3), np.float32),
        np.zeros((3, 2), np.int32),
        np.zeros((1, 3), np.int32),
        np.zeros((1, 6), np.int32)[:, ::2],
        np.broadcast_to(np.int32(0), (2, 3)),
        [A, B],
        {"z": A},
        [[[0] * 3] * 2],
    ],
)
def test_a_wrong_out_is_refused(out):
    with pytest.raises(tosa_assay.UnusableError):
        tosa_assay.load(subtraction("?x3xi32")).run(A, B, out=out)


def test_a_failure_has_the_diagnostics_fields():
    a = np.array([[0, -(2**31), 0], [0, 0, -(2**31)]], np.int32)
    model = tosa_assay.load(subtraction())
    with pytest.raises(tosa_assay.UnpredictableError) as caught:
        model.run(a, B)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (error.status, error.rule) == ("unpredictable", "sub.overflow")
        assert (error.operator, error.name, error.index, error.block) == ("SUB", "y", 0, None)
        assert (error.element, error.more_elements) == ([0, 1], 1)
        assert str(error).startswith('unpredictable: SUB "y" (operator 0')
    assert_array_equal(model.run(A, B)[0], A - B)


def test_each_kind_of_failure_has_its_class(tmp_path):
    with pytest.raises(tosa_assay.IllegalError):
        tosa_assay.load(operator("sub", ["2xi32", "3xi32"], "3xi32"))
    with pytest.raises(tosa_assay.UnusableError) as caught:
        tosa_assay.load(tmp_path / "absent.tosa")
    assert caught.value.file == str(tmp_path / "absent.tosa")
    with pytest.raises(tosa_assay.UnsupportedError, match=r"limit\.iterations"):
        tosa_assay.load(ENDLESS_LOOP, max_iterations=10).run(True)


def test_damaged_files_only_raise():
    contents = np.frombuffer(FILE.read_bytes(), np.uint8)
    rng = np.random.default_rng(1)
    refused = 0
    for _ in range(300):
        damaged = contents[: rng.integers(2 * len(contents))].copy()
        damaged[rng.integers(len(contents), size=3) % max(len(damaged), 1)] = rng.integers(256)
        try:
            tosa_assay.load(damaged.tobytes(), max_memory=10**8).run(IMAGE)
        except tosa_assay.Error:
            refused += 1
    assert refused > 150


def test_options_reach_the_run():
    seven = identity("1x1x1x1x1x1x1xi8")
    tosa_assay.load(seven, level="none", threads=None)
    with pytest.raises(tosa_assay.IllegalError):
        tosa_assay.load(seven, level="8k")
    with pytest.raises(tosa_assay.UnsupportedError, match=r"limit\.memory"):
        tosa_assay.load(subtraction(), max_memory=8)
    [y] = tosa_assay.load(subtraction("1xf32"), precise=True).run([1.0], [2.0**-30])
    assert_array_equal(y, np.array([1 - 2.0**-30]), strict=True)
    assert tosa_assay.load(subtraction(), tosa_version="1.0").tosa_version == "1.0.2"
    for wrong in {"thread": 1}, {"threads": "1"}:
        with pytest.raises(TypeError, match="thread"):
            tosa_assay.load(seven, **wrong)
    for wrong in {"threads": -1}, {"level": "4k"}, {"isa": "mmx"}, {"tosa_version": "2"}:
        with pytest.raises(tosa_assay.Error):
            tosa_assay.load(seven, **wrong)


def test_intermediates_are_the_computed_tensors():
    model = tosa_assay.load(FILE)
    everything = model.intermediates(IMAGE)
    assert len(everything) == 8
    assert_array_equal(everything["scores"], SCORES)
    first = next(iter(everything))
    assert everything[first].dtype == np.int32  # The sums, which an ordinary run fuses away.
    assert list(model.intermediates(image=IMAGE, names=[first])) == [first]
    with pytest.raises(tosa_assay.UnusableError, match='no computed tensor "nothing"'):
        model.intermediates(IMAGE, names=["nothing"])


def test_variables_last_between_runs():
    model = tosa_assay.load(accumulator())
    assert model.run([1, 2])[0].tolist() == [2, 3]
    assert model.intermediates([100, 100])["y"].tolist() == [102, 103]
    model.variables["total"][...] = 0
    assert model.run([1, 2])[0].tolist() == [3, 5]
    assert model.variables["total"].tolist() == [3, 5]
    model.set_variable("total", [10, 20])
    assert model.run([1, 2])[0].tolist() == [11, 22]
    model.reset_variables()
    assert model.variables["total"].tolist() == [1, 1]
    for name, value in ("total", [1, 2, 3]), ("other", [1, 2]):
        with pytest.raises(tosa_assay.UnusableError):
            model.set_variable(name, value)
