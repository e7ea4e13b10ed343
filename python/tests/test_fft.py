"""`perch.fft`, against NumPy."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_close, assert_same, first_of, normal_numbers

import perch

ROUNDINGS = 30


@pytest.mark.parametrize(
    ("name", "length", "axis", "dtype"),
    first_of(
        2,
        [
            ("fft", None, -1, "complex64"),
            ("irfft", 10, 0, "complex128"),
            *itertools.product(["fft", "ifft", "rfft", "irfft"], [None, 9], [0], ["float32"]),
            ("rfft", 4, 1, "int32"),
        ],
    ),
)
def test_transforms_along_an_axis(name, length, axis, dtype):
    a = (4 * normal_numbers((6, 8), "complex128" if "complex" in dtype else float)).astype(dtype)
    expected = getattr(np.fft, name)(a, length, axis)
    assert_close(getattr(perch.fft, name)(a, length, axis), expected, ROUNDINGS)


@pytest.mark.thorough
@settings(max_examples=8)
@given(st.integers(1, 200))
def test_vectors_of_any_length(size):
    a = normal_numbers((size,), "complex128")
    assert_close(perch.fft.fft(a), np.fft.fft(a), ROUNDINGS)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["fft2", "ifft2", "rfft2", "irfft2"])
@pytest.mark.parametrize("shape", [None, (4, 9)])
def test_transforms_in_two_dimensions(name, shape):
    a = normal_numbers((6, 8))
    assert_close(getattr(perch.fft, name)(a, shape), getattr(np.fft, name)(a, shape), ROUNDINGS)


def test_frequencies():
    assert_same(perch.fft.fftfreq(5, 0.5), np.fft.fftfreq(5, 0.5))
    assert_same(perch.fft.rfftfreq(6), np.fft.rfftfreq(6))
