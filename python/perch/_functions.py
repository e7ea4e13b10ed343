"""NumPy's functions that are composed of the operations of arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from . import _core
from ._core import Array
from ._creation import as_pair, asarray, beside, zeros
from ._errors import ShapeError
from ._typing import Operand, Shape


def sum(
    a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The sum of all elements, or along an axis. Integers are summed in 64 bits."""
    return asarray(a).sum(axis, dtype, keepdims=keepdims)


def prod(
    a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The product of all elements, or along an axis. The product of matrices is `matmul`."""
    return asarray(a).prod(axis, dtype, keepdims=keepdims)


def mean(
    a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The mean of all elements, or along an axis."""
    return asarray(a).mean(axis, dtype, keepdims=keepdims)


def var(a: Operand, axis: int | None = None, *, ddof: int = 0, keepdims: bool = False) -> Array:
    """The sum of the squared distances from the mean, over their number less `ddof`."""
    x = asarray(a)
    wide = x.astype(np.float32) if x.dtype.name in ("float16", "bfloat16") else x
    squares = abs(wide - wide.mean(axis, keepdims=True)) ** 2
    count = x.size if axis is None else x.shape[axis]
    result = squares.sum(axis, keepdims=keepdims) / (count - ddof if count > ddof else 0)
    return result if wide is x else result.astype(x.dtype)


def std(a: Operand, axis: int | None = None, *, ddof: int = 0, keepdims: bool = False) -> Array:
    """The square root of `var`."""
    return _core.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def min(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The least of all elements, or along an axis. It is NaN if any of them is."""
    return asarray(a).min(axis, keepdims=keepdims)


def max(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The greatest of all elements, or along an axis. It is NaN if any of them is."""
    return asarray(a).max(axis, keepdims=keepdims)


def argmin(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first index of the least element, counted row by row unless an axis is given."""
    return asarray(a).argmin(axis, keepdims=keepdims)


def argmax(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first index of the greatest element, counted row by row unless an axis is given."""
    return asarray(a).argmax(axis, keepdims=keepdims)


def any(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """Whether any element is nonzero, in all or along an axis."""
    return asarray(a).any(axis, keepdims=keepdims)


def all(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """Whether every element is nonzero, in all or along an axis."""
    return asarray(a).all(axis, keepdims=keepdims)


def count_nonzero(a: Operand, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """How many elements are nonzero, in all or along an axis."""
    return asarray(a, bool).sum(axis, keepdims=keepdims)


def flatnonzero(a: Operand) -> Array:
    """The indices of the nonzero elements, counted row by row. It waits for their number."""
    return _core.flatnonzero(asarray(a))


def cumsum(a: Operand, axis: int | None = None) -> Array:
    """The running sums along an axis, or else of all elements, row by row."""
    return _core.cumsum(asarray(a), axis)


def sort(a: Operand, axis: int | None = -1) -> Array:
    """A copy in ascending order, with NaN last."""
    return _core.sort(asarray(a), axis)


def argsort(a: Operand, axis: int | None = -1) -> Array:
    """The indices that sort `a`. Equal elements keep their order."""
    return _core.argsort(asarray(a), axis)


def clip(a: Operand, min: Operand | None = None, max: Operand | None = None) -> Array:
    """Each element, raised to `min` and then lowered to `max`."""
    raised = asarray(a, copy=True) if min is None else _core.maximum(a, min)
    return raised if max is None else _core.minimum(raised, max)


def dot(a: Operand, b: Operand) -> Array:
    """`a @ b`, or `a * b` if either is a scalar."""
    x, y = as_pair(a, b)
    return x @ y if x.ndim and y.ndim else x * y


def vdot(a: Operand, b: Operand) -> Array:
    """The sum of the products of all elements, with those of `a` conjugated."""
    x, y = as_pair(a, b)
    return (x.ravel().conj() if x.dtype.kind == "c" else x.ravel()) @ y.ravel()


def outer(a: Operand, b: Operand) -> Array:
    """The matrix of all products `a[i] * b[j]`."""
    x, y = as_pair(a, b)
    return x.ravel()[:, None] * y.ravel()


def trace(a: Operand, offset: int = 0) -> Array:
    """The sum of a diagonal."""
    return asarray(a).diagonal(offset).sum()


def diag(v: Operand, k: int = 0) -> Array:
    """Diagonal `k` of a matrix, as a view, or the square matrix that has a vector there."""
    x = asarray(v)
    if x.ndim != 1:
        return x.diagonal(k)
    size = len(x) + abs(k)
    result = zeros((size, size), x.dtype, device=x.device)
    result.diagonal(k)[...] = x
    return result


def transpose(a: Operand) -> Array:
    """The transpose, as a view."""
    return asarray(a).T


def reshape(a: Operand, shape: Shape) -> Array:
    """The same elements, row by row, in another shape."""
    return asarray(a).reshape(shape)


def concatenate(arrays: Sequence[Operand], axis: int = 0) -> Array:
    """The arrays one after another along an axis, on the device of the first."""
    if len(arrays) == 0:
        raise ShapeError("there must be at least one array to concatenate")
    first = asarray(arrays[0])
    parts = [first, *(beside(each, first) for each in arrays[1:])]
    axis = normalize_axis_index(axis, first.ndim)
    if len({(part.ndim, part.shape[:axis], part.shape[axis + 1 :]) for part in parts}) > 1:
        raise ShapeError(f"cannot concatenate the shapes {[part.shape for part in parts]}")

    ends = np.cumsum([part.shape[axis] for part in parts])
    shape = (*first.shape[:axis], ends[-1], *first.shape[axis + 1 :])
    result = zeros(shape, np.result_type(*(part.dtype for part in parts)), device=first.device)
    for part, end in zip(parts, ends, strict=True):
        result[(slice(None),) * axis + (slice(end - part.shape[axis], end),)] = part
    return result
