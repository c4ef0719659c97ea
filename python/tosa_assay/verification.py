"""Checks graphs, and judges other implementations. Each function gives its command's JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._programs import Report, assay, flags

if TYPE_CHECKING:
    from ._native import Source, StrPath


def _report(text: str) -> Report:
    report: Report = json.loads(text)
    return report


def check(
    model: Source, *, target: str = "", level: str = "none", tosa_version: str | None = None
) -> Report:
    """Lists a graph's static violations, and what it needs of a device. It raises for none."""
    return _report(_native.check(model, target, tosa_version, level=level))


def verify(test: StrPath, results: Sequence[Any] | Mapping[str, Any], **options: Any) -> Report:
    """Judges an implementation's outputs for a test: arrays in the test's order, or by name."""
    return _report(_native.verify(test, results, **options))


def compare(
    model: Source,
    inputs: Any = None,
    *,
    vendor: Callable[[bytes, list[Any]], Any] | str,
    output: StrPath | None = None,
    all: bool = False,
    timeout: float = 60,
    **options: Any,
) -> Report:
    """Finds the operator that a vendor gets wrong, the likely cause, and a reproducer.

    `vendor` is a command, or a function from a .tosa file's bytes and a list of inputs to the
    outputs. It raises IllegalError to reject a graph; any other exception counts as a crash.
    `inputs` is a list or a dict of arrays, and may be left out for a test that has its own.
    The HTML report and the reproducer are written to the folder `output`, if one is given.
    """
    if not isinstance(vendor, str) and not callable(vendor):
        raise TypeError("vendor takes a function or a command")
    name = vendor if isinstance(vendor, str) else getattr(vendor, "__name__", repr(vendor))
    return _report(_native.compare(model, inputs, vendor, name, output, all, timeout, **options))


def explain(model: Source, element: str, inputs: Any = None, **options: Any) -> Report:
    """The arithmetic behind an element such as "conv1[0,3,4,12]". "text" has it in words."""
    fields, text = _native.explain(model, inputs, element, **options)
    return {**_report(fields), "text": text}


def generate(folder: StrPath, **options: Any) -> Report:
    """Writes a conformance suite. The keywords are the options of `assay generate`."""
    return assay("generate", *flags({"output": folder, **options}))


def suite(folder: StrPath, **options: Any) -> Report:
    """Runs and judges a suite. The keywords are the options of `assay suite`."""
    return assay("suite", str(Path(folder).absolute()), *flags(options))
