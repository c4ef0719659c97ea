"""check, verify, generate and suite."""

import pytest
from graphs import CLASS, SCORES, STRIPES, operator

import tosa_assay


def test_check_reports_and_does_not_raise():
    report = tosa_assay.check(tosa_assay.load(STRIPES))
    assert (report["status"], report["needs"]["profiles"]) == ("valid", ["PRO-INT"])
    assert tosa_assay.check(STRIPES, target="TOSA-1.0+FP")["status"] != "valid"
    report = tosa_assay.check(operator("sub", ["2xi32", "3xi32"], "3xi32"))
    assert (report["status"], report["violations"][0]["operator"]) == ("error", "SUB")


def test_verify_judges_arrays():
    assert tosa_assay.verify(STRIPES, [SCORES, CLASS])["status"] == "valid"
    wrong = SCORES.copy()
    wrong[0, 2] ^= 1
    report = tosa_assay.verify(STRIPES, {"class": CLASS, "scores": wrong})
    assert report["status"] == "different"
    assert [output["failing"] for output in report["outputs"]] == [1, 0]
    for results in [SCORES], {"scores": SCORES}, [CLASS, SCORES]:
        with pytest.raises(tosa_assay.UnusableError):
            tosa_assay.verify(STRIPES, results)


def test_a_generated_suite_passes_assay_and_fails_a_vendor_that_does_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = "--a folder, named like a flag"
    written = tosa_assay.generate(folder, operators=["clz", "abs"], profile="INT", seed=3)
    report = tosa_assay.suite(folder)
    assert report["passed"] == written["tests"] > 0
    assert set(report["operators"]) == {"ABS", "CLZ"}
    assert tosa_assay.suite(folder, vendor="true")["passed"] == 0
    with pytest.raises(tosa_assay.UnusableError, match="already holds a suite"):
        tosa_assay.generate(folder)
    with pytest.raises(tosa_assay.UnusableError, match="--no-such"):
        tosa_assay.suite(folder, no_such=1)
