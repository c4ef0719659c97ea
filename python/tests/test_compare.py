"""compare, with functions and commands as vendors, and explain."""

import json
from pathlib import Path

import numpy as np
import pytest
from graphs import BUILD, IMAGE, SCORES, STRIPES

import tosa_assay


def correct(graph, inputs):
    return tosa_assay.load(graph).run(*inputs)


def as_json(graph, tmp_path):
    tosa_assay.load(graph).save(tmp_path / "graph.json")
    return (tmp_path / "graph.json").read_text()


def test_a_correct_vendor_is_compliant():
    for model, inputs in (STRIPES, None), (tosa_assay.load(STRIPES), {"image": IMAGE}):
        assert tosa_assay.compare(model, inputs, vendor=correct)["status"] == "valid"


def test_a_wrong_operator_is_located(tmp_path):
    def off_by_one(graph, inputs):
        model = tosa_assay.load(graph)
        described = json.loads(as_json(graph, tmp_path))["regions"][0]["blocks"][0]["operators"]
        wrong = {op["outputs"][0] for op in described if op["op"] == "ARGMAX"}
        return [y + np.int8(o.name in wrong) for o, y in zip(model.outputs, model.run(*inputs))]

    report = tosa_assay.compare(STRIPES, [IMAGE], vendor=off_by_one, output=tmp_path / "out")
    assert (report["status"], report["operator"], report["tensor"]) == (
        "different",
        "ARGMAX",
        "class",
    )
    assert (tmp_path / "out" / "report.html").exists()
    assert (
        tosa_assay.compare(Path(report["reproducer"]), vendor=off_by_one)["status"] == "different"
    )


@pytest.mark.parametrize(
    ("failure", "kind"),
    [(RuntimeError, "crash"), (tosa_assay.IllegalError, "rejected"), (None, "no-output")],
)
def test_a_vendor_that_fails_is_narrowed_down(tmp_path, failure, kind):
    def without_pooling(graph, inputs):
        if "MAX_POOL2D" not in as_json(graph, tmp_path):
            return correct(graph, inputs)
        if failure:
            raise failure("no pooling here")
        return None

    report = tosa_assay.compare(STRIPES, vendor=without_pooling)
    assert report["operator"] == "MAX_POOL2D"
    assert report["failure"] == kind


def test_ctrl_c_is_not_the_vendors_failure():
    def interrupted(graph, inputs):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tosa_assay.compare(STRIPES, vendor=interrupted)


def test_a_command_can_be_the_vendor():
    command = f"'{BUILD}/bin/tosa_reference_model' --test_desc {{desc}} --output_dir {{out}}"
    assert tosa_assay.compare(STRIPES, vendor=command)["status"] == "valid"
    assert tosa_assay.compare(STRIPES, vendor="false")["status"] == "different"


def test_explain_ends_at_the_elements_value():
    explanation = tosa_assay.explain(tosa_assay.load(STRIPES), "scores[0,2]", [IMAGE])
    assert explanation["value"] == SCORES[0, 2]
    assert str(SCORES[0, 2]) in explanation["text"]
    with pytest.raises(tosa_assay.UnusableError):
        tosa_assay.explain(STRIPES, "scores[0,9]")
