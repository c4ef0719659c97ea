"""Times one workload through every interface and peer."""

from __future__ import annotations

import multiprocessing
import os
import tempfile
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .contestants import Race, copy_seconds, is_installed
from .workload import Draft, Workload

Result = TypeVar("Result")


@dataclass
class Figures:
    """Seconds and MiB. A peer's are None if it is absent or cannot run the graph."""

    name: str
    goal: float
    cpp: float
    python: float
    command: float
    memory: float
    multiply_adds: int = 0
    copy: float | None = None
    arm: float | None = None
    arm_command: float | None = None
    arm_memory: float | None = None
    litert: float | None = None
    iree: float | None = None

    @property
    def margin(self) -> float | None:
        """At 1 it just meets its goal. Without Arm's time, only a pass is certain."""
        as_a_copy = 1.5 * (self.copy or 0) / self.cpp
        if self.arm is None:
            return as_a_copy if as_a_copy >= 1 else None
        return max(self.arm / self.cpp / self.goal, as_a_copy)


def silence() -> None:
    for stream in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ["PATH"] = ""  # Arm's model would start a debugger.


def peer(package: str, measure: Callable[[], Result]) -> Result | None:
    """In a process of its own, since peers print, and abort on what they cannot run."""
    if not is_installed(package):
        return None
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), silence) as process:
        outcome = process.submit(measure)
        return None if outcome.exception() else outcome.result()


def measure(workload: Workload, options: Namespace) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        draft = Draft(workload.version)
        if isinstance(workload.source, Path):
            folder = workload.source
        else:
            folder = Path(scratch)
            draft.save(workload.source(draft), folder)

        budget = 0.4 if workload.is_network else 0.02
        race = Race(folder, options.assay, options.threads, options.isa, workload.precise, budget)
        python, size = race.python()
        cpp = race.cpp(python)
        figures = Figures(workload.name, workload.goal, cpp, python, *race.command())
        figures.multiply_adds = draft.multiply_adds
        if not workload.is_network:
            figures.copy = copy_seconds(size)
        if options.alone:
            return figures

        figures.arm = peer("tosa_tools", race.arm)
        if workload.is_network:
            whole = peer("tosa_tools", race.arm_command)
            figures.arm_command, figures.arm_memory = whole or (None, None)
            figures.litert = peer("ai_edge_litert", race.litert)
            figures.iree = peer("iree", race.iree) if options.iree else None
        return figures
