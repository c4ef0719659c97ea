"""Assay runs TOSA graphs exactly, and explains what is wrong with them.

>>> model = tosa_assay.load("model.tosa")
>>> [scores] = model.run(image)
"""

from . import builder, tosa_reference_model
from ._native import Model, TensorInfo, __version__, load
from .builder import *  # noqa: F403
from .errors import Error, IllegalError, UnpredictableError, UnsupportedError, UnusableError
from .verification import check, compare, explain, generate, suite, verify

__all__ = [
    "Error",
    "IllegalError",
    "Model",
    "TensorInfo",
    "UnpredictableError",
    "UnsupportedError",
    "UnusableError",
    "__version__",
    "check",
    "compare",
    "explain",
    "generate",
    "load",
    "suite",
    "tosa_reference_model",
    "verify",
]
__all__ += builder.__all__
