"""Checks graphs, and judges other implementations. Each function gives its command's JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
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


def generate(folder: StrPath, **options: Any) -> Report:
    """Writes a conformance suite. The keywords are the options of `assay generate`."""
    return assay("generate", *flags({"output": folder, **options}))


def suite(folder: StrPath, **options: Any) -> Report:
    """Runs and judges a suite. The keywords are the options of `assay suite`."""
    return assay("suite", str(Path(folder).absolute()), *flags(options))
