"""Sparse matrices, against SciPy."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from support import SOLVER_TYPES, assert_same, first_of, poisson, whole_numbers

import perch
from perch.sparse import csr_array


def scattered(rows, columns, seed=0, dtype="float64"):
    is_stored = np.random.default_rng(seed).random((rows, columns)) < 0.2
    return scipy.sparse.csr_array(whole_numbers((rows, columns), dtype, seed) * is_stored)


def assert_same_matrix(ours, expected):
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(ours.to_scipy().toarray(), expected.toarray())


@given(st.integers(0, 30), st.integers(0, 30), st.sampled_from(["csr", "csc", "coo", "lil"]))
def test_matrices_go_in_and_out(rows, columns, layout):
    host = scattered(rows, columns)
    ours = csr_array(host.asformat(layout))
    assert ours.nnz == host.nnz
    assert_same_matrix(ours, host)


def test_unsorted_and_repeated_columns_are_merged_in_a_copy():
    host = scipy.sparse.csr_array(([1, 2, 4], [2, 0, 2], [0, 3]), shape=(1, 3))
    assert_same(csr_array(host).data, [2.0, 5.0])
    assert list(host.indices) == [2, 0, 2]


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 9))
def test_products_with_vectors(rows, columns, seed):
    host, x = scattered(rows, columns, seed), whole_numbers((columns,))
    assert_same(csr_array(host) @ x, host @ x)


@pytest.mark.parametrize("dtype", first_of(1, SOLVER_TYPES))
def test_algebra(dtype):
    a, b = scattered(9, 7, 1, dtype), scattered(9, 7, 2, dtype)
    A, B = csr_array(a), csr_array(b)
    assert_same_matrix(2 * A - B, 2 * a - b)
    assert_same_matrix(A.T, a.T)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", SOLVER_TYPES)
def test_further_algebra(dtype):
    a, dense = scattered(9, 7, 1, dtype), whole_numbers((7, 9), "float32")
    A = csr_array(a)
    assert_same_matrix(A @ A.T.conj() / 2, a @ a.T.conj() * 0.5)
    assert_same(A @ dense, a @ dense)
    assert_same(dense @ A, dense @ a)
    assert_same(perch.asarray(dense[0]) @ A, dense[0] @ a)
    assert_same(A.toarray(), a.toarray())
    assert_same(A.diagonal(), a.diagonal())
    assert_same_matrix(csr_array(A.toarray()), a)


def test_a_product_keeps_its_value_when_the_entries_are_written():
    host, x = poisson(4), whole_numbers((16,))
    A = csr_array(host)
    product, copy = A @ x, csr_array(A)
    A.data += A.data
    assert_same(product, host @ x)
    assert_same_matrix(copy, host)
    assert_same_matrix(A, 2 * host)


def test_a_cpu_shares_the_entries_both_ways(cpu):
    host = poisson(4)
    A = csr_array(host, device=cpu, copy=False)
    assert np.shares_memory(A.to_scipy(copy=False).data, host.data)
    assert not np.shares_memory(A.to_scipy().data, host.data)
    with pytest.raises(ValueError, match="copy"):
        csr_array(host.tocoo(), device=cpu, copy=False)


def test_a_copy_goes_to_another_device(two_devices):
    here, there = two_devices
    moved = csr_array(csr_array(poisson(4), device=here), device=there)
    assert moved.device == there
    assert_same_matrix(moved, poisson(4))


@pytest.mark.parametrize("array", ["indices", "indptr"])
@pytest.mark.parametrize("number", [-1, 1000, 2**32])
def test_corrupt_indices_are_refused(array, number):
    host = poisson(4)
    setattr(host, array, getattr(host, array).astype(np.int64))
    getattr(host, array)[3] = number
    with pytest.raises(ValueError):
        csr_array(host)
