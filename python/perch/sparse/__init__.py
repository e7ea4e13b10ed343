"""Sparse matrices in compressed rows. `perch.sparse.linalg` has the solvers."""

from . import linalg
from ._matrix import csr_array

__all__ = ["csr_array", "linalg"]
