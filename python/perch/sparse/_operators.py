"""What the solvers take for a matrix, and Perch's matrices as SciPy's operators."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

from .. import _core
from .._core import Array, Device
from .._creation import asarray
from .._typing import Operand
from ._matrix import csr_array, solver_dtype
from ._preconditioners import Preconditioner

Product: TypeAlias = Callable[[Array], Operand]
Operator: TypeAlias = "Array | csr_array | LinearOperator[Any] | Product"


def as_operator(A: object, device: Device | None) -> Operator:
    """A matrix of the host's goes to `device`. Other operators stay as they are."""
    if isinstance(A, Array | csr_array) or callable(A):
        return A
    if scipy.sparse.issparse(A):
        return csr_array(A, device=device)
    return asarray(np.asarray(A), device=device)


def as_product(A: Operator) -> Product:
    """The function that multiplies a vector by `A`."""
    if isinstance(A, LinearOperator):
        return lambda x: A.matvec(np.asarray(x))
    if isinstance(A, Array | csr_array):
        return A.__matmul__
    return A


def for_engine(A: Operator) -> Array | tuple[_core.Pattern, Array] | Product:
    """The form in which the extension takes an operator."""
    if isinstance(A, csr_array):
        return A._pattern, A.data
    return A if isinstance(A, Array) else as_product(A)


def adjoint_of(A: Operator) -> Operator:
    """The conjugate transpose."""
    if isinstance(A, Array | csr_array):
        return A.conj().T if A.dtype.kind == "c" else A.T
    if isinstance(A, LinearOperator):
        return A.H
    raise TypeError("a function has no adjoint: give a matrix or a LinearOperator")


def aslinearoperator(A: Array | csr_array | Preconditioner) -> "LinearOperator[Any]":
    """`A` as an operator for SciPy's solvers. Each product goes to its device and back."""

    def product(matrix: Array | csr_array | Preconditioner, x: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(matrix @ x.reshape(-1))

    def adjoint_product(x: NDArray[Any]) -> NDArray[Any]:
        if isinstance(A, Preconditioner):
            raise NotImplementedError("a preconditioner has no adjoint")
        return product(A.T, x.conj()).conj()

    return LinearOperator(
        A.shape,
        matvec=lambda x: product(A, x),
        rmatvec=adjoint_product,
        dtype=solver_dtype(A.dtype),
    )
