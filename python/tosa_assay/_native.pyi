import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeAlias, Unpack

__version__: str

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | bytes | bytearray | memoryview | Model

# An NDArray, or a pair of them for a block-scaled tensor.
Value: TypeAlias = NDArray[Any] | Any

_CustomOps: TypeAlias = StrPath | Mapping[tuple[str, str], Callable[[list[Value], bytes], Any]]
CustomOps: TypeAlias = _CustomOps | Sequence[_CustomOps]

class Options(TypedDict, total=False):
    threads: int | None
    level: Literal["none", "8k"]
    isa: Literal["portable", "neon", "avx2", "avx512"] | None
    plain: bool
    precise: bool
    max_memory: int | None
    max_iterations: int | None
    custom_ops: CustomOps | None

@final
class TensorInfo:
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...] | None: ...

@final
class Model:
    @property
    def inputs(self) -> list[TensorInfo]: ...
    @property
    def outputs(self) -> list[TensorInfo]: ...
    @property
    def tosa_version(self) -> str: ...
    @property
    def variables(self) -> dict[str, Value | None]: ...
    def run(self, /, *arrays: Any, out: Any = None, **named: Any) -> list[Value]: ...
    def intermediates(
        self, /, *arrays: Any, names: Sequence[str] | None = None, **named: Any
    ) -> dict[str, Value]: ...
    def set_variable(self, name: str, value: Any) -> None: ...
    def reset_variables(self) -> None: ...
    def save(self, path: StrPath) -> None: ...
    def to_bytes(self) -> bytes: ...

def load(
    source: Source, *, tosa_version: str | None = None, **options: Unpack[Options]
) -> Model: ...
def run_once(
    graph: bytes, arrays: list[Any], at_8k: bool, precise: bool, custom_ops: CustomOps | None, /
) -> tuple[list[Any], int, str | None]: ...
def compare(
    source: Source,
    inputs: Any,
    vendor: Any,
    name: str,
    output: StrPath | None,
    all: bool,
    timeout: float,
    /,
    **options: Any,
) -> str: ...
def explain(source: Source, inputs: Any, element: str, /, **options: Any) -> tuple[str, str]: ...
def check(source: Source, target: str, tosa_version: str | None, /, **options: Any) -> str: ...
def verify(test: StrPath, results: Any, /, **options: Any) -> str: ...
