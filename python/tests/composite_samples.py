"""Seeded random calls of each composite, with what NumPy gives for them.

test_composites.py runs them on Assay, and .ci/composites_on_arm.py on Arm's model.
"""

import itertools

import ml_dtypes
import numpy as np

import tosa_assay

TYPES = {
    "bool": np.bool_,
    "int8": np.int8,
    "int16": np.int16,
    "int32": np.int32,
    "fp8e4m3": ml_dtypes.float8_e4m3fn,
    "fp8e5m2": ml_dtypes.float8_e5m2,
    "fp16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "fp32": np.float32,
}
FLOATS = [name for name in TYPES if "p" in name or name == "bf16"]
MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}
SAMPLERS = {}


class Sample:
    """A graph under construction, with values for its inputs and its expected outputs."""

    def __init__(self, dtype, rank, seed):
        self.g = tosa_assay.Builder()
        self.dtype, self.rank = dtype, rank
        self.random = np.random.default_rng([seed, rank, list(TYPES).index(dtype)])
        self.inputs, self.expected = [], []

    def between(self, low, high):
        return int(self.random.integers(low, high, endpoint=True))

    def one_of(self, choices):
        return choices[self.between(0, len(choices) - 1)]

    def shape(self):
        return [self.between(1, 9 - self.rank) for _ in range(self.rank)]

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        return [self.one_of([1, n, n]) for n in shape[self.between(0, len(shape)) :]]

    def signed(self, axis, size):
        """As often counted from the end as from the start."""
        return int(axis) - self.one_of([0, size])

    def axis(self):
        return self.signed(self.between(0, self.rank - 1), self.rank)

    def feed(self, array):
        self.inputs.append(np.asarray(array))
        name = f"x{len(self.inputs)}"
        return self.g.input(name, array.dtype, array.shape), self.inputs[-1]

    def input(self, shape=None, dtype=None, limit=None):
        """A symbol and its value. With a limit, the values are whole numbers within it."""
        shape, dtype = self.shape() if shape is None else shape, dtype or self.dtype
        if dtype in FLOATS and limit is None:
            values = self.random.normal(0, 4, shape)
        else:
            values = self.random.integers(-(limit or 2**29), limit or 2**29, shape, endpoint=True)
        return self.feed(np.asarray(values % 2 if dtype == "bool" else values).astype(TYPES[dtype]))

    def expect(self, symbol, array):
        assert symbol.shape == np.shape(array)
        self.g.output(symbol, f"y{len(self.expected)}")
        self.expected.append(np.asarray(array))

    def index(self, shape):
        """An index for the builder, and the same for NumPy. Some integers are graph inputs."""
        pairs = []
        for size in shape:
            if self.between(0, 2) == 0:
                at = self.signed(self.between(0, size - 1), size)
                pairs.append((self.one_of([lambda at=at: at] * 2 + [self.position(at)])(), at))
                continue
            while True:
                bounds = [self.one_of([None, self.between(-size - 1, size + 1)]) for _ in "ab"]
                entry = slice(*bounds, self.one_of([None, -1, 2, -2, 3, -3, 99]))
                if range(size)[entry]:
                    break
            pairs.append((entry, entry))
        return pairs

    def position(self, at):
        return lambda: self.feed(np.array(at, np.int32))[0]

    def any_index(self, shape):
        """Also with some axes left to an ellipsis, and with new ones."""
        first, last = sorted(self.between(0, len(shape)) for _ in "ab")
        rest = [(..., ...), *self.index(shape[last:])] if self.between(0, 2) else []
        pairs = self.index(shape[:first]) + rest
        if len(shape) < 6 and self.between(0, 2) == 0:
            pairs.insert(self.between(0, len(pairs)), (None, None))
        return tuple(ours for ours, _ in pairs), tuple(theirs for _, theirs in pairs)

    def pairs(self):
        most = 12 // max(self.rank, 1)
        return [[self.one_of([0, self.between(0, most)]) for _ in "ab"] for _ in range(self.rank)]


def sampler(ranks=range(7), types=tuple(TYPES)):
    def register(function):
        SAMPLERS[function.__name__] = function, ranks, types
        return function

    return register


def samples(composite, seeds):
    function, ranks, types = SAMPLERS[composite]
    for dtype, rank, seed in itertools.product(types, ranks, seeds):
        sample = Sample(dtype, rank, seed)
        function(sample, sample.g)
        yield sample


@sampler(ranks=range(1, 7))
def shape_of(s, g):
    x, a = s.input()
    y, b = s.input(s.narrower(a.shape))
    z, c = s.input(s.narrower(a.shape))
    axis = s.axis()
    s.expect(g.shape_of(x), np.array(a.shape, np.int32))
    s.expect(g.shape_of(x, axis=axis), np.array([a.shape[axis]], np.int32))
    s.expect(g.shape_of(y, x, z), np.array(np.broadcast(b, a, c).shape, np.int32))
    s.expect(g.broadcast_to(y, g.shape_of(x)), np.broadcast_to(b, a.shape))


@sampler()
def reshape(s, g):
    x, a = s.input()
    shape = [1] * s.between(0 if a.size == 1 else 1, 6)
    for size in a.shape if shape else ():
        shape[s.between(0, len(shape) - 1)] *= size
    if shape:
        shape[s.between(0, len(shape) - 1)] = -1
    s.expect(g.reshape(x, shape), a.reshape(shape))


@sampler()
def broadcast_to(s, g):
    shape = s.shape()
    x, a = s.input(s.narrower(shape))
    s.expect(g.broadcast_to(x, shape), np.broadcast_to(a, shape))


@sampler()
def dimshuffle(s, g):
    x, a = s.input()
    order = [int(axis) for axis in s.random.permutation(s.rank)]
    pattern = [axis for axis in order if a.shape[axis] > 1 or s.between(0, 1)]
    for _ in range(s.between(0, 6 - len(pattern))):
        pattern.insert(s.between(0, len(pattern)), -1)
    shape = [1 if axis == -1 else a.shape[axis] for axis in pattern]
    s.expect(g.dimshuffle(x, pattern), a.transpose(order).reshape(shape))


@sampler()
def add_axes(s, g):
    x, a = s.input()
    rank = s.between(s.rank, 6)
    axes = [s.signed(axis, rank) for axis in s.random.permutation(rank)[: rank - s.rank]]
    s.expect(g.add_axes(x, axes), np.expand_dims(a, axes))


@sampler()
def remove_axes(s, g):
    x, a = s.input([s.one_of([1, size]) for size in s.shape()])
    axes = [s.signed(i, s.rank) for i, size in enumerate(a.shape) if size == 1 and s.between(0, 2)]
    s.expect(g.remove_axes(x, axes), np.squeeze(a, tuple(axes)))


@sampler(ranks=range(1, 7))
def swap_axes(s, g):
    (x, a), first, second = s.input(), s.axis(), s.axis()
    s.expect(g.swap_axes(x, first, second), np.swapaxes(a, first, second))


@sampler(ranks=range(1, 7))
def swap_axes_backward(s, g):
    (x, a), first, second = s.input(), s.axis(), s.axis()
    s.expect(g.swap_axes_backward(x, first, second), np.swapaxes(a, first, second))


@sampler()
def subtensor(s, g):
    x, a = s.input()
    ours, theirs = s.any_index(a.shape)
    s.expect(x[ours], a[theirs])


@sampler(ranks=range(1, 7))
def index_at(s, g):
    x, a = s.input()
    axes = s.random.permutation(s.rank)[: s.between(1, s.rank)]
    at = {int(axis): s.signed(s.between(0, a.shape[axis] - 1), a.shape[axis]) for axis in axes}
    whole = tuple(at.get(axis, slice(None)) for axis in range(s.rank))
    s.expect(g.index_at(x, [(s.signed(axis, s.rank), i) for axis, i in at.items()]), a[whole])
    axis, i = at.popitem()
    s.expect(g.index_at(x, axis, s.position(i)()), np.take(a, i, axis))


@sampler()
def set_subtensor(s, g):
    x, a = s.input()
    ours, theirs = s.any_index(a.shape)
    (y, b), result = s.input(s.narrower(np.shape(a[theirs]))), a.copy()
    result[theirs] = b
    s.expect(g.set_subtensor(x, ours, y), result)


@sampler()
def incr_subtensor(s, g):
    x, a = s.input()
    ours, theirs = s.any_index(a.shape)
    (y, b), result = s.input(s.narrower(np.shape(a[theirs]))), a.copy()
    result[theirs] = np.add(a[theirs], b)
    s.expect(g.incr_subtensor(x, ours, y), result)


@sampler(ranks=range(1, 7))
def split(s, g):
    (x, a), axis = s.input(), s.axis()
    count = s.between(1, a.shape[axis])
    cuts = sorted(s.random.permutation(np.arange(1, a.shape[axis]))[: count - 1].tolist())
    for ours, theirs in (
        (count, count),
        (np.diff([0, *cuts, a.shape[axis]]), cuts),
        (lambda size: [1] * size, a.shape[axis]),
    ):
        parts, wanted = g.split(x, ours, axis=axis), np.array_split(a, theirs, axis)
        assert len(parts) == len(wanted)
        for part, array in zip(parts, wanted):
            s.expect(part, array)


@sampler(ranks=range(1, 7))
def concat(s, g):
    shape, axis, parts = s.shape(), s.axis(), []
    for _ in range(s.one_of([1, 2, 3, 70 if s.rank < 3 else 4])):
        shape[axis] = s.between(1, 3)
        parts.append(s.input(shape))
    symbols, arrays = zip(*parts)
    s.expect(g.concat(symbols, axis), np.concatenate(arrays, axis))


def offsets_with_gaps(s, shapes):
    offsets = [0]
    for shape in shapes:
        start = offsets[-1] + s.between(0, 3)
        offsets += [start, start + int(np.prod(shape))]
    return offsets[1:]


@sampler()
def param_pack_concat(s, g):
    symbols, arrays = zip(*(s.input() for _ in range(s.between(1, 4))))
    offsets = offsets_with_gaps(s, [array.shape for array in arrays])
    pack = np.zeros(offsets[-1], TYPES[s.dtype])
    for array, start, end in zip(arrays, offsets[::2], offsets[1::2]):
        pack[start:end] = array.ravel()
    s.expect(g.param_pack_concat(symbols, offsets), pack)
    s.expect(g.param_pack_concat(symbols), np.concatenate(arrays, None))


@sampler()
def param_pack_split(s, g):
    shapes = [s.shape() for _ in range(s.between(1, 4))]
    offsets = offsets_with_gaps(s, shapes)
    x, a = s.input([offsets[-1] + s.between(0, 2)])
    for i, part in enumerate(g.param_pack_split(x, offsets, shapes)):
        s.expect(part, a[offsets[2 * i] : offsets[2 * i + 1]].reshape(shapes[i]))


def laid_out(nchw, layout):
    if not layout[-1].isdigit():
        return nchw.transpose(["NCHW".index(axis) for axis in layout])
    (n, c, h, w), block = nchw.shape, int(layout[-1])
    blocked = np.zeros((n, -(-c // block), h, w, block), nchw.dtype)
    for channel in range(c):
        blocked[:, channel // block, :, :, channel % block] = nchw[:, channel]
    return blocked.transpose(["NCHW".index(axis) for axis in layout[:4]] + [4])


@sampler(ranks=[4])
def relayout(s, g):
    layouts = ["NCHW", "NHWC", "NCHW4", "NCHW8", "CHWN4"]
    for channels in (8 * s.between(1, 2), s.between(1, 15)):
        _, image = s.input([s.between(1, 3), channels, s.between(1, 4), s.between(1, 4)])
        for source in layouts:
            x, _ = s.feed(np.ascontiguousarray(laid_out(image, source)))
            for target in layouts:
                named = {"channels": channels} if channels % 8 else {}
                s.expect(g.relayout(x, source, target, **named), laid_out(image, target))


def padded(array, pairs, mode, **more):
    return np.pad(array, pairs, MODES[mode], **more) if pairs else array


@sampler()
def pad(s, g):
    (x, a), pairs = s.input(), s.pairs()
    for mode in MODES:
        s.expect(g.pad(x, pairs, mode=mode), padded(a, pairs, mode))
    s.expect(g.pad(x, pairs, value=1), padded(a, pairs, "constant", constant_values=1))


@sampler(types=[name for name in TYPES if name != "bool"])
def pad_backward(s, g):
    shape, pairs = s.shape(), s.pairs()
    # Padding each element's own position shows which element every copy comes from.
    positions = np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape)
    x, grad = s.input(padded(positions, pairs, "constant").shape, limit=1)
    for mode in MODES:
        sums = np.bincount(padded(positions, pairs, mode).ravel(), grad.ravel().astype(float))
        whole = sums[1:].reshape(shape).astype(np.int32)
        s.expect(g.pad_backward(x, pairs, mode=mode), whole.astype(grad.dtype))


@sampler(types=FLOATS)
def lerp(s, g):
    shape = s.shape()
    (x, a), (y, b) = s.input(s.narrower(shape)), s.input(s.narrower(shape))
    weights = s.random.choice([0, 1, 0.25, 0.5, 0.7, -0.6, 1.5], s.narrower(shape))
    fed = s.feed(np.asarray(weights).astype(a.dtype))
    for ours, theirs in [(w, w) for w in (0, 0.3, 0.5, 1, 1.25)] + [fed]:
        # PyTorch's formula.
        start, end, w = (np.asarray(each).astype(np.float32) for each in (a, b, theirs))
        blend = np.where(abs(w) < 0.5, start + w * (end - start), end - (end - start) * (1 - w))
        exact = np.where(w == 0, start, np.where(w == 1, end, blend))
        s.expect(g.lerp(x, y, ours), exact.astype(a.dtype))


@sampler()
def select(s, g):
    shape = s.shape()
    operands = [s.input(s.narrower(shape), dtype) for dtype in ("bool", s.dtype, s.dtype)]
    symbols, arrays = zip(*operands)
    s.expect(g.select(*symbols), np.where(*arrays))
