"""The special methods of `Array` that work on a copy on the host. The extension calls them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Array
from ._creation import asarray

DLPACK_HOST = (1, 0)
DLPACK_OPENCL = (4, 0)


def represent(x: Array) -> str:
    prefix = "perch.Array("
    elements = np.array2string(np.asarray(x), separator=", ", prefix=prefix)
    return f"{prefix}{elements}, dtype={x.dtype}, device={x.device.name!r})"


def as_text(x: Array) -> str:
    return str(np.asarray(x))


def formatted(x: Array, specification: str) -> str:
    return format(x.item() if x.ndim == 0 and specification else np.asarray(x), specification)


def pickled(x: Array) -> tuple[Callable[..., Array], tuple[NDArray[np.generic]]]:
    return asarray, (np.asarray(x),)


def dlpack_device(x: Array) -> tuple[int, int]:
    return DLPACK_HOST if _core.shares_host_memory(x.device) else DLPACK_OPENCL


def to_dlpack(
    x: Array,
    *,
    stream: None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    if (dl_device or dlpack_device(x)) != DLPACK_HOST:
        raise BufferError("Perch exports only to the host: ask for the device 'cpu'")
    can_share = dlpack_device(x) == DLPACK_HOST
    if copy is False and not can_share:
        raise BufferError(f"a copy cannot be avoided, since {x.device.name} is not a CPU")
    host = np.asarray(x, copy=copy or not can_share)
    return host.__dlpack__(stream=stream, max_version=max_version)
