"""Functions that make arrays."""

import math
import operator

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._core import Array, Device
from ._typing import Operand, Shape


def asarray(
    a: Operand,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
) -> Array:
    """`a` as an array on `device`, which by default is that of `a` or else the default device.

    One of Perch's arrays is returned as it is, if it fits and `copy` is not true. Host data is
    copied, unless `copy` is false. Then the result shares the memory of a contiguous NumPy array,
    which needs a CPU device.
    """
    if not isinstance(a, Array):
        if copy is False:
            return _core.borrow(np.asarray(a, dtype, copy=False), device)
        return _core.upload(np.asarray(a, dtype), device)

    converted = a if dtype is None or np.dtype(dtype) == a.dtype else a.astype(dtype)
    placed = converted if device is None else converted.to_device(device)
    if copy is False and placed is not a:
        raise ValueError("a copy cannot be avoided, since the dtype or the device differs")
    return a.copy() if copy and placed is a else placed


def array(a: Operand, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """A new array with the elements of `a`."""
    return asarray(a, dtype, device=device, copy=True)


def beside(a: Operand, other: Array) -> Array:
    """`a` itself if it is an array, and else a copy on the device of `other`."""
    return a if isinstance(a, Array) else asarray(a, device=other.device)


def as_pair(a: Operand, b: Operand) -> tuple[Array, Array]:
    """Two operands as arrays. Host data goes to the device of the other."""
    first = beside(a, b) if isinstance(b, Array) else asarray(a)
    return first, beside(b, first)


def full(
    shape: Shape,
    fill_value: Operand,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """An array whose every element is `fill_value`."""
    if dtype is None:
        dtype = (fill_value if isinstance(fill_value, Array) else np.asarray(fill_value)).dtype
    return _core.full(shape, fill_value, dtype, device)


def zeros(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of zeros, by default of float64."""
    return _core.full(shape, 0, np.dtype(dtype), device)


def ones(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of ones, by default of float64."""
    return _core.full(shape, 1, np.dtype(dtype), device)


def empty(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array that is meant to be overwritten. Its elements are unspecified."""
    return zeros(shape, dtype, device=device)


def full_like(
    a: Array, fill_value: Operand, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """As `full`, with the shape of `a`, and by default its dtype and device."""
    return full(a.shape, fill_value, a.dtype if dtype is None else dtype, device=device or a.device)


def zeros_like(a: Array, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """As `zeros`, with the shape of `a`, and by default its dtype and device."""
    return full_like(a, 0, dtype, device=device)


def ones_like(a: Array, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """As `ones`, with the shape of `a`, and by default its dtype and device."""
    return full_like(a, 1, dtype, device=device)


def empty_like(a: Array, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """As `empty`, with the shape of `a`, and by default its dtype and device."""
    return zeros_like(a, dtype, device=device)


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """The numbers from `start` up to but not including `stop`, or from 0 up to `start`."""
    if stop is None:
        start, stop = 0, start
    size = max(0, math.ceil((stop - start) / step))
    counted = _core.count_to(size, device).astype(np.result_type(start, stop, step, np.int64))
    return asarray(start + step * counted, dtype).evaluate()


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    *,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`."""
    counted = _core.count_to(num, device)
    steps = max(1, num - 1 if endpoint else num)
    spaced = start + (stop - start) / steps * counted
    return asarray(_core.where(counted == steps, stop, spaced), dtype).evaluate()


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """A matrix of `N` rows and `M` columns, with ones on diagonal `k` and zeros elsewhere."""
    result = zeros((N, N if M is None else M), dtype, device=device)
    result.diagonal(operator.index(k))[...] = 1
    return result
