"""Operators and functions of each element."""

import itertools
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import (
    ALL_TYPES,
    INTEGERS,
    NUMPY_TYPES,
    assert_close,
    assert_same,
    first_of,
    normal_numbers,
    whole_numbers,
)

import perch

EXACT_OF_ONE = ["negative", "invert", "logical_not", "sign", "conj", "real", "imag", "floor"]
EXACT_OF_ONE += ["ceil", "trunc", "rint", "isnan", "isinf", "isfinite"]
ROUNDED_OF_ONE = ["abs", "angle", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin"]
ROUNDED_OF_ONE += ["cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"]
EXACT_OF_TWO = ["add", "subtract", "multiply", "floor_divide", "remainder", "equal", "not_equal"]
EXACT_OF_TWO += ["less", "less_equal", "greater", "greater_equal", "bitwise_and", "bitwise_or"]
EXACT_OF_TWO += ["bitwise_xor", "logical_and", "logical_or", "maximum", "minimum"]
ROUNDED_OF_TWO = ["divide", "power", "arctan2", "hypot"]


def is_defined(name, *operands):
    try:
        getattr(perch, name)(*operands)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("name", EXACT_OF_ONE + ROUNDED_OF_ONE)
def test_functions_of_one_give_numpys_types(name):
    hosts = [np.ones(2, dtype) for dtype in NUMPY_TYPES]
    hosts = [host for host in hosts if is_defined(name, host)]
    assert len(hosts) >= 9
    for host in hosts:
        if (name, host.dtype) != ("angle", bool):
            assert getattr(perch, name)(host).dtype == getattr(np, name)(host).dtype


@pytest.mark.parametrize("name", ["add", "divide", "floor_divide", "less", "bitwise_or", "maximum"])
def test_operands_meet_in_numpys_types(name):
    hosts = [np.ones(2, dtype) for dtype in NUMPY_TYPES]
    others = [*hosts, *(host[0] for host in hosts), True, 1, 1.0, 1j]
    pairs = [(x, y) for x, y in itertools.product(hosts, others) if is_defined(name, x, y)]
    assert len(pairs) > 100
    for x, y in pairs:
        assert getattr(perch, name)(x, y).dtype == getattr(np, name)(x, y).dtype, (x, y)


def test_bfloat16_meets_others_in_a_type_that_holds_both():
    x = perch.asarray([1], perch.bfloat16)
    others = [2.5, np.int8(1), np.int16(1), np.float16(1), np.float64(1), 1j]
    names = ["bfloat16", "bfloat16", "float32", "float32", "float64", "complex64"]
    assert [(x * other).dtype.name for other in others] == names


@pytest.mark.parametrize(
    ("name", "dtype"),
    first_of(
        3,
        [
            ("floor_divide", "int64"),
            ("remainder", "float64"),
            ("less", "float64"),
            *itertools.product(EXACT_OF_ONE + EXACT_OF_TWO, ["float64", "int8", "uint64", "bool"]),
            *itertools.product(["multiply", "equal", "conj", "imag", "isfinite"], ["complex64"]),
        ],
    ),
)
def test_exact_functions_equal_numpys(name, dtype):
    seeds = range(2 if name in EXACT_OF_TWO else 1)
    hosts = [whole_numbers((200,), dtype, seed) for seed in seeds]
    if dtype == "float64":
        hosts = [host / 2 for host in hosts]
        hosts[0][:3] = np.nan, np.inf, -np.inf
    with np.errstate(all="ignore"):
        try:
            expected = getattr(np, name)(*hosts)
        except TypeError:
            assert not is_defined(name, *hosts)
            return
    assert_same(getattr(perch, name)(*hosts), expected)


@pytest.mark.parametrize(
    ("name", "dtype"),
    first_of(
        1,
        [
            ("exp", "float64"),
            *itertools.product(ROUNDED_OF_ONE + ROUNDED_OF_TWO, ["float32"]),
            *itertools.product(["abs", "angle", "sqrt", "exp", "divide", "power"], ["complex128"]),
        ],
    ),
)
def test_rounded_functions_are_within_opencls_bounds(name, dtype):
    seeds = range(2 if name in ROUNDED_OF_TWO else 1)
    hosts = [0.5 + np.tanh(normal_numbers((200,), dtype, seed).real) / 4 for seed in seeds]
    hosts = [host + 1j * host[::-1] if dtype == "complex128" else host for host in hosts]
    assert_close(getattr(perch, name)(*hosts), getattr(np, name)(*hosts), 16)


@pytest.mark.parametrize(
    "apply",
    first_of(
        1,
        [operator.sub, operator.add, operator.mul, operator.floordiv, operator.mod, operator.and_]
        + [operator.or_, operator.xor, operator.lt, operator.le, operator.gt, operator.ge]
        + [operator.eq, operator.ne],
    ),
)
def test_operators_take_numbers_and_host_arrays_on_either_side(apply):
    a, b = 5 + whole_numbers((40,), "int64", 1), 5 + whole_numbers((40,), "int64", 2)
    x = perch.asarray(a)
    for other in (b, list(b), 3, np.int64(3)):
        assert_same(apply(x, other), apply(a, other))
        assert_same(apply(other, x), apply(other, a))


def broadcast_shapes(sides):
    return hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=2, min_side=0, max_side=sides)


@given(broadcast_shapes(5))
def test_shapes_broadcast_as_in_numpy(shapes):
    x, y = (perch.asarray(np.ones(shape)) for shape in shapes.input_shapes)
    assert (x + y).shape == shapes.result_shape


@pytest.mark.parametrize(
    ("left", "right"), first_of(2, [((5, 1), (6,)), ((5, 6), (1, 1)), ((1,), (1, 1))])
)
def test_broadcast_operands_repeat(left, right):
    a, b = whole_numbers(left, seed=1), whole_numbers(right, seed=2)
    assert_same(perch.asarray(a) - perch.asarray(b), a - b)


@pytest.mark.thorough
@given(broadcast_shapes(4), st.booleans())
def test_broadcast_operands_may_be_pending(shapes, is_pending):
    a, b = (whole_numbers(shape, seed=n) for n, shape in enumerate(shapes.input_shapes))
    x, y = perch.asarray(a), perch.asarray(b)
    assert_same(x.copy() - y.copy() if is_pending else x - y, a - b)


@pytest.mark.parametrize("dtype", first_of(1, INTEGERS))
@given(st.data())
def test_integers_wrap_after_every_operation(dtype, data):
    a, b = (data.draw(hnp.arrays(dtype, 40)) for _ in range(2))
    x, y = perch.asarray(a), perch.asarray(b)
    assert_same((x * y + x) // 3, (a * b + a) // 3)


@pytest.mark.parametrize("dtype", first_of(1, ["float16", "bfloat16"]))
def test_short_floats_round_after_every_operation(dtype):
    a = normal_numbers((40,), dtype)
    large = np.array(100, dtype)
    assert_same((perch.asarray(a) + 100) - 100, (a + large) - large)


@pytest.mark.parametrize("exponent", first_of(1, [5, 0, 1, 2, 100]))
def test_powers_of_integers_are_exact(exponent):
    a = whole_numbers((40,), "int64")
    assert_same(perch.asarray(a) ** exponent, a**exponent)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", ALL_TYPES)
@pytest.mark.parametrize("other", ["bool", "int16", "float64"])
def test_astype(dtype, other):
    a = whole_numbers((40,), "uint8")
    assert_same(perch.asarray(a.astype(other)).astype(dtype), a.astype(other).astype(dtype))


def test_where_and_clip():
    a = whole_numbers((40,))
    x = perch.asarray(a)
    ours = perch.where((x > 0) & ~(x == 2), perch.clip(x, 2, 3), -1)
    assert_same(ours, np.where((a > 0) & ~(a == 2), np.clip(a, 2, 3), -1))


def test_operators_in_place_write_through_views():
    a = whole_numbers((40,))
    x = perch.asarray(a)
    view = same = x[:]
    view += 1
    x[:] += 1
    assert view is same
    assert_same(x, a + 2)
