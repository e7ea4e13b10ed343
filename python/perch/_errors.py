"""The exceptions that the library's errors become."""

import numpy as np


class Error(RuntimeError):
    """The base of Perch's own exceptions."""


class ShapeError(Error, ValueError):
    """Shapes that disagree, or sizes that overflow."""


class NumericalError(Error, np.linalg.LinAlgError):
    """A matrix that an algorithm cannot work with, such as a singular one."""


class OutOfMemoryError(Error, MemoryError):
    """A request for more memory than a device has left."""


class DeviceError(Error):
    """A failure of the driver, or a request that the device cannot serve."""


class BuildError(Error):
    """A kernel that did not compile. The message ends with the compiler's log."""
