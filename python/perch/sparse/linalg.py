"""Iterative solvers and preconditioners, called as in `scipy.sparse.linalg`.

`A` and `M` may each be a sparse or dense matrix of Perch's, SciPy's or NumPy's, a `LinearOperator`,
or a function that takes an `Array` and gives its product. `M` may also be a `Preconditioner`.

A solve runs on the device of `A`, or else of `b`. It starts from `x0`, or else from zero, and has
converged when `norm(b - A @ x) <= max(rtol * norm(b), atol)`. `maxiter` is by default ten times the
size. `callback` gets a copy of the solution after each iteration, which slows the solve.
"""

import operator
import sys
from collections.abc import Callable
from typing import NamedTuple, Self

from .. import _core
from .._core import Array
from .._creation import asarray, beside, zeros
from .._errors import ShapeError
from .._typing import Operand
from ._matrix import csr_array, solver_dtype
from ._operators import Operator, adjoint_of, as_operator, as_product, aslinearoperator, for_engine
from ._preconditioners import Preconditioner, amg, ichol0, ilu0, ilut, jacobi

__all__ = [
    "Preconditioner",
    "Report",
    "Solution",
    "amg",
    "aslinearoperator",
    "bicgstab",
    "cg",
    "gmres",
    "ichol0",
    "ilu0",
    "ilut",
    "jacobi",
    "lsqr",
    "minres",
]

Callback = Callable[[Array], object]


class Report(int):
    """How a solve ended. As in SciPy it is 0 if it converged, and negative after a breakdown."""

    status: str
    """'converged', 'out of iterations', 'stagnated' or 'broke down'."""
    iterations: int
    residual: float
    """`norm(b - A @ x) / norm(b)`, computed afresh."""

    def __new__(cls, status: str, iterations: int, residual: float) -> Self:
        code = {"converged": 0, "broke down": -1}.get(status, max(iterations, 1))
        made = super().__new__(cls, code)
        made.status, made.iterations, made.residual = status, iterations, residual
        return made

    def __reduce__(self) -> tuple[type[Self], tuple[str, int, float]]:
        return type(self), (self.status, self.iterations, self.residual)

    @property
    def converged(self) -> bool:
        """Whether the true residual meets the tolerance."""
        return self == 0

    def __repr__(self) -> str:
        return f"Report({self.status!r}, iterations={self.iterations}, residual={self.residual:g})"


class Solution(NamedTuple):
    """The best solution that was found, and how the search ended."""

    x: Array
    info: Report


def cg(
    A: object,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: object = None,
    callback: Callback | None = None,
) -> Solution:
    """Conjugate gradients, for a Hermitian definite matrix and preconditioner."""
    return _iterate("cg", A, b, x0, rtol, atol, maxiter, M, callback)


def minres(
    A: object,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: object = None,
    callback: Callback | None = None,
) -> Solution:
    """The minimal residual method, for a Hermitian matrix and a definite preconditioner."""
    return _iterate("minres", A, b, x0, rtol, atol, maxiter, M, callback)


def bicgstab(
    A: object,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: object = None,
    callback: Callback | None = None,
) -> Solution:
    """Stabilised biconjugate gradients, for any square matrix."""
    return _iterate("bicgstab", A, b, x0, rtol, atol, maxiter, M, callback)


def gmres(
    A: object,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int = 20,
    maxiter: int | None = None,
    M: object = None,
    callback: Callback | None = None,
) -> Solution:
    """The generalised minimal residual method, for any square matrix.

    Unlike SciPy's, `maxiter` counts iterations and not restarts.
    """
    if operator.index(restart) < 1:
        raise ValueError("restart must be at least 1")
    return _iterate("gmres", A, b, x0, rtol, atol, maxiter, M, callback, restart)


def lsqr(
    A: object,
    b: Operand,
    x0: Operand | None = None,
    *,
    damp: float = 0.0,
    rtol: float = 1e-6,
    maxiter: int | None = None,
) -> Solution:
    """Minimises `norm(b - A @ x)**2 + (damp * norm(x))**2`, for a matrix of any shape and rank.

    The report's residual is the lesser of that of the system and that of its normal equations.
    """
    _check_tolerances(rtol, damp)
    a, right, guess = _posed(A, b, x0)
    limit = _iteration_limit(maxiter, guess.size)
    x, report = _core.lsqr(
        for_engine(a), for_engine(adjoint_of(a)), right, guess, rtol, limit, damp
    )
    return Solution(x, Report(*report))


def _iterate(
    method: str,
    A: object,
    b: Operand,
    x0: Operand | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
    M: object,
    callback: Callback | None,
    restart: int = 1,
) -> Solution:
    _check_tolerances(rtol, atol)
    a, right, guess = _posed(A, b, x0)
    m: object = None
    if M is not None:
        m = M._steps if isinstance(M, Preconditioner) else as_product(as_operator(M, guess.device))
    limit = _iteration_limit(maxiter, guess.size)
    kept = max(1, min(restart, guess.size))
    x, report = _core.iterate(
        method, for_engine(a), right, guess, x0 is None, rtol, atol, limit, kept, m, callback
    )
    return Solution(x, Report(*report))


def _posed(A: object, b: Operand, x0: Operand | None) -> tuple[Operator, Array, Array]:
    """The operator, the right side, and a guess that has the solve's dtype and device."""
    a = as_operator(A, b.device if isinstance(b, Array) else None)
    right = asarray(b, device=a.device if isinstance(a, Array | csr_array) else None)
    shape = getattr(a, "shape", (right.size, right.size))
    if right.ndim != 1 or len(shape) != 2 or shape[0] != right.size:
        raise ShapeError(f"cannot solve with the shape {shape} for the shape {right.shape}")
    dtype = solver_dtype(right.dtype, getattr(a, "dtype", right.dtype))
    guess = zeros(shape[1], dtype, device=right.device)
    if x0 is not None:
        given = beside(x0, right)
        if given.shape != guess.shape:
            raise ShapeError(f"the guess has the shape {given.shape}, and not {guess.shape}")
        guess[...] = given
    return a, right, guess


def _check_tolerances(*tolerances: float) -> None:
    if not all(each >= 0 for each in tolerances):
        raise ValueError("a tolerance or a damping cannot be negative or NaN")


def _iteration_limit(maxiter: int | None, size: int) -> int:
    if maxiter is not None and operator.index(maxiter) < 0:
        raise ValueError("maxiter cannot be negative")
    return 10 * size if maxiter is None else min(maxiter, sys.maxsize)
