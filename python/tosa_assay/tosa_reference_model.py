"""A stand-in for the `tosa_reference_model` module of Arm's tosa-tools.

This line, before that module is first imported, puts Assay in its place:

    import tosa_assay; tosa_assay.tosa_reference_model.install()
"""

from __future__ import annotations

import enum
import logging
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native, _programs

if TYPE_CHECKING:
    from ._native import CustomOps

__all__ = ["GraphStatus", "ThreadingPolicy", "install", "run"]

calls = 0
"""How often `run` has been called, which shows that a test did use Assay."""

_log = logging.getLogger(__name__)


class GraphStatus(enum.IntEnum):
    TOSA_VALID = 0
    TOSA_UNPREDICTABLE = 1
    TOSA_ERROR = 2


class ThreadingPolicy(enum.IntEnum):
    AUTOMATIC = 0
    INHERIT = 1


_STATUSES = tuple(GraphStatus)


def run(
    tosa_binary: bytes | bytearray | memoryview | str,
    inputs: Iterable[Any],
    *,
    inst_id: int = 0,
    debug_filename: str | None = None,
    is_unbuffered: bool = False,
    debug_mode: str | None = None,
    verbosity: str = "NONE",
    dump_intermediates: int = 0,
    initialize_variable_tensor_from_numpy: int = 0,
    fp_format: str = "0.5",
    precise_mode: int = 0,
    bounds_mode: bool = False,
    tosa_level: str = "NONE",
    threading_policy: ThreadingPolicy = ThreadingPolicy.AUTOMATIC,
    custom_ops: CustomOps | None = None,
) -> tuple[list[Any], GraphStatus]:
    """Evaluates a graph once, from its variables' initial values.

    Of the keywords, only `precise_mode`, `tosa_level` and Assay's own `custom_ops` have an effect.
    With a status other than TOSA_VALID the outputs are zeros, and the reason is logged. A graph or
    an input that cannot be used, and an ERROR_IF that holds for any input, raise ValueError.
    """
    global calls
    calls += 1
    if tosa_level not in ("NONE", "EIGHTK"):
        raise ValueError(f"tosa_level takes NONE or EIGHTK, not {tosa_level!r}")
    if bounds_mode:
        raise ValueError("Assay has no bounds_mode; tosa_assay.verify() applies the bounds itself")
    outputs, status, reason = _native.run_once(
        tosa_binary.encode() if isinstance(tosa_binary, str) else bytes(tosa_binary),
        list(inputs),
        tosa_level == "EIGHTK",
        bool(precise_mode),
        custom_ops,
    )
    if reason:
        _log.warning("%s", reason)
    return outputs, _STATUSES[status]


def install() -> None:
    """Makes later imports of Arm's module give this one, and puts `infer_shapes` first on PATH."""
    for name in ("tosa_reference_model", "tosa_tools.tosa_reference_model"):
        sys.modules[name] = sys.modules[__name__]
    if os.get_exec_path()[:1] != [str(_programs.FOLDER)]:
        os.environ["PATH"] = os.pathsep.join([str(_programs.FOLDER), *os.get_exec_path()])
