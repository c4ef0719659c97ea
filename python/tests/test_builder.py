"""The builder's operators, constants, names, control flow and variables."""

import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tosa_assay
from tosa_assay import Builder, structural_hash

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def results_of(g, *symbols, inputs=()):
    for symbol in symbols:
        g.output(symbol)
    return [result.tolist() for result in g.build().run(*inputs)]


def test_a_graph_is_built_saved_and_run(tmp_path):
    g = Builder()
    x = g.input("x", "fp32", [3, 7, 1, 10])
    g.output(g.lerp(x, x[:1], 0.25), "y")
    array = np.arange(210, dtype=np.float32).reshape(x.shape)
    for name in ("m.tosa", "m.json", "m.mlir"):
        g.build().save(tmp_path / name)
        model = tosa_assay.load(tmp_path / name)
        assert [tensor.name for tensor in model.inputs + model.outputs] == ["x", "y"]
        np.testing.assert_array_equal(model.run(array)[0], 0.75 * array + 0.25 * array[:1])
        assert structural_hash(tmp_path / name) == structural_hash(g.build())


def test_types_and_shapes_are_inferred():
    g = Builder()
    image, half = g.input("image", "int8", [1, 8, 8, 3]), g.input("half", np.float16, [1, 4, 4])
    weights = np.ones((5, 3, 3, 3), np.int8)
    sums = g.conv2d(image, weights)
    doubling = {"scale": [2, 1, 2, 1]}
    for symbol, dtype, shape in [
        (sums, "int32", (1, 6, 6, 5)),
        (
            g.conv2d(image, g.constant(weights, "int4"), pad=[0, 1, 0, 1], stride=2),
            "int32",
            (1, 4, 4, 5),
        ),
        (g.conv2d(g.cast(image, "int16"), weights, dilation=[2, 1]), "int48", (1, 4, 6, 5)),
        (g.depthwise_conv2d(image, np.ones((2, 2, 3, 2), int)), "int32", (1, 7, 7, 6)),
        (g.transpose_conv2d(image, weights, stride=2), "int32", (1, 17, 17, 5)),
        (g.rescale(sums, [1 << 30] * 5, 31, dtype="int16"), "int16", sums.shape),
        (
            g.rescale(image, 1 << 14, 14, 200, input_unsigned=True, scale32=False, dtype="int8"),
            "int8",
            image.shape,
        ),
        (g.avg_pool2d(image, kernel=2, stride=2), "int8", (1, 4, 4, 3)),
        (g.resize(image, **doubling), "int8", (1, 15, 15, 3)),
        (g.resize(image, **doubling, mode="bilinear"), "int32", (1, 15, 15, 3)),
        (g.argmax(image, -1), "int32", (1, 8, 8)),
        (g.transpose(image, [0, -1, 1, 2]), "int8", (1, 3, 8, 8)),
        (g.table(image, range(-128, 128)), "int8", image.shape),
        (image * image, "int32", image.shape),
        (half @ half, "fp16", (1, 4, 4)),
        (g.matmul(half, half, dtype="fp32"), "fp32", (1, 4, 4)),
        (g.gather(half, [[3, 0]]), "fp16", (1, 2, 4)),
        (half > [1, 2, 3, 4], "bool", (1, 4, 4)),
        (g.rfft2d(g.cast(half, np.float32))[1], "fp32", (1, 4, 3)),
        (g.op("PAD", half, [(0, 0), (1, 2), (0, 0)], pad_const=-1), "fp16", (1, 7, 4)),
        (g.custom(half, operator_name="f", outputs=[("int8", [2])])[0], "int8", (2,)),
    ]:
        assert (symbol.dtype, symbol.shape) == (dtype, shape)


def test_fp16_sums_default_to_the_wider_accumulator():
    g = Builder()
    x, ones = g.constant([[[[2048, 1, 1]]]], "fp16"), np.ones((1, 1, 1, 3))
    wide, narrow = g.conv2d(x, ones), g.conv2d(x, ones, acc_type="fp16")
    assert results_of(g, wide, narrow) == [[[[[2050]]]], [[[[2048]]]]]


def test_operators_broadcast_numbers_lists_and_arrays():
    g = Builder()
    x = g.input("x", "int32", [2])
    symbols = 10 - x, np.array([[1], [2]]) * x, -x, g.maximum(x, [[4], [0]]), x <= 3, g.add(1, 0.5)
    expected = [[7, 5], [[3, 5], [6, 10]], [-3, -5], [[4, 5], [3, 5]], [True, False], 1.5]
    assert results_of(g, *symbols, inputs=[[3, 5]]) == expected


def test_a_constant_is_a_copy():
    g, values = Builder(), np.array([1, 2], np.int8)
    symbol = g.constant(values)
    values[0] = symbol.value[1] = 9
    assert results_of(g, symbol) == [[1, 2]]


def test_a_size_from_shape_of_serves_as_a_number():
    g = Builder()
    x = g.input("x", "int8", [4, 6])
    rows = g.shape_of(x, axis=0)
    assert g.reshape(x, [rows, -1, 2]).shape == (4, 3, 2)
    assert x[:, :rows].shape == (4, 4)
    assert g.reshape(x[:1, :1], g.shape_of(x[0, 0])).shape == ()


def test_identical_nodes_merge_and_unused_ones_go():
    def graph(wasteful):
        g = Builder()
        x = g.input("x", "fp32", [2])
        first = g.exp(x + 1)
        if wasteful:
            assert g.exp(g.add(x, [1.0])) == first != g.exp(x + 2)
        g.output(first * (g.exp(x + 1) if wasteful else first))
        return structural_hash(g.build())

    assert graph(True) == graph(False)


def test_every_output_gets_its_name():
    g = Builder()
    x = g.input("x", "int32", [])
    y = x + 1
    names = [y.name, "same", "x", "copy", 'tëxt "/']
    for symbol, name in zip([x - 1, y, x, x, y], names):
        g.output(symbol, name)
    model = g.build()
    assert [tensor.name for tensor in model.outputs] == names
    assert model.run(5) == [4, 6, 5, 5, 6]


def test_an_intermediate_can_be_named():
    g = Builder()
    g.output(-(g.input("x", "int32", []) + 1).named("sum"))
    assert g.build().intermediates(5, names=["sum"]) == {"sum": 6}


def test_block_scaled_tensors_and_shape_arithmetic_need_the_draft():
    g = Builder("1.1")
    x = g.input("x", "fp32", [2, 3, 32])
    rows = g.reshape(x, g.concat_shape([[1], g.mul_shape(g.dim(x, 0), g.dim(x, 1)), g.dim(x, -1)]))
    codes = np.full((1, 1, 32), 1.5, ml_dtypes.float4_e2m1fn)
    scales = np.full((1, 1, 1), 4, ml_dtypes.float8_e8m0fnu)
    blocks = g.cast(rows, "bs32_fp8ue8m0_fp4e2m1")
    products = (
        g.matmul_t(blocks, g.constant((codes, scales), blocks.dtype), dtype="fp32"),
        g.matmul_t(blocks, [[[6.0] * 32]], dtype="fp32"),
        g.matmul_t_block_scaled(*g.cast_to_block_scaled(rows, "fp4e2m1"), codes, scales),
    )
    assert results_of(g, *products, inputs=[np.ones(x.shape, np.float32)]) == [[[[192]] * 6]] * 3
    with pytest.raises(tosa_assay.IllegalError, match=r"only TOSA 1\.1 has DIM"):
        Builder().dim([1.0], 0)


def test_bodies_use_their_arguments_and_anything_outside():
    g = Builder()
    start, factor = g.input("start", "int32", []), g.input("factor", "int32", [])

    def step(n, count):
        is_odd = g.equal(g.bitwise_and(n, 1), 1)
        [following] = g.cond_if(is_odd, lambda: factor * n + 1, lambda: g.intdiv(n, 2))
        return following, count + 1

    last, count = g.while_loop(lambda n, _: n > 1, step, [start, 0])
    assert results_of(g, last, count, inputs=[27, 3]) == [1, 111]  # Collatz


def test_variables_keep_their_order_and_their_values():
    g = Builder()
    total, x = g.variable("total", [1.0]), g.input("x", "fp32", [1])
    before = g.variable_read(total)
    g.cond_if(x > 0, lambda: g.variable_write(total, g.variable_read(total) + x), lambda: None)
    g.output(g.concat([before, g.variable_read(total)]))
    model = g.build()
    assert [model.run([x])[0].tolist() for x in (2, -5, 4)] == [[1, 3], [3, 3], [3, 7]]


def leaked(g, x):
    inner = []
    g.cond_if(True, lambda: inner.append(-x), lambda: None)
    return -inner[0]


def endless_list():
    items = []
    items.append(items)
    return items


MISTAKES = {
    "[operator.types]": lambda g, x: g.exp(x),
    "input2 fp32": lambda g, x: g.bitwise_or(x, g.constant([1.0])),
    "[broadcast.dimension]": lambda g, x: g.bitwise_or(x, [1, 2]),
    "[axis.range]": lambda g, x: g.reverse(x, -3),
    "[mul.shift_": lambda g, x: g.mul(x, x, 1),
    "holds 300, which int8 cannot": lambda g, x: g.clamp(x, 0, 300),
    "holds 0.5, which int8 cannot": lambda g, x: g.bitwise_or(x, 0.5),
    "which fp16 cannot": lambda g, x: g.constant(1e6, "fp16"),
    "which int32 cannot": lambda g, x: g.constant(2**70, "int32"),
    "[const.data]": lambda g, x: g.constant(-8, "int4"),
    "differ in length": lambda g, x: g.constant([[1], [2, 3]]),
    "nest deeper": lambda g, x: g.constant(endless_list()),
    "[tensor.dimension]": lambda g, x: g.constant([]),
    "output fp32: TOSA has no such row": lambda g, x: g.reverse(x, 0, dtype="float32"),
    '"x" is not a variable': lambda g, x: g.variable_write(x, x),
    '"c" is from another': lambda g, x: g.lerp(1.0, Builder().constant(2.0).named("c"), 1),
    "dtype must choose": lambda g, x: g.cast(x),
    "not a type of TOSA": lambda g, x: g.cast(x, "float"),
    "input2 is missing": lambda g, x: g.mul(x),
    "axis (int32) is missing": lambda g, x: g.reverse(x),
    'no argument "axes"': lambda g, x: g.reverse(x, axes=0),
    "axis is given twice": lambda g, x: g.reverse(x, 0, axis=0),
    "must be constant": lambda g, x: g.tile(x, x[0]),
    "no operator": lambda g, x: g.op("GELU", x),
    "another builder": lambda g, x: Builder().reshape(x, [2, 3]),
    "[tensor.type]": lambda g, x: g.input("wide", "int64", [1]),
    "needs every dimension": lambda g, x: g.input("open", "int8", [-1]),
    '"x" is taken': lambda g, x: g.output(-x, "x"),
    "not a list of 2": lambda g, x: g.output(g.split(x, 2)),
    "[variable.access]": lambda g, x: -g.variable("v", dtype="int8", shape=[1]),
    "[variable.shape]": lambda g, x: g.variable_write(g.variable("v", [0], "int8"), x),
    "[control_flow.results]": lambda g, x: g.cond_if(True, lambda: x, lambda: x[0]),
    "[control_flow.condition]": lambda g, x: g.while_loop(lambda y: y, lambda y: y, [x]),
    "its body returns 2": lambda g, x: g.while_loop(lambda y: True, lambda y: (y, y), [x]),
    "outside every branch": lambda g, x: g.cond_if(True, lambda: g.output(x), lambda: None),
    "must return it": leaked,
    "only an unchecked builder": lambda g, x: g.declare("int8", [1]),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_reported_at_the_call_and_the_builder_goes_on(cause):
    g = Builder()
    x = g.input("x", "int8", [2, 3])
    with pytest.raises(tosa_assay.Error) as raised:
        MISTAKES[cause](g, x)
    assert cause in str(raised.value)
    assert results_of(g, x[1, ::-1], inputs=[[[1, 2, 3], [4, 5, 6]]]) == [[6, 5, 4]]


def test_a_failure_at_run_time_cites_the_line_that_built_the_operator():
    g = Builder()
    g.output(g.intdiv(1, g.input("x", "int32", [])))
    line = sys._getframe().f_lineno - 1
    with pytest.raises(tosa_assay.UnpredictableError, match=f"from test_builder.py:{line}"):
        g.build().run(0)


def test_an_unchecked_builder_saves_a_faulty_graph(tmp_path):
    g = Builder(checked=False)
    y = g.declare("int8", [3])
    g.connect("REVERSE", [g.input("x", "int8", [3])], [y], axis=1)
    g.output(y)
    g.save(tmp_path / "faulty.tosa")
    with pytest.raises(tosa_assay.IllegalError, match=r"axis\.range"):
        tosa_assay.load(tmp_path / "faulty.tosa")


def test_the_stripes_example_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_stripes.py", tmp_path], check=True)
    assert len(list(tmp_path.iterdir())) == len(list((EXAMPLES / "stripes").iterdir()))
    assert structural_hash(tmp_path) == structural_hash(EXAMPLES / "stripes")
    for path in [*tmp_path.glob("*.npy"), tmp_path / "desc.json"]:
        assert path.read_bytes() == (EXAMPLES / "stripes" / path.name).read_bytes()
