"""Discrete Fourier transforms of any length, with NumPy's signs and scaling.

A length `n`, or a shape `s`, first cuts the operand or pads it with zeros.
"""

import numpy as np

from . import _core
from ._core import Array, Device
from ._creation import asarray
from ._typing import Operand

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "ifft",
    "ifft2",
    "irfft",
    "irfft2",
    "rfft",
    "rfft2",
    "rfftfreq",
]


def fft(a: Operand, n: int | None = None, axis: int = -1) -> Array:
    """The complex spectrum of a real or complex signal, along an axis."""
    return _core.fft(asarray(a), n, axis)


def ifft(a: Operand, n: int | None = None, axis: int = -1) -> Array:
    """The inverse of `fft`."""
    return _core.ifft(asarray(a), n, axis)


def rfft(a: Operand, n: int | None = None, axis: int = -1) -> Array:
    """The first `n // 2 + 1` elements of the spectrum of a real signal."""
    return _core.rfft(asarray(a), n, axis)


def irfft(a: Operand, n: int | None = None, axis: int = -1) -> Array:
    """The inverse of `rfft`, for a signal of length `n`, which by default is even."""
    return _core.irfft(asarray(a), n, axis)


def fft2(a: Operand, s: tuple[int, int] | None = None) -> Array:
    """The transform of a matrix in two dimensions."""
    rows, columns = s or (None, None)
    return fft(fft(a, columns, 1), rows, 0)


def ifft2(a: Operand, s: tuple[int, int] | None = None) -> Array:
    """The inverse of `fft2`."""
    rows, columns = s or (None, None)
    return ifft(ifft(a, rows, 0), columns, 1)


def rfft2(a: Operand, s: tuple[int, int] | None = None) -> Array:
    """The columns of `fft2` of a real matrix from which the others follow."""
    rows, columns = s or (None, None)
    return fft(rfft(a, columns, 1), rows, 0)


def irfft2(a: Operand, s: tuple[int, int] | None = None) -> Array:
    """The inverse of `rfft2`, for a matrix of shape `s`."""
    rows, columns = s or (None, None)
    return irfft(ifft(a, rows, 0), columns, 1)


def fftfreq(n: int, d: float = 1.0, *, device: Device | None = None) -> Array:
    """The frequency of each element of `fft`, for `n` samples that are `d` apart."""
    return asarray(np.fft.fftfreq(n, d), device=device)


def rfftfreq(n: int, d: float = 1.0, *, device: Device | None = None) -> Array:
    """The frequency of each element of `rfft`, for `n` samples that are `d` apart."""
    return asarray(np.fft.rfftfreq(n, d), device=device)
