"""Dense linear algebra, under the names of `numpy.linalg` and `scipy.linalg`.

Each function runs on the device of its matrix. All but `norm` wait, and raise `LinAlgError` for a
matrix that they cannot work with. Integers become float64, and 16-bit floats float32.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from . import _core
from ._core import Array
from ._creation import as_pair, asarray, eye, zeros
from ._errors import ShapeError
from ._typing import Operand

__all__ = [
    "EigResult",
    "Factorization",
    "LinAlgError",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cho_factor",
    "cholesky",
    "det",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "expm",
    "inv",
    "lstsq",
    "lu_factor",
    "norm",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
]


class QRResult(NamedTuple):
    """`a = Q @ R`."""

    Q: Array
    R: Array


class SVDResult(NamedTuple):
    """`a = (U * S) @ Vh`, with the values `S` in falling order."""

    U: Array
    S: Array
    Vh: Array


class EigResult(NamedTuple):
    """`a @ eigenvectors = eigenvectors * eigenvalues`."""

    eigenvalues: Array
    eigenvectors: Array


class SlogdetResult(NamedTuple):
    """The determinant is `sign * exp(logabsdet)`."""

    sign: complex
    logabsdet: float


class Factorization:
    """The factors of a square matrix, from `lu_factor` or `cho_factor`. They never change."""

    def __init__(self, factors: _core.Factors, device: _core.Device) -> None:
        self._factors = factors
        self._device = device

    def solve(self, b: Operand) -> Array:
        """The solution for a vector, or for each column of a matrix, in the factors' dtype."""
        return self._factors.solve(asarray(b, device=self._device))


def lu_factor(a: Operand) -> Factorization:
    """Factorizes with partial pivoting, to solve several systems with one matrix."""
    x = asarray(a)
    return Factorization(_core.lu_factor(x), x.device)


def cho_factor(a: Operand) -> Factorization:
    """The same for a Hermitian positive definite matrix, of which the lower triangle counts."""
    x = asarray(a)
    return Factorization(_core.cho_factor(x), x.device)


def solve(a: Operand, b: Operand) -> Array:
    """The solution of `a @ x = b`, for a vector or for each column of a matrix."""
    return _core.solve(*as_pair(a, b))


def solve_triangular(
    a: Operand, b: Operand, *, lower: bool = False, unit_diagonal: bool = False
) -> Array:
    """The solution of a system with one triangle of `a`. The rest of `a` is not read."""
    return _core.solve_triangular(*as_pair(a, b), bool(lower), bool(unit_diagonal))


def inv(a: Operand) -> Array:
    """The inverse. To apply it, `solve` is quicker and more accurate."""
    x = _matrix(a)
    return solve(x, eye(len(x), dtype=x.dtype, device=x.device))


def lstsq(a: Operand, b: Operand, rcond: float | None = None) -> Array:
    """The shortest `x` for which `a @ x` is nearest to `b`. Unlike NumPy's, it returns only that.

    Singular values up to `rcond` times the largest count as zero. By default, `rcond` is epsilon
    times the longer side of `a`.
    """
    x, y = as_pair(a, b)
    if rcond is None:
        working = x.dtype if x.dtype.kind in "fc" else np.float64
        rcond = float(np.finfo(np.result_type(working, np.float32)).eps) * max(_matrix(x).shape)
    return _core.lstsq(x, y, rcond)


def det(a: Operand) -> complex:
    """The determinant, as a Python number. That of a real matrix is a float."""
    return _core.determinant(asarray(a))[0]


def slogdet(a: Operand) -> SlogdetResult:
    """The determinant in a form that cannot overflow, as Python numbers."""
    return SlogdetResult(*_core.determinant(asarray(a))[1:])


def cholesky(a: Operand) -> Array:
    """The lower triangular `L` with `a = L @ L.conj().T`. Only the lower triangle counts."""
    return _core.cholesky(asarray(a))


def qr(a: Operand, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Orthonormal columns, and an upper triangle whose diagonal is real and not negative."""
    if mode not in ("reduced", "complete"):
        raise ValueError("the mode must be 'reduced' or 'complete'")
    q, r = _core.qr(asarray(a), mode == "complete")
    if len(r) == q.shape[1]:
        return QRResult(q, r)
    padded = zeros((q.shape[1], r.shape[1]), r.dtype, device=r.device)
    padded[: len(r)] = r
    return QRResult(q, padded)


def svd(a: Operand, full_matrices: bool = True) -> SVDResult:
    """The singular value decomposition. `full_matrices=False` gives the thin one, sooner."""
    u, values, v = _core.svd(asarray(a), True)
    if full_matrices:
        u, v = _completed(u), _completed(v)
    return SVDResult(u, values, v.conj().T if v.dtype.kind == "c" else v.T)


def svdvals(a: Operand) -> Array:
    """The singular values, in falling order."""
    return _core.svd(asarray(a), False)[1]


def eigh(a: Operand) -> EigResult:
    """The rising eigenvalues of a Hermitian matrix, and its vectors. The lower triangle counts."""
    return EigResult(*_core.eigh(asarray(a), True)[1:])


def eigvalsh(a: Operand) -> Array:
    """The eigenvalues of `eigh` alone."""
    return _core.eigh(asarray(a), False)[1]


def eig(a: Operand) -> EigResult:
    """The eigenvalues and right eigenvectors of any square matrix. Both are always complex."""
    vectors, values, _ = _core.eig(asarray(a), True)
    return EigResult(values, vectors)


def eigvals(a: Operand) -> Array:
    """The eigenvalues of `eig` alone."""
    return _core.eig(asarray(a), False)[1]


def expm(a: Operand) -> Array:
    """The matrix exponential."""
    return _core.expm(asarray(a))


def norm(
    x: Operand,
    ord: float | Literal["fro"] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Array:
    """The 1-, 2- or infinity-norm of a vector, of each row or column, or of a matrix.

    By default it is the Euclidean norm of the elements, which for a matrix is 'fro'.
    """
    a = asarray(x)
    if a.dtype.kind in "biu":
        a = a.astype(np.float64)
    of_matrix = a.ndim == 2 and axis is None
    if ord is None or ord == ("fro" if of_matrix else 2):
        return _core.euclidean_norm(a, axis, keepdims)
    if ord not in (1, 2, math.inf):
        raise ValueError(f"there is no norm of order {ord!r} here: use 1, 2 or inf")
    if not of_matrix:
        return abs(a).sum(axis, keepdims=keepdims) if ord == 1 else _largest(abs(a), axis, keepdims)
    sizes = svdvals(a) if ord == 2 else abs(a).sum(0 if ord == 1 else 1)
    return _largest(sizes[None] if keepdims else sizes, None, keepdims)


def _largest(sizes: Array, axis: int | None, keepdims: bool) -> Array:
    """The largest of no sizes is zero, which is also their sum."""
    return sizes.max(axis, keepdims=keepdims) if sizes.size else sizes.sum(axis, keepdims=keepdims)


def _matrix(a: Operand) -> Array:
    x = asarray(a)
    if x.ndim != 2:
        raise ShapeError(f"expected a matrix, but the shape is {x.shape}")
    return x


def _completed(columns: Array) -> Array:
    """A unitary matrix that starts with these orthonormal columns."""
    rows, count = columns.shape
    if rows == count:
        return columns
    whole = qr(columns, "complete").Q
    whole[:, :count] = columns
    return whole
