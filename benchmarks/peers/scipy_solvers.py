#!/usr/bin/env python3
"""Runs PyAMG and SciPy on what `perch-bench solve` or `modes` saved with `--save-problem`."""

import argparse
import time
from pathlib import Path

import numpy as np
import pyamg
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

MODES = 10


def multigrid(matrix: csr_array, folder: Path) -> LinearOperator:
    """PyAMG's smoothed aggregation with its defaults, and the rigid motions if there are any."""
    if (folder / "motions.mtx").exists():
        motions = scipy.io.mmread(folder / "motions.mtx")
        levels = pyamg.smoothed_aggregation_solver(matrix.tobsr((3, 3)), motions)
    else:
        symmetry = "hermitian" if is_symmetric(matrix) else "nonsymmetric"
        levels = pyamg.smoothed_aggregation_solver(matrix, symmetry=symmetry)
    return levels.aspreconditioner()


def is_symmetric(matrix: csr_array) -> bool:
    return bool(abs(matrix - matrix.T).max() <= 1e-12 * abs(matrix).max())


def count_iterations(matrix: csr_array, folder: Path) -> None:
    steps: list[None] = []
    method = scipy.sparse.linalg.cg if is_symmetric(matrix) else scipy.sparse.linalg.bicgstab
    b = np.ones(matrix.shape[0])
    cycle = multigrid(matrix, folder)
    x, _ = method(matrix, b, rtol=1e-8, M=cycle, callback=lambda _: steps.append(None))
    residual = np.linalg.norm(b - matrix @ x) / np.linalg.norm(b)
    print(f"PyAMG with {method.__name__}: {len(steps)} iterations, residual {residual:.1e}")


def time_modes(stiffness: csr_array, mass: csr_array, folder: Path, method: str) -> None:
    start = time.perf_counter()
    if method == "eigsh":
        values, _ = scipy.sparse.linalg.eigsh(stiffness, MODES, mass, sigma=0, tol=1e-8)
    else:
        guess = np.random.default_rng(1).standard_normal((stiffness.shape[0], MODES))
        cycle = multigrid(stiffness, folder)
        # Its tolerance is absolute, and the cube's tenth eigenvalue is about 13 over its area.
        tolerance = 1e-8 * 13 / (stiffness.shape[0] / 3) ** (2 / 3)
        values, _ = scipy.sparse.linalg.lobpcg(
            stiffness, guess, mass, cycle, tol=tolerance, maxiter=1000, largest=False
        )
    seconds = time.perf_counter() - start
    print(f"{method}: {seconds:.2f} s, eigenvalues from {min(values):.9e} to {max(values):.9e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["lobpcg", "eigsh"], help="one method for the modes")
    chosen = parser.parse_args()
    matrix = csr_array(scipy.io.mmread(chosen.folder / "matrix.mtx"))
    if not (chosen.folder / "mass.mtx").exists():
        count_iterations(matrix, chosen.folder)
        return
    mass = csr_array(scipy.io.mmread(chosen.folder / "mass.mtx"))
    for method in [chosen.only] if chosen.only else ["lobpcg", "eigsh"]:
        time_modes(matrix, mass, chosen.folder, method)


if __name__ == "__main__":
    main()
