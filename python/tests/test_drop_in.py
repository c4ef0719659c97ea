"""The stand-in for Arm's module, and its pytest plug-in."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from graphs import (
    IMAGE,
    SCORES,
    STRIPES,
    TYPES,
    accumulator,
    any_values,
    function,
    identity,
    operator,
    subtraction,
    tosa_bytes,
)

from tosa_assay.tosa_reference_model import GraphStatus, install, run


def test_it_takes_the_call_that_executorch_makes():
    outputs, status = run(
        (STRIPES / "model.tosa").read_bytes(),
        [IMAGE],
        verbosity="INFO",
        initialize_variable_tensor_from_numpy=True,
        debug_mode=None,
    )
    assert status == GraphStatus.TOSA_VALID
    assert np.array_equal(outputs[0], SCORES)
    assert outputs[0].flags.writeable


@pytest.mark.parametrize("name", TYPES)
def test_every_type_goes_through(name):
    mlir, _, returned = TYPES[name]
    graph = tosa_bytes(identity(f"3x5x{mlir}"))
    x = any_values(name, (5, 3)).T
    forms = [x] if np.dtype(returned).kind in "bif" else [x, x.view(f"u{x.itemsize}")]
    for given in forms:
        [y], status = run(graph, [given])
        assert status == GraphStatus.TOSA_VALID
        assert (y.dtype, y.shape, y.tobytes()) == (returned, (3, 5), x.tobytes())


def test_shapes_go_in_and_out_as_int64():
    body = """%y = tosa.reshape %x, %s : (tensor<6xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
        %d = tosa.dim %y {axis = 1 : i32} : (tensor<?x?xi32>) -> !tosa.shape<1>"""
    outputs = {"d": "!tosa.shape<1>", "y": "?x?xi32"}
    graph = function({"s": "!tosa.shape<2>", "x": "6xi32"}, outputs, body)
    x = np.arange(6, dtype=np.int32)
    for shape in [2, 3], [3, 2]:
        [d, y], _ = run(graph, [np.int64(shape), x])
        assert (d.dtype, d.tolist(), y.tolist()) == (np.int64, shape[1:], x.reshape(shape).tolist())


def test_recent_graphs_are_told_apart():
    def adding(amount):
        body = f"""%c = tosa.const {{values = dense<{amount}> : tensor<i32>}} : () -> tensor<i32>
            %y = tosa.add %x, %c : (tensor<i32>, tensor<i32>) -> tensor<i32>"""
        return bytearray(tosa_bytes(function({"x": "i32"}, {"y": "i32"}, body)))

    graph = adding(1)
    for amount in np.random.default_rng(0).integers(1, 13, 100):
        graph[:] = adding(amount)
        assert run(graph, [np.int32(100)])[0] == [100 + amount]


def test_only_axes_of_size_1_may_differ():
    x = np.arange(6, dtype=np.int32)
    assert run(identity("1x6xi32"), [x])[0][0].tolist() == [x.tolist()]
    assert run(identity("1xi32"), [np.array(3, np.int32)])[0][0].tolist() == [3]
    for wrong in x.reshape(3, 2), x.reshape(2, 3).view(np.float32):
        with pytest.raises(ValueError, match=r"must be int32\[2,3\]"):
            run(identity("2x3xi32"), [wrong])


def test_each_call_starts_from_the_initial_variables():
    for _ in range(2):
        assert run(accumulator(), [np.float32([1, 2])])[0][0].tolist() == [2, 3]


def test_failures_are_reported_as_arms_module_does(caplog):
    [y], status = run(subtraction("1xi32"), [np.int32([-(2**31)]), np.int32([1])])
    assert (status, y.dtype, y.shape) == (GraphStatus.TOSA_UNPREDICTABLE, np.int32, (1,))
    assert "sub.overflow" in caplog.text

    _, status = run(subtraction("?xi32"), [np.int32([1, 2]), np.int32([1, 2, 3])])
    assert status == GraphStatus.TOSA_ERROR

    illegal = operator("sub", ["2xi32", "3xi32"], "3xi32")
    for graph in b"", b"\0not a graph", illegal, subtraction():
        with pytest.raises(ValueError):
            run(graph, [])


def test_the_level_and_precise_mode_apply():
    x = np.zeros([1] * 7, np.float32)
    graph = identity("1x" * 7 + "f32")
    assert run(graph, [x])[0][0].dtype == np.float32
    assert run(graph, [x], precise_mode=1)[0][0].dtype == np.float64
    for keywords in {"tosa_level": "EIGHTK"}, {"tosa_level": "8"}, {"bounds_mode": True}:
        with pytest.raises(ValueError):
            run(graph, [x], **keywords)


def test_install_replaces_the_module_and_offers_infer_shapes(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", os.environ["PATH"])
    for name in "tosa_reference_model", "tosa_tools.tosa_reference_model":
        monkeypatch.setitem(sys.modules, name, None)
    install()
    import tosa_reference_model

    assert tosa_reference_model.run is run
    (tmp_path / "g.tosa").write_bytes(tosa_bytes(identity("?xi32")))
    (tmp_path / "request.json").write_text(
        json.dumps({"tosa_file": "g.tosa", "shapes": {"a": [2]}})
    )
    subprocess.run(["infer_shapes", "request.json"], cwd=tmp_path, check=True)
    with pytest.raises(ValueError, match=r"must be int32\[2\]"):
        run((tmp_path / "resolved_g.tosa").read_bytes(), [np.int32([1, 2, 3])])


def test_the_plug_in_acts_only_when_asked(tmp_path):
    (tmp_path / "tosa_reference_model.py").write_text("def run(*_): return 'the original'")
    (tmp_path / "conftest.py").write_text("import tosa_reference_model")
    (tmp_path / "test_user.py").write_text(
        "from conftest import tosa_reference_model\n"
        "def test_without_calls(): pass\n"
        "def test_with_calls():\n"
        "    for _ in range(3):\n"
        f"        assert tosa_reference_model.run({identity('i32')!r}, [1])[0] == [1]\n"
    )

    def pytest_says(*flags):
        command = [sys.executable, "-m", "pytest", "-p", "tosa_assay.pytest_plugin", *flags]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        ).stdout

    assert "1 failed, 1 passed" in pytest_says()
    summary = pytest_says("--tosa-assay")
    assert "tosa-assay: 3 calls, from 1 tests" in summary
    assert "2 passed" in summary
