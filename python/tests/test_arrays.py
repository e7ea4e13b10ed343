"""Making arrays, and getting their elements back."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import ALL_TYPES, NUMPY_TYPES, assert_close, assert_same, first_of, whole_numbers

import perch

shapes = hnp.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=7)


@given(hnp.arrays(st.sampled_from(NUMPY_TYPES), shapes), st.sampled_from("CF"))
def test_elements_come_back_bit_for_bit(host, order):
    ours = perch.asarray(np.asarray(host, order=order))
    assert (ours.shape, ours.ndim, ours.size) == (host.shape, host.ndim, host.size)
    assert ours.dtype == host.dtype
    assert np.asarray(ours).tobytes() == host.tobytes()


@pytest.mark.parametrize("dtype", ALL_TYPES)
def test_host_arrays_may_have_gaps(dtype):
    host = whole_numbers((6, 8), dtype)[::-2, 1::3]
    assert_same(perch.asarray(host), host)


def test_host_data_may_be_lists_or_of_the_other_byte_order():
    assert_same(perch.asarray([[1, 2], [3, 4]]), [[1, 2], [3, 4]])
    assert_same(perch.asarray(np.array([1.5, 2], ">f4")), np.float32([1.5, 2]))
    assert_same(perch.asarray([1, 2], perch.bfloat16), np.array([1, 2], perch.bfloat16))


def test_asarray_copies_only_if_it_must():
    x = perch.asarray([1.0, 2.0])
    assert perch.asarray(x) is x
    assert perch.asarray(x, np.float64, device=x.device, copy=False) is x
    assert perch.array(x) is not x
    with pytest.raises(ValueError, match="copy"):
        perch.asarray(x, np.float32, copy=False)


def test_a_later_write_to_the_host_array_is_not_seen():
    host = np.ones(3)
    x = perch.asarray(host)
    host[:] = 2
    assert_same(x, np.ones(3))


@pytest.mark.parametrize("dtype", first_of(1, ["float64", *ALL_TYPES]))
def test_filled_arrays(dtype):
    assert_same(perch.zeros((3, 4), dtype), np.zeros((3, 4), dtype))
    assert_same(perch.ones(5, dtype), np.ones(5, dtype))
    assert_same(perch.full_like(perch.empty((), dtype), 3), np.full((), 3, dtype))
    assert_same(perch.eye(3, 4, 1, dtype), np.eye(3, 4, 1, dtype))


def test_a_filled_array_forgets_its_first_number():
    number, x = perch.zeros(()), perch.zeros(40)
    copied = perch.full((), number)
    number[...] = 2
    x[...] = number
    assert_same(x, np.full(40, 2.0))
    assert_same(copied, 0.0)


@pytest.mark.parametrize(
    "arguments", first_of(1, [((1.0, 3.0, 0.25),), ((5,),), ((7, -3, -2),), ((3, 1),)])
)
def test_arange(arguments):
    assert_same(perch.arange(*arguments), np.arange(*arguments))


@pytest.mark.thorough
@pytest.mark.parametrize("count", [0, 1, 7])
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace(count, endpoint):
    ours = perch.linspace(0.1, 0.9, count, endpoint=endpoint)
    assert_close(ours, np.linspace(0.1, 0.9, count, endpoint=endpoint), 2)


def test_random_numbers_depend_only_on_the_seed_and_the_index():
    numbers = np.asarray(perch.random.random(4000, seed=1))
    assert 0 <= numbers.min() <= numbers.max() < 1
    assert abs(numbers.mean() - 0.5) < 5 / np.sqrt(12 * 4000)
    assert_same(perch.random.random(3000, seed=1), numbers[:3000])
    assert not np.array_equal(perch.random.random(4000, seed=2), numbers)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
def test_normal_numbers_have_unit_variance(dtype):
    numbers = perch.random.standard_normal((100, 100), seed=3, dtype=dtype)
    assert numbers.dtype == dtype
    assert abs(np.asarray(numbers, np.float64).var() - 1) < 5 * np.sqrt(2 / 10000)


def test_one_element_converts_to_a_python_number():
    assert float(perch.asarray([[2.5]])) == 2.5
    assert int(perch.asarray(2**63, np.uint64)) == 2**63
    assert complex(perch.asarray(1 + 2j)) == 1 + 2j
    assert not perch.asarray(False)
    assert "abc"[perch.asarray(1)] == "b"
    assert f"{perch.asarray(0.5):.2f}" == "0.50"
    assert perch.asarray([1, 2]).tolist() == [1, 2]
    with pytest.raises(ValueError, match="not one number"):
        bool(perch.asarray([1, 2]))


def test_arrays_print_pickle_and_copy():
    host = np.array([1.0, 2.0])
    x = perch.asarray(host)
    assert str(x) == str(host)
    assert repr(x).startswith("perch.Array([1., 2.], dtype=float64, device=")
    copies = [pickle.loads(pickle.dumps(x)), copy.copy(x), copy.deepcopy(x)]
    x[...] = 0
    for each in copies:
        assert_same(each, host)
