"""Runs the `assay` program that comes with the package, for work that goes from files to files."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from . import _native, errors

FOLDER = Path(_native.__file__).parent / "bin"

Report = dict[str, Any]
"""The object that the command of the same name prints with --json."""


def flags(options: dict[str, Any]) -> list[str]:
    """`max_memory=5` becomes --max-memory=5, True a bare flag, and a list a flag for each."""
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple, set)) else [given]:
            if value is True:
                words.append(flag)
            elif value is not None and value is not False:
                words.append(
                    f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
                )
    return words


def assay(*arguments: str) -> Report:
    command = [str(FOLDER / "assay"), *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if not done.stdout:
        raise subprocess.CalledProcessError(done.returncode, command, stderr=done.stderr)
    report: Report = json.loads(done.stdout)
    if "diagnostic" in report:
        raise errors.from_json(done.stderr.strip(), json.dumps(report["diagnostic"]))
    return report
