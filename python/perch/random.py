"""Random numbers that are made on the device. Each depends only on the seed and its index."""

import operator

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._core import Array, Device
from ._typing import Shape

__all__ = ["random", "standard_normal"]


def _checked(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError("the seed must be from 0 to 2**64 - 1")
    return seed


def random(
    shape: Shape, *, seed: int, dtype: DTypeLike = np.float64, device: Device | None = None
) -> Array:
    """Uniform numbers from 0 up to but not including 1. They are the same on every device."""
    return _core.random(False, shape, _checked(seed), dtype, device)


def standard_normal(
    shape: Shape, *, seed: int, dtype: DTypeLike = np.float64, device: Device | None = None
) -> Array:
    """Normal numbers of mean 0 and variance 1. Devices agree on them to within rounding."""
    return _core.random(True, shape, _checked(seed), dtype, device)
