"""Preconditioners. Each is built from a copy of the entries, on the device of its matrix."""

import operator
from typing import Any

import numpy as np

from .. import _core
from .._core import Array, Device
from .._creation import asarray
from .._typing import Operand
from ._matrix import csr_array


class Preconditioner:
    """An approximate inverse of a matrix, for the argument `M` of a solver. It never changes."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    device: Device

    def __init__(self, steps: _core.PreconditionerSteps, matrix: csr_array) -> None:
        self._steps = steps
        self.shape, self.dtype, self.device = matrix.shape, matrix.dtype, matrix.device

    def __matmul__(self, x: Operand) -> Array:
        """The approximate solution for a vector, in the dtype of the matrix."""
        return self._steps.apply(x if isinstance(x, Array) else asarray(x, device=self.device))


def _as_csr(A: object) -> csr_array:
    return A if isinstance(A, csr_array) else csr_array(A)


def jacobi(A: object) -> Preconditioner:
    """Divides by the diagonal."""
    a = _as_csr(A)
    return Preconditioner(_core.jacobi(a._pattern, a.data), a)


def ichol0(A: object) -> Preconditioner:
    """Incomplete Cholesky factors with the pattern of the lower triangle, for `cg`."""
    a = _as_csr(A)
    return Preconditioner(_core.ichol0(a._pattern, a.data), a)


def ilu0(A: object) -> Preconditioner:
    """Incomplete LU factors with the pattern of the matrix."""
    a = _as_csr(A)
    return Preconditioner(_core.ilu0(a._pattern, a.data), a)


def ilut(A: object, *, entries_per_row: int = 20, drop_tol: float = 1e-4) -> Preconditioner:
    """Incomplete LU factors that keep the largest entries of each row.

    Those below `drop_tol` times the norm of their row are dropped.
    """
    if operator.index(entries_per_row) < 0 or not drop_tol >= 0:
        raise ValueError("entries_per_row and drop_tol cannot be negative")
    a = _as_csr(A)
    kept = min(entries_per_row, a.shape[1])
    return Preconditioner(_core.ilut(a._pattern, a.data, kept, drop_tol), a)


def amg(A: object, *, block_size: int = 1) -> Preconditioner:
    """A cycle of algebraic multigrid, for matrices such as those of elliptic equations.

    `block_size` is the number of unknowns of each node, which are neighbouring rows.
    """
    if operator.index(block_size) < 1:
        raise ValueError("block_size must be at least 1")
    a = _as_csr(A)
    return Preconditioner(_core.amg(a._pattern, a.data, block_size), a)
