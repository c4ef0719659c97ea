"""Holds each composite to NumPy, and the backward ones to the adjoint identity."""

import numpy as np
import pytest
from composite_samples import FLOATS, MODES, SAMPLERS, TYPES, Sample, samples

import tosa_assay


@pytest.mark.parametrize("composite", SAMPLERS)
def test_it_gives_numpys_bits_at_level_8k(composite):
    for sample in samples(composite, range(6)):
        results = sample.g.build(level="8k", threads=1).run(*sample.inputs)
        assert len(results) == len(sample.expected) > 0
        for result, expected in zip(results, sample.expected):
            assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
            assert result.tobytes() == expected.tobytes(), (sample.inputs, result, expected)


def test_every_composite_is_sampled():
    calls = tosa_assay._native.builder_calls()
    composites = {name for name in calls if name.islower() and name.upper() not in calls}
    assert composites | {"concat", "pad", "reshape", "select"} == set(SAMPLERS)


@pytest.mark.parametrize("dtype", ["int16", "int32", "fp32"])
@pytest.mark.parametrize("rank", range(7))
def test_backward_is_the_adjoint_of_forward(dtype, rank):
    """<forward(x), grad> == <x, backward(grad)>"""
    for seed in range(6):
        s = Sample(dtype, rank, seed)
        calls = [("pad", (s.pairs(), mode)) for mode in MODES]
        calls += [("swap_axes", (s.axis(), s.axis()))] if rank else []
        x, a = s.input(limit=9)
        for name, arguments in calls:
            forward = getattr(s.g, name)(x, *arguments)
            grad, _ = s.input(forward.shape, limit=9)
            s.g.output(forward)
            s.g.output(getattr(s.g, f"{name}_backward")(grad, *arguments))
        results = [result.astype(float) for result in s.g.build().run(*s.inputs)]
        for grad, forward, backward in zip(s.inputs[1:], results[::2], results[1::2]):
            assert backward.shape == a.shape
            assert np.vdot(forward, grad) == np.vdot(a, backward)


@pytest.mark.parametrize("dtype", FLOATS)
def test_lerp_is_exact_at_its_ends_whatever_they_are(dtype):
    with np.errstate(over="ignore"):
        ends = np.array([-0.0, 0.1, 3e38, -3e38, 6e4, -6e4, np.inf, np.nan]).astype(TYPES[dtype])
    g = tosa_assay.Builder()
    x, w = g.input("x", dtype, [8]), g.input("w", dtype, [2, 1, 1])
    for result in (g.lerp(x[:, None], x, w), g.lerp(x[:, None], x, 0), g.lerp(x[:, None], x, 1)):
        g.output(result)
    both, first, last = g.build().run(ends, [[[0]], [[1]]])
    for result, expected in zip((*both, first, last), np.broadcast_arrays(ends[:, None], ends) * 2):
        result, expected = result.astype(np.float32), expected.astype(np.float32)
        np.testing.assert_array_equal(result, expected)
        assert (np.signbit(result) == np.signbit(expected))[~np.isnan(expected)].all()


MISTAKES = {
    "cannot become [4,-1]": lambda g, x: g.reshape(x, [4, -1]),
    "but for one -1": lambda g, x: g.reshape(x, [-1, -1]),
    "does not broadcast to [2,2,3]": lambda g, x: g.broadcast_to(x[:, :, :2], [2, 2, 3]),
    "does not broadcast to [3]": lambda g, x: g.broadcast_to(x, [3]),
    "cannot be dropped": lambda g, x: g.dimshuffle(x, [0, 1]),
    "names axis 0 twice": lambda g, x: g.dimshuffle(x, [0, 0, 2]),
    "axis 2 of fp32[2,1,3] cannot": lambda g, x: g.remove_axes(x, -1),
    "no axis 4 at rank 4": lambda g, x: g.add_axes(x, 4),
    "no axis -4 at rank 3": lambda g, x: g.swap_axes(x, 0, -4),
    "no index 2": lambda g, x: x[2],
    "takes none of the 2 entries": lambda g, x: x[1:1],
    "step on axis 0 is 0": lambda g, x: x[::0],
    "cannot take 4 indices": lambda g, x: x[0, 0, 0, 0],
    "one ... at most": lambda g, x: x[..., 0, ...],
    "no arrays or masks": lambda g, x: g.set_subtensor(x, [0, 1], 0),
    "not floats": lambda g, x: x[0.0],
    "named twice": lambda g, x: g.index_at(x, [(0, 0), (-3, 1)]),
    "the value is int32[1]": lambda g, x: g.set_subtensor(x, 0, g.constant([1])),
    "cannot make 3 parts": lambda g, x: g.split(x, 3),
    "add up to 3": lambda g, x: g.split(x, [1, 1], axis=2),
    "must be positive": lambda g, x: g.split(x, lambda size: [size + 1, -1]),
    "concat.not_empty": lambda g, x: g.concat([]),
    "cannot start at 4": lambda g, x: g.param_pack_concat([x, x], [0, 6, 4, 10]),
    "runs from 0 to 5": lambda g, x: g.param_pack_concat([x], [0, 5]),
    "past the pack": lambda g, x: g.param_pack_split(x[0, 0], [2, 4], [[2]]),
    "no layout": lambda g, x: g.relayout(x[None], "NCHW", "NCHW5"),
    "not in the layout NCHW4": lambda g, x: g.relayout(x[None, None], "NCHW4", "NCHW"),
    "pair for each axis": lambda g, x: g.pad(x, [(1, 1)]),
    "must be from 0": lambda g, x: g.pad(x, [(-1, 0)] * 3),
    'not "wrap"': lambda g, x: g.pad(x, [(1, 1)] * 3, mode="wrap"),
    "leaves nothing of axis 0": lambda g, x: g.pad_backward(x, [(1, 1)] * 3),
    "one floating-point type": lambda g, x: g.lerp(g.constant(1), 2, 0.5),
    "does not broadcast with": lambda g, x: g.lerp(x, x, [0.5, 0.5]),
    "weight is missing": lambda g, x: g.lerp(x, x),
    "operator.types": lambda g, x: g.select(x, x, x),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_names_its_cause_and_its_line(cause):
    g = tosa_assay.Builder()
    with pytest.raises(tosa_assay.IllegalError) as raised:
        MISTAKES[cause](g, g.input("x", "fp32", [2, 1, 3]))
    assert cause in str(raised.value)
    assert raised.value.location == f"test_composites.py:{MISTAKES[cause].__code__.co_firstlineno}"
