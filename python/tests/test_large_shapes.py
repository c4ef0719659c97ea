"""Folds, resampling and data movement choose their loops by shape. NumPy is the oracle for each."""

import ml_dtypes
import numpy as np
import pytest

import tosa_assay

FLOATS = [np.float32, np.float16, ml_dtypes.bfloat16]
SIZES = [1, 2, 3, 5, 8, 15, 16, 17, 33, 70, 300]


def run(op, *operands, **named):
    g = tosa_assay.Builder()
    inputs = [g.input(f"x{i}", x.dtype, x.shape) for i, x in enumerate(operands)]
    g.output(g.op(op, *inputs, **named))
    [result] = g.build(threads=2).run(*operands)
    return result


def values(random, dtype, shape):
    if np.issubdtype(dtype, np.integer):
        return random.integers(-128, 128, shape).astype(dtype)
    return random.normal(size=shape).astype(dtype)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def shape_of(random, rank, most=200_000):
    while np.prod(shape := random.choice(SIZES, rank)) > most:
        pass
    return tuple(map(int, shape))


@pytest.mark.parametrize("seed", range(60))
def test_reductions_fold_in_order(seed):
    random = np.random.default_rng(seed)
    shape, axis = shape_of(random, 3), seed % 3
    for dtype in [np.int8, np.int16, *FLOATS]:
        x = values(random, dtype, shape)
        assert_same(run("REDUCE_MIN", x, axis=axis), x.min(axis, keepdims=True))
        assert_same(run("ARGMAX", x, axis=axis), x.argmax(axis).astype(np.int32))
    for dtype, sums in zip([np.int32, *FLOATS], [np.int32, np.float32, np.float16, np.float32]):
        x = values(random, dtype, shape)
        total = np.take(np.add.accumulate(x.astype(sums), axis, sums), [-1], axis)
        assert_same(run("REDUCE_SUM", x, axis=axis), total.astype(dtype))


def test_a_reduction_names_its_first_overflow():
    x = np.ones((500, 9, 3), np.int32)
    x[[499, 321], 4, 1] = 2**31 - 3
    with pytest.raises(tosa_assay.UnpredictableError) as failure:
        run("REDUCE_SUM", x, axis=1)
    assert (list(failure.value.element), failure.value.more_elements) == ([321, 0, 1], 1)


@pytest.mark.parametrize("seed", range(60))
def test_pools(seed):
    random = np.random.default_rng(seed)
    kernel, stride = random.integers(1, 5, 2), random.integers(1, 6, 2)
    pad = [int(random.integers(k)) for k in kernel for _ in "ab"]
    outputs = np.array([random.integers(4, 7), random.integers(4, 90)])
    size = (outputs - 1) * stride + kernel - np.reshape(pad, (2, 2)).sum(1)
    if size.min() < 1:
        pad, size = [0] * 4, (outputs - 1) * stride + kernel
    x = values(random, FLOATS[seed % 3], (2, *size, random.choice(SIZES[:-1])))

    def taps(array, padding):
        padded = np.pad(array, [(0, 0), pad[:2], pad[2:], (0, 0)], constant_values=padding)
        for i, j in np.ndindex(*kernel):
            yield padded[:, i :: stride[0], j :: stride[1]][:, : outputs[0], : outputs[1]]

    window = {"kernel": kernel.tolist(), "stride": stride.tolist(), "pad": pad}
    wide = x.astype(np.float32)
    greatest = np.max(list(taps(wide, -np.inf)), axis=0)
    mean = sum(taps(wide, 0)) / sum(taps(np.ones_like(wide), 0))
    assert_same(run("MAX_POOL2D", x, **window), greatest.astype(x.dtype))
    assert_same(run("AVG_POOL2D", x, **window), mean.astype(x.dtype))


def test_a_window_that_the_stride_skips_may_overflow():
    x = np.full((1, 256, 259, 1), 32767, np.int16)
    x[:, :, [0, 258]] = 0
    # Each window has 256 x 256 of them, which fit in int32. The one between has 256 x 257.
    means = run("AVG_POOL2D", x, kernel=[256, 257], stride=[1, 2])
    assert means.ravel().tolist() == [round(32767 * 256 / 257)] * 2


@pytest.mark.parametrize("seed", range(40))
def test_transpose_gather_and_scatter(seed):
    random = np.random.default_rng(seed)
    dtype = [np.int8, np.int16, np.int32][seed % 3]
    x = values(random, dtype, shape_of(random, 2 + seed % 4))
    perms = random.permutation(x.ndim).tolist()
    assert_same(run("TRANSPOSE", x, perms=perms), x.transpose(perms))

    x = values(random, dtype, (2, 2500, seed % 14 + 1))
    rows = np.stack([random.permutation(2500)[:2100] for _ in "ab"]).astype(np.int32)
    picked = np.take_along_axis(x, rows[..., None], 1)
    assert_same(run("GATHER", x, rows), picked)
    expected = np.zeros_like(x)
    np.put_along_axis(expected, rows[..., None], picked, 1)
    assert_same(run("SCATTER", np.zeros_like(x), rows, picked), expected)


@pytest.mark.parametrize("seed", range(40))
def test_resize(seed):
    random = np.random.default_rng(seed)
    dtype = [np.int8, *FLOATS][seed % 4]
    n, d = int(random.integers(1, 8)), int(random.integers(1, 5))
    x = values(random, dtype, (2, 2 * d + 1, 9 * d + 1, random.choice(SIZES[:-2])))
    (y0, y1, dy), (x0, x1, dx) = (
        (p // n, np.minimum(p // n + 1, size - 1), p % n)
        for size in x.shape[1:3]
        for p in [np.arange(0, (size - 1) * n + 1, d)]
    )
    scale = [n, d] * 2
    nearest = x[:, np.where(2 * dy >= n, y1, y0)][:, :, np.where(2 * dx >= n, x1, x0)]
    assert_same(run("RESIZE", x, scale=scale, dtype=dtype), nearest)

    sums = np.int32 if dtype is np.int8 else dtype
    unit = sums(n if dtype is np.int8 else 1)
    dy, dx = (r.astype(sums) if dtype is np.int8 else r.astype(sums) / sums(n) for r in (dy, dx))
    terms = [
        x[:, rows][:, :, columns].astype(sums) * wy[:, None, None] * wx[:, None]
        for rows, wy in [(y0, unit - dy), (y1, dy)]
        for columns, wx in [(x0, unit - dx), (x1, dx)]
    ]
    expected = terms[0] + terms[1] + terms[2] + terms[3]
    assert_same(run("RESIZE", x, scale=scale, mode="BILINEAR", dtype=sums), expected)
