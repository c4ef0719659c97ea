"""Builds graphs in code.

>>> g = tosa_assay.Builder()
>>> x = g.input("x", "fp32", [3, 7, 1, 10])
>>> g.output(g.lerp(x, x[:1], 0.25), "y")
>>> [y] = g.build().run(array)
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import structural_hash

if TYPE_CHECKING:
    from types import FrameType

    from typing_extensions import Unpack

__all__ = ["Builder", "Symbol", "structural_hash"]


def _infix(name: str, *, swapped: bool = False) -> Callable[[Symbol, Any], Symbol]:
    def method(self: Symbol, other: Any) -> Symbol:
        result: Symbol = self.builder.op(name, *((other, self) if swapped else (self, other)))
        return result

    return method


class Symbol:
    """A tensor, shape or variable of a graph that is being built."""

    __array_ufunc__ = None  # so that array + symbol comes to __radd__

    def __init__(self, builder: Builder, handle: _native.SymbolHandle) -> None:
        self.builder = builder
        self._handle = handle

    @property
    def name(self) -> str:
        return self._handle.name

    @property
    def dtype(self) -> str:
        """Such as "fp32"."""
        return self._handle.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._handle.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def value(self) -> Any:
        """The elements of a constant or a shape, and otherwise None."""
        return self._handle.value()

    def named(self, name: str) -> Symbol:
        """Gives it the name that files, diagnostics and intermediates will show."""
        self._handle.named(name)
        return self

    def __getitem__(self, index: Any) -> Symbol:
        return self.builder.subtensor(self, index)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Symbol]:
        return (self[i] for i in range(len(self)))

    def __index__(self) -> int:
        if self.value is None or self.size != 1:
            raise TypeError(f"{self!r} is not one constant integer")
        return operator.index(self.value.item())

    def __bool__(self) -> bool:
        raise TypeError("a Symbol has no truth value until it runs; use select or cond_if")

    def __eq__(self, other: object) -> bool:
        """Whether both are the same node. The operator is Builder.equal."""
        return isinstance(other, Symbol) and self._handle.same(other._handle)

    def __hash__(self) -> int:
        return hash((self.dtype, self.shape))

    def __repr__(self) -> str:
        return f"<Symbol {self.name} {self.dtype}{list(self.shape)}>"

    def __neg__(self) -> Symbol:
        result: Symbol = self.builder.op("NEGATE", self)
        return result

    __add__, __radd__ = _infix("ADD"), _infix("ADD", swapped=True)
    __sub__, __rsub__ = _infix("SUB"), _infix("SUB", swapped=True)
    __mul__, __rmul__ = _infix("MUL"), _infix("MUL", swapped=True)
    __matmul__, __rmatmul__ = _infix("MATMUL"), _infix("MATMUL", swapped=True)
    __gt__, __lt__ = _infix("GREATER"), _infix("GREATER", swapped=True)
    __ge__, __le__ = _infix("GREATER_EQUAL"), _infix("GREATER_EQUAL", swapped=True)


def _entries(index: Any) -> tuple[Any, ...]:
    """Only a tuple spans several axes. NumPy would take a list as an array, which is refused."""
    return index if isinstance(index, tuple) else (index,)


def _listed(results: Any) -> list[Any]:
    if results is None:
        return []
    return list(results) if isinstance(results, (list, tuple)) else [results]


class Builder:
    """Each TOSA operator and each composite is a method, such as g.conv2d or g.lerp.

    A call infers its results' types and shapes, or raises a tosa_assay.Error that says what is
    wrong. With checked=False, declare, connect and add_block make faulty graphs on purpose.
    """

    def __init__(self, tosa_version: str = "1.0", *, checked: bool = True) -> None:
        self._graph = _native.BuilderHandle(tosa_version, checked)

    def _here(self) -> _native.BuilderHandle:
        """Notes the caller's line, which diagnostics then cite."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_globals is globals():
            frame = frame.f_back
        if frame is not None:
            self._graph.set_location(f"{PurePath(frame.f_code.co_filename).name}:{frame.f_lineno}")
        return self._graph

    def _symbols(self, handles: Sequence[_native.SymbolHandle]) -> list[Symbol]:
        return [Symbol(self, handle) for handle in handles]

    def input(self, name: str, dtype: Any, shape: Sequence[int] | None) -> Symbol:
        """`dtype` is a name such as "fp32", or a type of NumPy or ml_dtypes."""
        return Symbol(self, self._graph.input(name, dtype, shape))

    def output(self, value: Any, name: str = "") -> None:
        self._here().output(value, name)

    def constant(self, values: Any, dtype: Any = None) -> Symbol:
        """Without a dtype an array keeps its own, and numbers become bool, int32 or fp32."""
        return Symbol(self, self._here().constant(values, dtype))

    def variable(
        self, name: str, initial: Any = None, dtype: Any = None, shape: Sequence[int] | None = None
    ) -> Symbol:
        """It takes an initial value, as for a constant, or else a dtype and a shape."""
        if initial is not None and shape is not None:
            raise TypeError("a variable takes an initial value or a shape, not both")
        return Symbol(self, self._graph.variable(name, initial, dtype, shape))

    def variable_read(self, variable: Symbol) -> Symbol:
        return Symbol(self, self._here().variable_read(variable._handle))

    def variable_write(self, variable: Symbol, value: Any) -> None:
        self._here().variable_write(variable._handle, value)

    def op(self, name: str, /, *arguments: Any, **named: Any) -> Any:
        """The TOSA operator of this name, even where a composite shares it."""
        return self._call(name.upper(), arguments, named)

    def _call(self, name: str, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        results = self._symbols(self._here().call(name, arguments, named))
        _, gives_list = _CALLS[name]
        return results if gives_list or len(results) > 1 else next(iter(results), None)

    def subtensor(self, x: Any, index: Any) -> Symbol:
        """x[index]. numpy.s_[1:, ::2] spells an index outside brackets."""
        result: Symbol = self._call("subtensor", (x, _entries(index)), {})
        return result

    def set_subtensor(self, x: Any, index: Any, value: Any) -> Symbol:
        """x after x[index] = value."""
        result: Symbol = self._call("set_subtensor", (x, _entries(index), value), {})
        return result

    def incr_subtensor(self, x: Any, index: Any, value: Any) -> Symbol:
        """x after x[index] += value."""
        result: Symbol = self._call("incr_subtensor", (x, _entries(index), value), {})
        return result

    def _body(self, function: Callable[..., Any]) -> _native.Body:
        def body(arguments: list[_native.SymbolHandle]) -> list[_native.SymbolHandle]:
            results = _listed(function(*self._symbols(arguments)))
            return [self.constant(result)._handle for result in results]

        return body

    def cond_if(
        self,
        condition: Any,
        then: Callable[..., Any],
        otherwise: Callable[..., Any],
        inputs: Sequence[Any] | Symbol = (),
    ) -> list[Symbol]:
        """The results of then(*inputs) or otherwise(*inputs), which may use any outer symbol."""
        bodies = self._body(then), self._body(otherwise)
        return self._symbols(self._here().cond_if(condition, *bodies, _listed(inputs)))

    def while_loop(
        self,
        condition: Callable[..., Any],
        body: Callable[..., Any],
        inputs: Sequence[Any] | Symbol,
    ) -> list[Symbol]:
        """The last values of: while condition(*inputs): inputs = body(*inputs)."""
        bodies = self._body(condition), self._body(body)
        return self._symbols(self._here().while_loop(*bodies, _listed(inputs)))

    def build(self, **options: Unpack[_native.Options]) -> _native.Model:
        """Takes the options of tosa_assay.load. The builder can go on afterwards."""
        return self._graph.build(options)

    def save(self, path: _native.StrPath) -> None:
        """Writes the graph without loading it, so it may be faulty."""
        self._graph.save(path)

    def declare(self, dtype: Any, shape: Sequence[int] | None) -> Symbol:
        """Unchecked: a tensor that nothing writes yet. A size of -1, or no shape, is dynamic."""
        return Symbol(self, self._graph.declare(dtype, shape))

    def connect(
        self, op: str, inputs: Sequence[Symbol], outputs: Sequence[Symbol], /, **attributes: Any
    ) -> None:
        """Unchecked: an operator with just these operands, results and attributes."""
        operands, results = ([symbol._handle for symbol in side] for side in (inputs, outputs))
        self._here().connect(op, operands, results, attributes)

    def add_block(self, name: str, body: Builder) -> None:
        """Unchecked: another builder's graph, as a block that control flow can name."""
        self._graph.add_block(name, body._graph)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


def _add_method(name: str, documentation: str) -> None:
    def method(self: Builder, /, *arguments: Any, **named: Any) -> Any:
        return self._call(name, arguments, named)

    method.__name__, method.__qualname__ = name, f"Builder.{name}"
    method.__doc__ = documentation
    setattr(Builder, name, method)


_CALLS = _native.builder_calls()
for _name, (_documentation, _) in _CALLS.items():
    if _name.islower() and _name not in vars(Builder):
        _add_method(_name, _documentation)
