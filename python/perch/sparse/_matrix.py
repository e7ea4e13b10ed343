"""The sparse matrix: a pattern that never changes, and an ordinary array of entries."""

from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from .. import _core
from .._core import Array, Device
from .._creation import asarray, beside
from .._errors import ShapeError
from .._typing import Operand

SOLVER_DTYPES = ("float32", "float64", "complex64", "complex128")


def solver_dtype(*dtypes: DTypeLike) -> np.dtype[Any]:
    """The narrowest of the four dtypes that solvers take, for operands of these."""
    given = (np.dtype(each) for each in dtypes)
    return np.result_type(np.float32, *(float if each.kind in "biu" else each for each in given))


class csr_array:
    """A sparse matrix on a device, of float32, float64, complex64 or complex128."""

    # NumPy's arrays then leave their operators to this class.
    __array_ufunc__ = None

    _pattern: _core.Pattern
    _data: Array

    def __init__(
        self,
        source: object,
        shape: tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: Device | None = None,
        copy: bool | None = None,
    ) -> None:
        """Takes another `csr_array`, or whatever `scipy.sparse.csr_array` takes.

        Entries at one place are summed. With `copy=False`, on a CPU device, `data` shares the
        memory of a SciPy matrix in canonical CSR form. The indices are checked, and always copied.
        """
        if dtype is not None and np.dtype(dtype).name not in SOLVER_DTYPES:
            raise TypeError(f"a sparse matrix has one of the dtypes {', '.join(SOLVER_DTYPES)}")
        if isinstance(source, csr_array):
            if shape not in (None, source.shape):
                raise ShapeError(f"cannot give a matrix of shape {source.shape} the shape {shape}")
            self._data = asarray(source._data, dtype, device=device, copy=copy is not False)
            is_there = self.device == source.device
            self._pattern = source._pattern if is_there else source._pattern.copy_to(self.device)
            return

        if isinstance(source, Array):
            device = device or source.device
            source = np.asarray(source)
        if copy is False and getattr(source, "format", None) != "csr":
            raise ValueError("a copy cannot be avoided, unless the matrix is SciPy's, in CSR form")
        host = scipy.sparse.csr_array(source, shape=shape)
        if host.ndim != 2:
            raise ShapeError(f"expected a matrix, but the shape is {host.shape}")
        device = device or _core.default_device()
        while (pattern := _upload_pattern(host, device)) is None:
            if copy is False:
                raise ValueError("a copy cannot be avoided: call sum_duplicates first")
            host = host.copy()
            host.sum_duplicates()
        self._pattern = pattern
        wanted = solver_dtype(host.dtype) if dtype is None else dtype
        self._data = asarray(host.data, wanted, device=device, copy=copy)

    @classmethod
    def _from_parts(cls, pattern: _core.Pattern, data: Array) -> Self:
        made = cls.__new__(cls)
        made._pattern, made._data = pattern, data
        return made

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._pattern.shape

    @property
    def ndim(self) -> int:
        """Always 2."""
        return 2

    @property
    def nnz(self) -> int:
        """The number of stored entries, zero or not."""
        return self._data.size

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the entries."""
        return self._data.dtype

    @property
    def device(self) -> Device:
        """The device that owns it."""
        return self._data.device

    @property
    def data(self) -> Array:
        """The entries, row by row. Writing to them changes the matrix."""
        return self._data

    @data.setter
    def data(self, entries: Operand) -> None:
        self._data[...] = entries

    @property
    def T(self) -> Self:
        """The transpose, as a new matrix."""
        return self._from_parts(*_core.sparse_transpose(self._pattern, self._data))

    def conj(self) -> Self:
        """The matrix of the conjugate entries."""
        return self._from_parts(self._pattern, self._data.conj())

    def diagonal(self) -> Array:
        """A copy of the main diagonal."""
        return _core.sparse_diagonal(self._pattern, self._data)

    def toarray(self) -> Array:
        """The dense matrix, on the same device."""
        return _core.sparse_to_dense(self._pattern, self._data)

    def to_scipy(self, *, copy: bool = True) -> "scipy.sparse.csr_array[Any]":
        """The same matrix as SciPy's. With `copy=False`, on a CPU device, the two share `data`."""
        index_type = np.int32 if max(*self.shape, self.nnz) < 2**31 else np.int64
        indices = np.asarray(self._pattern.indices, index_type)
        starts = np.asarray(self._pattern.indptr, index_type)
        entries = np.asarray(self._data, copy=copy)
        return scipy.sparse.csr_array((entries, indices, starts), shape=self.shape)

    def __repr__(self) -> str:
        return (
            f"<perch.sparse.csr_array of shape {self.shape} with {self.nnz} entries"
            f" of {self.dtype} on {self.device.name}>"
        )

    def __matmul__(self, other: "csr_array | Operand") -> Any:  # noqa: ANN401
        if isinstance(other, csr_array):
            parts = _core.sparse_product(self._pattern, self._data, other._pattern, other._data)
            return self._from_parts(*parts)
        return _core.sparse_times_dense(self._pattern, self._data, beside(other, self._data))

    def __rmatmul__(self, other: Operand) -> Array:
        x = beside(other, self._data)
        turned: Array = self.T @ x.T
        return turned.T

    def __add__(self, other: "csr_array") -> Self:
        if not isinstance(other, csr_array):
            return NotImplemented
        parts = _core.sparse_add(self._pattern, self._data, other._pattern, other._data)
        return self._from_parts(*parts)

    def __sub__(self, other: "csr_array") -> Self:
        return self + -other if isinstance(other, csr_array) else NotImplemented

    def __neg__(self) -> Self:
        return self._from_parts(self._pattern, -self._data)

    def __mul__(self, factor: complex | Array) -> Self:
        return self._from_parts(self._pattern, self._data * _scalar(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: complex | Array) -> Self:
        return self._from_parts(self._pattern, self._data / _scalar(divisor))


def _upload_pattern(host: "scipy.sparse.csr_array[Any]", device: Device) -> _core.Pattern | None:
    """None unless the columns of each row ascend."""
    starts, columns = (np.ascontiguousarray(part, np.int64) for part in (host.indptr, host.indices))
    return _core.upload_pattern(host.shape[0], host.shape[1], starts, columns, device)


def _scalar(number: complex | Array) -> complex | Array:
    if np.ndim(number) != 0:
        raise TypeError("a sparse matrix is scaled only by a scalar: use @ for products")
    return number
