"""What the tests share. Each new kernel takes a compile, so most tests keep to a few forms."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import scipy.sparse

import perch

IS_THOROUGH = bool(os.environ.get("PERCH_TEST_THOROUGH"))

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
SOLVER_TYPES = ["float64", "float32", "complex64", "complex128"]
NUMPY_TYPES = ["bool", *INTEGERS, "float16", *SOLVER_TYPES]
ALL_TYPES = [*NUMPY_TYPES, "bfloat16"]


def first_of(count, cases):
    """Parameters, of which all but the first few are thorough."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [
        pytest.param(*row, marks=[pytest.mark.thorough] if n >= count else [])
        for n, row in enumerate(rows)
    ]


def whole_numbers(shape, dtype="float64", seed=0):
    """Small enough that every sum and product of a few is exact."""
    generator = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    parts = generator.integers(0 if kind in "bu" else -4, 2 if kind == "b" else 5, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if kind == "c" else parts[0]).astype(dtype)


def normal_numbers(shape, dtype="float64", seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def poisson(side, dtype="float64"):
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line), dtype=dtype)


def assert_same(ours, expected):
    assert isinstance(ours, perch.Array)
    expected = np.asarray(expected)
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(np.asarray(ours), expected)


def assert_close(ours, expected, roundings):
    """Within so many roundings of the largest element."""
    expected = np.asarray(expected)
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    bound = roundings * float(np.finfo(expected.dtype).eps) * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(np.asarray(ours), expected, rtol=0, atol=bound)


def launches(work, device=None):
    device = device or perch.default_device()
    before = device.stats().kernel_launches
    work()
    return device.stats().kernel_launches - before


def run_script(source):
    """Runs it in a new interpreter, which must end well, and gives what it has printed."""
    command = [sys.executable, "-c", "import numpy as np, perch\n" + textwrap.dedent(source)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.strip()
