"""CUSTOM operators, from Python and from shared libraries."""

import json
import subprocess

import numpy as np
import pytest
from graphs import BUILD, OFFSET, function, operator

import tosa_assay

NAMES = 'domain_name = "example", operator_name = "offset", implementation_attrs = ""'
X = np.int32([10, 11, 12, 13])


def load(graph, implementation, **options):
    return tosa_assay.load(graph, custom_ops={("example", "offset"): implementation}, **options)


def test_a_function_gets_the_inputs_and_the_attributes():
    kept = []
    model = load(
        OFFSET, lambda inputs, attributes: kept.extend(inputs) or inputs[0] + attributes[0]
    )
    assert model.run(X)[0].tolist() == [15, 16, 17, 18]
    model.run(X * 2)
    assert kept[0].tolist() == X.tolist()


def test_an_operator_without_inputs_is_not_folded():
    body = f"%a, %b = tosa.custom {{{NAMES}}} : () -> (tensor<i32>, tensor<f32>)"
    counter = iter(range(10))
    model = load(function({}, {"a": "i32", "b": "f32"}, body), lambda *_: (next(counter), 0.5))
    assert [model.run() for _ in range(2)] == [[0, 0.5], [1, 0.5]]


def test_a_precise_run_gives_it_the_declared_types():
    def halve(inputs, _):
        assert inputs[0].dtype == np.float16
        return inputs[0] / 2

    [y] = load(operator("custom", ["2xf16"], "2xf16", f"{{{NAMES}}}"), halve, precise=True).run(
        [1, 3]
    )
    assert (y.dtype, y.tolist()) == (np.float64, [0.5, 1.5])


def test_its_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        load(OFFSET, lambda *_: 1 / 0).run(X)


@pytest.mark.parametrize("result", [None, [], [X, X], X[:3], X.astype(np.float32)])
def test_a_wrong_result_is_refused(result):
    with pytest.raises(tosa_assay.UnusableError, match="its implementation") as caught:
        load(OFFSET, lambda *_: result).run(X)
    assert caught.value.operator == "CUSTOM"


def test_a_library_computes_and_reports(offset_library):
    model = tosa_assay.load(OFFSET, custom_ops=[{}, offset_library])
    assert model.run(X)[0].tolist() == [15, 16, 17, 18]
    with pytest.raises(tosa_assay.UnpredictableError) as caught:
        model.run([0, 0, 2**31 - 1, 0])
    assert (caught.value.name, caught.value.detail) == ("y", "element 2 overflows")


def test_a_graph_cannot_load_a_library(offset_library, monkeypatch):
    monkeypatch.chdir(offset_library.parent)
    for domain in "example", offset_library, offset_library.name:
        model = tosa_assay.load(OFFSET.read_text().replace('"example"', f'"{domain}"').encode())
        with pytest.raises(tosa_assay.UnsupportedError, match=r"custom\.implemented"):
            model.run(X)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int other;", "does not define assay_register_custom_ops"),
        ("void getCustomOpCreationFuncsV2(void) {}", "C\\+\\+ interface of Arm's model"),
        ("int assay_register_custom_ops(void* r) { return 3; }", "failed"),
        (
            "#include <assay/c_api.h>\nassay_status assay_register_custom_ops(assay_registry* r)"
            '{ r->add(r, "a", "b", 0, 0); return 0; }',
            "needs a domain, a name and a function",
        ),
    ],
)
def test_a_wrong_library_is_refused(compile_library, source, message):
    with pytest.raises(tosa_assay.UnusableError, match=message):
        tosa_assay.load(OFFSET, custom_ops=compile_library(source))


def test_a_library_is_not_searched_for():
    with pytest.raises(tosa_assay.UnusableError, match="cannot load it"):
        tosa_assay.load(OFFSET, custom_ops="libm.so.6")


def test_the_programs_load_the_library_that_is_named(offset_library, tmp_path):
    def start(program, *arguments):
        command = [BUILD / "bin" / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    np.save(tmp_path / "x.npy", X)
    run = ["run", OFFSET, "-i", "x.npy", "--json"]
    assert json.loads(start("assay", *run).stdout)["diagnostic"]["rule"] == "custom.implemented"
    assert start("assay", *run, "--custom-ops", "absent.so").returncode == 3
    assert start("assay", *run, "--custom-ops", offset_library).returncode == 0
    assert np.load(tmp_path / "y.npy").tolist() == [15, 16, 17, 18]

    golden = ["golden", OFFSET, "-i", "x.npy", "-o", "test", "--custom-ops", offset_library]
    assert start("assay", *golden).returncode == 0
    vendor = f"'{BUILD}/bin/tosa_reference_model' --test_desc {{desc}} --output_dir {{out}}"
    for flag, passed in ("", 0), (f" --custom_op_lib_path '{offset_library}'", 1):
        report = tosa_assay.suite(tmp_path / "test", vendor=vendor + flag)
        assert report["passed"] == passed
