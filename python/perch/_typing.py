"""The names that annotations share."""

from collections.abc import Sequence
from typing import SupportsIndex, TypeAlias

from numpy.typing import ArrayLike

from ._core import Array

Operand: TypeAlias = Array | ArrayLike
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
