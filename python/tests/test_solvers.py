"""The iterative solvers and their preconditioners."""

import numpy as np
import pytest
import scipy.sparse.linalg
from support import SOLVER_TYPES, first_of, normal_numbers, poisson

import perch
from perch.sparse import csr_array, linalg

HOST = poisson(16)
RIGHT = normal_numbers((256,))


def assert_solves(solution, rtol=1e-8, matrix=HOST, right=RIGHT):
    x, info = solution
    residual = np.linalg.norm(right - matrix @ np.asarray(x)) / np.linalg.norm(right)
    assert (info, info.converged, info.status) == (0, True, "converged")
    assert residual <= rtol
    assert info.residual == pytest.approx(residual, rel=0.1)


@pytest.mark.parametrize("method", first_of(1, ["cg", "minres", "bicgstab", "gmres"]))
def test_methods_converge(method):
    assert_solves(getattr(linalg, method)(csr_array(HOST), RIGHT, rtol=1e-8))


def test_cg_takes_as_many_iterations_as_scipys():
    ours, theirs = [], []
    solution = linalg.cg(HOST, RIGHT, rtol=1e-8, callback=ours.append)
    scipy.sparse.linalg.cg(HOST, RIGHT, rtol=1e-8, callback=lambda x: theirs.append(x.copy()))
    assert len(ours) == solution.info.iterations
    assert abs(len(ours) - len(theirs)) <= 1
    np.testing.assert_allclose(ours[3], theirs[3], rtol=0, atol=1e-12)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", SOLVER_TYPES[1:])
def test_other_types(dtype):
    right = normal_numbers((256,), dtype)
    A = csr_array(HOST, dtype=dtype)
    solution = linalg.cg(A, right, rtol=1e-3, M=linalg.jacobi(A))
    assert solution.x.dtype == dtype
    assert_solves(solution, 1e-3, right=right)


@pytest.mark.parametrize("name", first_of(1, ["ichol0", "ilu0", "ilut", "amg"]))
def test_preconditioners_save_iterations(name):
    A = csr_array(HOST)
    method = linalg.gmres if name == "ilut" else linalg.cg
    solution = method(A, RIGHT, rtol=1e-8, M=getattr(linalg, name)(A))
    assert_solves(solution)
    assert solution.info.iterations < linalg.cg(A, RIGHT, rtol=1e-8).info.iterations / 2


def test_a_guess_is_used_and_left_unchanged():
    guess = perch.asarray(scipy.sparse.linalg.spsolve(HOST, RIGHT))
    x, info = linalg.cg(HOST, RIGHT, guess)
    assert info.iterations == 0
    x[...] = 0
    assert np.asarray(guess).any()


def test_the_report_is_positive_when_iterations_run_out():
    info = linalg.cg(HOST, RIGHT, maxiter=3).info
    assert (info, info.converged, info.status) == (3, False, "out of iterations")


@pytest.mark.parametrize("kind", first_of(2, ["SciPy's operator", "function", "dense"]))
def test_other_kinds_of_operator(kind):
    A = csr_array(HOST)
    operator = {
        "SciPy's operator": scipy.sparse.linalg.aslinearoperator(HOST),
        "function": lambda x: A @ x,
        "dense": HOST.toarray(),
    }[kind]
    assert_solves(linalg.cg(operator, RIGHT, rtol=1e-8))


def test_scipys_operator_may_be_the_preconditioner():
    inverse = scipy.sparse.linalg.LinearOperator(HOST.shape, scipy.sparse.linalg.factorized(HOST.T))
    assert linalg.cg(HOST, RIGHT, M=inverse).info.iterations == 1


def test_scipys_solvers_take_our_matrices_and_preconditioners():
    A = csr_array(HOST)
    ours, M = linalg.aslinearoperator(A), linalg.aslinearoperator(linalg.jacobi(A))
    x, info = scipy.sparse.linalg.cg(ours, RIGHT, rtol=1e-9, M=M)
    assert info == 0
    assert np.linalg.norm(HOST @ x - RIGHT) <= 1e-8 * np.linalg.norm(RIGHT)
    np.testing.assert_array_equal(M @ RIGHT, RIGHT / 4)


@pytest.mark.thorough
@pytest.mark.parametrize("wrap", [csr_array, scipy.sparse.linalg.aslinearoperator])
def test_lsqr_fits_a_tall_matrix(wrap):
    tall = HOST[:, :100]
    x, info = linalg.lsqr(wrap(tall), RIGHT, rtol=1e-12)
    assert info.converged
    expected = np.linalg.lstsq(tall.toarray(), RIGHT)[0]
    bound = 1e-12 * np.linalg.cond(tall.toarray()) ** 2 * np.linalg.norm(expected)
    np.testing.assert_allclose(x, expected, rtol=0, atol=bound)
    np.testing.assert_allclose(linalg.aslinearoperator(csr_array(tall)).H @ RIGHT, tall.T @ RIGHT)


def test_an_exception_of_the_operator_reaches_the_caller():
    def refuse(x):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        linalg.cg(refuse, RIGHT)
    with pytest.raises(perch.ShapeError):
        linalg.cg(lambda x: x[1:], RIGHT)
