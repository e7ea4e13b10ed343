"""Reductions, scans, sorts and products."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ALL_TYPES, assert_close, assert_same, first_of, normal_numbers, whole_numbers

import perch

REDUCTIONS = ["sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]
AXES = [None, 0, -1]


@pytest.mark.parametrize(
    ("name", "axis", "dtype"),
    first_of(
        3,
        [
            ("sum", 0, "float64"),
            ("argmax", 1, "float64"),
            ("all", None, "float64"),
            *itertools.product(REDUCTIONS, AXES, ["int8"]),
            *itertools.product(["sum", "max"], [None], ["bool", "uint16", "float16"]),
            ("sum", 1, "complex64"),
        ],
    ),
)
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions_equal_numpys(name, axis, dtype, keepdims):
    host = whole_numbers((5, 6), dtype)
    expected = getattr(np, name)(host, axis=axis, keepdims=keepdims)
    assert_same(getattr(perch, name)(host, axis=axis, keepdims=keepdims), expected)


@given(st.integers(0, 3000), st.integers(0, 9))
def test_sums_of_any_length(size, seed):
    host = whole_numbers((size,), seed=seed)
    assert_same(perch.asarray(host).sum(), host.sum())


def test_numpys_own_functions_reduce_on_the_device():
    host = whole_numbers((40,))
    assert_same(np.sum(perch.asarray(host)), host.sum())


@pytest.mark.parametrize(
    ("name", "axis", "dtype"),
    first_of(
        1,
        [
            ("std", None, "float64"),
            *itertools.product(["mean", "var"], [None, 0], ["int32", "float16", "complex64"]),
        ],
    ),
)
def test_moments(name, axis, dtype):
    host = (3 * normal_numbers((5, 6))).astype(dtype)
    assert_close(getattr(perch, name)(host, axis), getattr(np, name)(host, axis), host.size)


@pytest.mark.parametrize(
    ("name", "axis"),
    first_of(
        2, [("cumsum", 0), ("argsort", 1), *itertools.product(["cumsum", "sort", "argsort"], AXES)]
    ),
)
def test_scans_and_sorts(name, axis):
    host = whole_numbers((5, 6))
    options = {} if name == "cumsum" else {"kind": "stable"}
    assert_same(getattr(perch, name)(host, axis), getattr(np, name)(host, axis, **options))


@pytest.mark.parametrize("dtype", first_of(1, ["float64", *ALL_TYPES]))
@pytest.mark.parametrize(
    ("left", "right"),
    first_of(3, [((20, 30), (30, 40)), ((20, 30), (30,)), ((30,), (30,)), ((30,), (30, 20))]),
)
def test_products_equal_numpys(left, right, dtype):
    a, b = whole_numbers(left, dtype, 1), whole_numbers(right, dtype, 2)
    assert_same(perch.asarray(a) @ b, (a @ b).astype(dtype))


@pytest.mark.thorough
@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 40), st.booleans())
def test_products_of_any_shape(rows, depth, columns, is_turned):
    a, b = whole_numbers((rows, depth), seed=1), whole_numbers((depth, columns), seed=2)
    assert_same(a @ (perch.asarray(b.T.copy()).T if is_turned else perch.asarray(b)), a @ b)


@pytest.mark.thorough
def test_other_products():
    a, z = whole_numbers((6, 6), "float32"), whole_numbers((6,), "complex64")
    for precision in ("ieee", "split", "tf32"):
        assert_same(perch.matmul(a, a, precision=precision), a @ a)
    assert_same(perch.vdot(z, z), np.vdot(z, z))
    assert_same(perch.dot(z, z), np.dot(z, z))
    assert_same(perch.outer(z, a[0]), np.outer(z, a[0]))
    assert_same(perch.trace(a, 1), np.trace(a, 1))
    x = perch.asarray(a)
    x @= x
    assert_same(x, a @ a)
