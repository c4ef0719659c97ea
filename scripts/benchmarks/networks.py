"""Networks with the shapes of well-known ones and seeded weights, lowered as converters do."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from tosa_assay import Symbol

from .workload import Draft, Workload


class Layers:
    """Layers in one type. Integer ones rescale their sums to int8, per channel."""

    def __init__(self, d: Draft, dtype: str) -> None:
        self.d, self.g, self.dtype = d, d.g, dtype
        self.is_quantised = dtype == "int8"

    def input(self, *shape: int) -> Any:
        if self.dtype == "bf16":  # NumPy cannot save it in the form that Arm's model reads.
            return self.g.cast(self.d.input("fp32", shape), "bf16")
        return self.d.input(self.dtype, shape)

    def rescale(self, x: Symbol, scales: Any, dtype: str = "int8") -> Any:
        fractions, exponents = np.frexp(np.atleast_1d(scales))
        zero_points = {"input_zp": -3 * (x.dtype == "int8"), "output_zp": -3 * (dtype == "int8")}
        multipliers, shifts = (fractions * 2**31).astype(np.int32), (31 - exponents).astype(np.int8)
        return self.g.rescale(
            x, multipliers, shifts, rounding_mode="DOUBLE_ROUND", dtype=dtype, **zero_points
        )

    def sums(self, op: str, x: Symbol, shape: list[int], terms: int, **named: Any) -> Any:
        channels = shape[2] if op == "DEPTHWISE_CONV2D" else shape[0]
        weights = self.d.weights(self.dtype, shape, terms)
        bias = self.d.weights("int32" if self.is_quantised else self.dtype, [channels], 100)
        y = self.g.op(op, x, weights, bias, input_zp=-3 * self.is_quantised, **named)
        self.d.counted(y, terms)
        scales = self.d.random.uniform(0.01, 0.03, channels) / math.sqrt(terms)
        return self.rescale(y, scales) if self.is_quantised else y

    def conv(self, x: Symbol, channels: int | None, size: int = 1, stride: int = 1) -> Any:
        """Padded to keep the size. Without `channels`, it is depthwise."""
        if size == 1 and stride > 1:
            x = x[:, : 1 - stride, : 1 - stride]  # TOSA wants whole steps.
        total = max(size - stride, 0)
        window = {"stride": stride, "pad": [total // 2, total - total // 2] * 2}
        depth = x.shape[3]
        if channels is None:
            return self.sums("DEPTHWISE_CONV2D", x, [size, size, depth, 1], size**2, **window)
        return self.sums("CONV2D", x, [channels, size, size, depth], size**2 * depth, **window)

    def upsample(self, x: Symbol, channels: int) -> Any:
        return self.sums("TRANSPOSE_CONV2D", x, [channels, 2, 2, x.shape[3]], x.shape[3], stride=2)

    def relu(self, x: Symbol) -> Any:
        return self.g.clamp(x, min_val=-3 * self.is_quantised)

    def sigmoid(self, x: Symbol) -> Any:
        if not self.is_quantised:
            return self.g.sigmoid(x)
        return self.g.table(x, (127 / (1 + np.exp(np.linspace(4, -4, 256)))).astype(np.int8))

    def add(self, a: Symbol, b: Symbol) -> Any:
        if not self.is_quantised:
            return a + b
        wide = self.rescale(a, 2.0**19, "int32") + self.rescale(b, 0.7 * 2**19, "int32")
        return self.rescale(wide, 0.8 / 2**19)

    def multiply(self, a: Symbol, b: Symbol) -> Any:
        if not self.is_quantised:
            return a * b
        return self.rescale(self.rescale(a, 1.0, "int32") * self.rescale(b, 1.0, "int32"), 0.015)

    def mean(self, x: Symbol) -> Any:
        return self.g.avg_pool2d(x, kernel=x.shape[1:3])


def resnet50(n: Layers, batch: int = 1) -> Any:
    x = n.relu(n.conv(n.input(batch, 160, 160, 3), 64, 7, 2))
    x = n.g.max_pool2d(x, kernel=3, stride=2, pad=[0, 1, 0, 1])
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = n.relu(n.conv(n.relu(n.conv(x, width)), width, 3, stride))
            shortcut = x if block else n.conv(x, 4 * width, 1, stride)
            x = n.relu(n.add(n.conv(y, 4 * width), shortcut))
    return n.conv(n.mean(x), 1000)


def efficientnet(n: Layers, batch: int = 1) -> Any:
    def swish(x: Symbol) -> Any:
        return n.multiply(x, n.sigmoid(x))

    x = swish(n.conv(n.input(batch, 224, 224, 3), 32, 3, 2))
    stages = [(16, 1, 3, 1), (24, 2, 3, 2), (40, 2, 5, 2), (80, 3, 3, 2), (112, 3, 5, 1)]
    for width, blocks, size, stride in [*stages, (192, 4, 5, 2), (320, 1, 3, 1)]:
        for block in range(blocks):
            y = swish(n.conv(x, 6 * x.shape[3])) if width > 16 else x
            y = swish(n.conv(y, None, size, 1 if block else stride))
            gate = n.sigmoid(n.conv(swish(n.conv(n.mean(y), x.shape[3] // 4)), y.shape[3]))
            y = n.conv(n.multiply(y, gate), width)
            x = n.add(x, y) if block else y
    return n.conv(n.mean(swish(n.conv(x, 1280))), 1000)


def squeezenet(n: Layers, batch: int = 1) -> Any:
    x = n.relu(n.conv(n.input(batch, 224, 224, 3), 64, 3, 2))
    for stage, width in enumerate([16, 16, 32, 32, 48, 48, 64, 64]):
        if stage in (0, 2, 4):
            x = n.g.max_pool2d(x, kernel=3, stride=2, pad=[0, 1, 0, 1])
        y = n.relu(n.conv(x, width))
        x = n.g.concat([n.relu(n.conv(y, 4 * width, size)) for size in (1, 3)], axis=3)
    return n.mean(n.relu(n.conv(x, 1000)))


def unet(n: Layers, batch: int = 1) -> Any:
    def level(x: Symbol, width: int) -> Any:
        x = n.relu(n.conv(n.relu(n.conv(x, width, 3)), width, 3))
        if width == 128:
            return x
        below = level(n.g.max_pool2d(x, kernel=2, stride=2), 2 * width)
        return n.relu(n.conv(n.g.concat([x, n.upsample(below, width)], axis=3), width, 3))

    return n.conv(level(n.input(batch, 128, 128, 3), 16), 2)


def transformer(n: Layers, batch: int = 1, layers: int = 2) -> Any:
    g, tokens, heads, width = n.g, 197, 3, 192

    def multiply(a: Symbol, b: Symbol) -> Any:
        y = n.d.counted(a @ b, a.shape[2])
        return y if y.dtype == n.dtype else g.cast(y, n.dtype)

    def linear(x: Symbol, size: int) -> Any:
        return multiply(x, n.d.weights(n.dtype, [1, x.shape[2], size], x.shape[2]))

    def normalise(x: Symbol) -> Any:
        centred = x - g.reduce_sum(x, axis=2) * (1 / width)
        variance = g.reduce_sum(centred * centred, axis=2) * (1 / width)
        return centred * g.rsqrt(variance + 1e-3) * n.d.weights(n.dtype, [width])

    def by_head(x: Symbol, perms: list[int]) -> Any:
        y = g.transpose(g.reshape(x, [batch, tokens, heads, -1]), perms)
        return g.reshape(y, [batch * heads, *y.shape[2:]])

    x = n.input(1, batch * tokens, width)
    for _ in range(layers):
        q, k, v = (linear(normalise(x), width) for _ in "qkv")
        scores = multiply(by_head(q, [0, 2, 1, 3]), by_head(k, [0, 2, 3, 1])) * 0.125
        powers = g.exp(scores - g.reduce_max(scores, axis=2))
        y = multiply(powers * g.reciprocal(g.reduce_sum(powers, axis=2)), by_head(v, [0, 2, 1, 3]))
        y = g.transpose(g.reshape(y, [batch, heads, tokens, -1]), [0, 2, 1, 3])
        x = x + linear(g.reshape(y, x.shape), width)
        y = linear(normalise(x), 4 * width)
        x = x + linear(y * 0.5 * (g.erf(y * math.sqrt(0.5)) + 1.0), width)
    return x


def chain(n: Layers, length: int) -> Any:
    """Many small operators, so that loading and planning dominate."""
    x = n.input(1, 8, 8, 16)
    for _ in range(length // 6):
        x = n.add(n.conv(x, 16), x)
    return x


def workloads() -> Iterator[Workload]:
    def network(name: str, dtype: str, make: Callable[..., Any], **sizes: int) -> Workload:
        goal = 100 if dtype == "int8" and make is not chain else 20 if make is chain else 40
        recipe = partial(lambda d: make(Layers(d, dtype), **sizes))
        return Workload(f"{name} {dtype}", recipe, goal, is_network=True)

    for make in resnet50, efficientnet, squeezenet, unet, transformer:
        for dtype in ["int8"] * (make is not transformer) + ["fp32", "fp16", "bf16"]:
            yield network(make.__name__, dtype, make)
    # Beside their smaller forms, these show whether time and memory grow faster than the job.
    yield network("squeezenet, batch of 10,", "int8", squeezenet, batch=10)
    for length in 3_000, 30_000:
        yield network(f"chain of {length} operators,", "int8", chain, length=length)
