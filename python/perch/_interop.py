"""Arrays to and from libraries other than NumPy."""

from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from . import _core
from ._core import Array, Device
from ._creation import asarray

if TYPE_CHECKING:
    import pyopencl
    import pyopencl.array


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...  # noqa: ANN401


def from_dlpack(
    x: SupportsDLPack, /, *, device: Device | None = None, copy: bool | None = None
) -> Array:
    """An array with the elements of another library's, such as a tensor of PyTorch.

    They pass through the host. With `copy=False` the two share their memory, as in `asarray`.
    """
    host = x if isinstance(x, Array) else np.from_dlpack(x, device="cpu", copy=copy and None)
    return asarray(host, device=device, copy=copy)


def from_pyopencl(x: "pyopencl.array.Array") -> Array:
    """A copy of a contiguous array of PyOpenCL's, which does not pass through the host.

    It is on a device that runs its statements on the queue of `x`.
    """
    device = _core.adopt_queue(x.queue)
    if x.size == 0:
        return asarray(np.empty(x.shape, x.dtype), device=device)
    if not x.flags.forc or x.offset != 0:
        raise ValueError("the array must be contiguous, and start at the start of its buffer")
    x.finish()
    return _core.copy_from_buffer(x.base_data, device, x.shape, x.dtype, not x.flags.c_contiguous)


def to_pyopencl(x: Array, queue: "pyopencl.CommandQueue") -> "pyopencl.array.Array":
    """A copy of `x` as an array of PyOpenCL's, on an in-order queue."""
    import pyopencl.array

    device = _core.adopt_queue(queue)
    result = pyopencl.array.Array(queue, x.shape, x.dtype)
    if x.size != 0:
        _core.copy_to_buffer(x, result.base_data, device)
    return result
