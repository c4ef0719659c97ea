"""libassay.so, called as a C program would call it."""

import ctypes as c

import numpy as np
import pytest
from graphs import BUILD, OFFSET, accumulator, identity, subtraction

VALID, UNPREDICTABLE, ILLEGAL, UNUSABLE, UNSUPPORTED = 0, 1, 2, 3, 5

lib = c.CDLL(str(BUILD / "lib" / "libassay.so"))
lib.assay_last_error.restype = lib.assay_last_rule.restype = c.c_char_p
lib.assay_options_new.restype = c.c_void_p
lib.assay_input_size.restype = lib.assay_output_size.restype = c.c_int64


class View(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("dtype", c.c_int),
        ("rank", c.c_int),
        ("shape", c.POINTER(c.c_int64)),
        ("data", c.c_void_p),
        ("bytes", c.c_size_t),
    )


def elements(array):
    return array.ctypes.data_as(c.c_void_p), c.c_size_t(array.nbytes)


@pytest.fixture
def load():
    models = []

    def load_it(graph, options=None, status=VALID):
        model = c.c_void_p()
        assert (
            lib.assay_load_bytes(graph, c.c_size_t(len(graph)), options, c.byref(model)) == status
        )
        models.append(model)
        return model

    yield load_it
    for model in models:
        lib.assay_free(model)


def run(model, *inputs):
    for i, array in enumerate(inputs):
        assert lib.assay_set_input(model, i, *elements(array)) == VALID
    assert lib.assay_run(model) == VALID, lib.assay_last_error()
    result = np.empty_like(inputs[0])
    assert lib.assay_get_output(model, 0, *elements(result)) == VALID
    return result.tolist()


def test_a_dynamic_graph_runs_once_its_shapes_are_set(load):
    model = load(subtraction("?xi32"))
    assert (lib.assay_input_count(model), lib.assay_output_count(model)) == (2, 1)
    assert (lib.assay_input_index(model, b"b"), lib.assay_output_index(model, b"b")) == (1, -1)
    assert lib.assay_input_size(model, 0) == -1
    assert lib.assay_set_input(model, 0, *elements(np.int32([1]))) == UNUSABLE
    assert lib.assay_set_input_shape(model, 0, (c.c_int64 * 2)(1, 2), 2) == UNUSABLE
    for i in 0, 1:
        assert lib.assay_set_input_shape(model, i, (c.c_int64 * 1)(2), 1) == VALID
    assert run(model, np.int32([5, 7]), np.int32([1, 9])) == [4, -2]

    view = View()
    assert lib.assay_output(model, 0, c.byref(view)) == VALID
    assert (view.name, view.dtype, view.shape[: view.rank], view.bytes) == (b"y", 5, [2], 8)


def test_a_failed_run_leaves_no_outputs(load):
    model = load(subtraction("1xi32"))
    run(model, np.int32([1]), np.int32([1]))
    lib.assay_set_input(model, 0, *elements(np.int32([-(2**31)])))
    assert lib.assay_run(model) == UNPREDICTABLE
    assert lib.assay_last_rule() == b"sub.overflow"
    assert lib.assay_get_output(model, 0, *elements(np.int32([0]))) == UNUSABLE


@pytest.mark.parametrize(("kind", "value"), [("i8", -3), ("i48", -(2**40)), ("f16", 0xBC00)])
def test_elements_are_values_or_bits(load, kind, value):
    model = load(identity(f"2x{kind}"))
    assert lib.assay_set_input_element(model, 0, c.c_int64(1), c.c_int64(value)) == VALID
    assert lib.assay_run(model) == VALID
    for element, expected in enumerate([0, value]):
        result = c.c_int64(99)
        assert lib.assay_get_output_element(model, 0, c.c_int64(element), c.byref(result)) == VALID
        assert result.value == expected


def test_misuse_is_an_error(load):
    load(b"nonsense", status=UNUSABLE)
    model = load(identity("2xi8"))
    assert lib.assay_run(model) == UNUSABLE
    assert b'input "a" has not been given' in lib.assay_last_error()
    for status in (
        lib.assay_run(None),
        lib.assay_load(None, None, c.byref(c.c_void_p())),
        lib.assay_set_input(model, 1, *elements(np.int8([1, 2]))),
        lib.assay_set_input(model, -1, *elements(np.int8([1, 2]))),
        lib.assay_set_input(model, 0, *elements(np.int8([1, 2, 3]))),
        lib.assay_set_input(model, 0, None, c.c_size_t(2)),
        lib.assay_set_input_element(model, 0, c.c_int64(2), c.c_int64(0)),
        lib.assay_set_input_element(model, 0, c.c_int64(0), c.c_int64(256)),
        lib.assay_input(model, 0, None),
    ):
        assert status == UNUSABLE


def test_variables_can_be_read_set_and_reset(load):
    model = load(accumulator())
    assert lib.assay_set_variable(model, b"total", *elements(np.float32([10, 20]))) == VALID
    assert run(model, np.float32([1, 2])) == [11, 22]
    assert lib.assay_reset_variables(model) == VALID
    total = np.float32([0, 0])
    assert lib.assay_get_variable(model, b"total", *elements(total)) == VALID
    assert total.tolist() == [1, 1]


def test_options_apply(load, offset_library):
    options = c.c_void_p(lib.assay_options_new())
    assert lib.assay_options_set(options, b"level", c.c_int64(1)) == UNUSABLE
    assert lib.assay_options_set(options, b"level", c.c_int64(8192)) == VALID
    load(identity("1x" * 7 + "i8"), options, status=ILLEGAL)

    assert lib.assay_options_load_custom_ops(options, bytes(offset_library)) == VALID
    from_library = load(OFFSET.read_bytes(), options)
    refuse = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p)(lambda call, status: status)
    lib.assay_options_add_custom_op(options, b"example", b"offset", refuse, c.c_void_p(UNSUPPORTED))
    refusing = load(OFFSET.read_bytes(), options)
    lib.assay_options_free(options)

    assert run(from_library, np.int32([1, 2, 3, 4])) == [6, 7, 8, 9]
    lib.assay_set_input(refusing, 0, *elements(np.int32([1, 2, 3, 4])))
    assert lib.assay_run(refusing) == UNSUPPORTED
