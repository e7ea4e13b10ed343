"""`perch.linalg`, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from support import SOLVER_TYPES, assert_close, assert_same, first_of, normal_numbers

import perch
from perch import linalg

each_type = pytest.mark.parametrize("dtype", first_of(1, SOLVER_TYPES))
SIZE = 12
ROUNDINGS = 10 * SIZE


def definite(size, dtype, seed=0):
    """Its condition number is below 10."""
    a = normal_numbers((size, size), dtype, seed)
    return a @ a.conj().T + size * np.eye(size, dtype=dtype)


@each_type
@given(st.integers(1, 30), st.integers(0, 9))
def test_solve(dtype, size, seed):
    a, b = definite(size, dtype, seed)[::-1], normal_numbers((size,), dtype, seed)
    assert_close(linalg.solve(a, b), np.linalg.solve(a, b), 10 * size)


@each_type
def test_what_rests_on_lu_and_cholesky(dtype):
    a, b = definite(SIZE, dtype), normal_numbers((SIZE, 3), dtype)
    for factorize in (linalg.lu_factor, linalg.cho_factor):
        assert_close(factorize(a).solve(b), np.linalg.solve(a, b), ROUNDINGS)
    assert_close(linalg.inv(a), np.linalg.inv(a), ROUNDINGS)
    assert_close(linalg.cholesky(a), np.linalg.cholesky(a), ROUNDINGS)
    for lower in (False, True):
        expected = scipy.linalg.solve_triangular(a, b, lower=lower)
        assert_close(linalg.solve_triangular(a, b, lower=lower), expected, ROUNDINGS)
    close = {"rel": ROUNDINGS * float(np.finfo(dtype).eps)}
    assert linalg.det(-a[1:, 1:]) == pytest.approx(np.linalg.det(-a[1:, 1:]), **close)
    assert linalg.slogdet(a) == pytest.approx(np.linalg.slogdet(a), **close)


def test_integers_are_solved_in_float64():
    assert_same(linalg.solve([[2, 0], [0, 4]], [1, 1]), [0.5, 0.25])


def assert_orthonormal(columns):
    q = np.asarray(columns)
    assert_close(q.conj().T @ q, np.eye(q.shape[1], dtype=q.dtype), ROUNDINGS)


@each_type
@pytest.mark.parametrize("shape", [(SIZE, 5), (5, SIZE)])
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr(dtype, shape, mode):
    a = normal_numbers(shape, dtype)
    q, r = (np.asarray(part) for part in linalg.qr(a, mode))
    assert [q.shape, r.shape] == [part.shape for part in np.linalg.qr(a, mode)]
    assert_orthonormal(q)
    assert_close(q @ np.triu(r), a, ROUNDINGS)


@each_type
@pytest.mark.parametrize("shape", [(SIZE, 5), (5, SIZE)])
@pytest.mark.parametrize("full", [False, True])
def test_svd(dtype, shape, full):
    a = normal_numbers(shape, dtype)
    u, s, vh = (np.asarray(part) for part in linalg.svd(a, full))
    assert [u.shape, s.shape, vh.shape] == [part.shape for part in np.linalg.svd(a, full)]
    assert_orthonormal(u)
    assert_orthonormal(vh.T)
    assert_close(u[:, :5] * s @ vh[:5], a, ROUNDINGS)
    assert_close(linalg.svdvals(a), np.linalg.svdvals(a), ROUNDINGS)


@each_type
def test_lstsq_gives_the_shortest_solution(dtype):
    a, b = normal_numbers((SIZE, 5), dtype), normal_numbers((SIZE,), dtype, 1)
    a[:, 4] = a[:, 3]
    assert_close(linalg.lstsq(a, b), scipy.linalg.lstsq(a, b, cond=1e-5)[0], ROUNDINGS)


@each_type
def test_eigh(dtype):
    a = definite(SIZE, dtype)
    values, vectors = (np.asarray(part) for part in linalg.eigh(a))
    assert_close(linalg.eigvalsh(a), np.linalg.eigvalsh(a), ROUNDINGS)
    assert_close(vectors * values @ vectors.conj().T, a, ROUNDINGS)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", SOLVER_TYPES)
def test_eig_and_expm(dtype):
    a = normal_numbers((SIZE, SIZE), dtype) / 4
    values, vectors = (np.asarray(part) for part in linalg.eig(a))
    assert_close(vectors * values, a @ vectors, ROUNDINGS)
    assert_close(np.sort(abs(np.asarray(linalg.eigvals(a)))), np.sort(abs(values)), ROUNDINGS)
    assert_close(linalg.expm(a), scipy.linalg.expm(a), ROUNDINGS)


@pytest.mark.parametrize(
    ("shape", "order", "axis"),
    first_of(
        1,
        [((40,), order, None) for order in (None, 1, 2, np.inf)]
        + [((5, 6), order, None) for order in (None, "fro", 1, 2, np.inf)]
        + [((5, 6), order, 0) for order in (None, 1, np.inf)],
    ),
)
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("dtype", first_of(1, ["float64", "complex64"]))
def test_norms(shape, order, axis, keepdims, dtype):
    a = normal_numbers(shape, dtype)
    assert_close(
        linalg.norm(a, order, axis, keepdims), np.linalg.norm(a, order, axis, keepdims), 40
    )


@pytest.mark.parametrize("function", [linalg.inv, linalg.lu_factor, linalg.cholesky])
def test_a_singular_matrix_raises_numpys_error(function):
    with pytest.raises(np.linalg.LinAlgError) as refusal:
        function(np.ones((3, 3)))
    assert isinstance(refusal.value, perch.NumericalError)
