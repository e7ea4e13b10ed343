"""Views, and selection by arrays."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import assert_same, first_of

import perch

HOST = np.arange(42.0).reshape(6, 7)
index = np.s_


def runs_forwards(key):
    items = key if isinstance(key, tuple) else (key,)
    return all((item.step or 1) > 0 for item in items if isinstance(item, slice))


def keys(shape):
    return hnp.basic_indices(shape, max_dims=2, allow_newaxis=True)


@given(st.data(), st.sampled_from("CF"))
def test_slices_of_slices_are_numpys(data, order):
    host = np.asarray(HOST, order=order)
    ours = perch.asarray(host)
    for _ in range(2):
        key = data.draw(keys(host.shape).filter(runs_forwards))
        host, ours = np.asarray(host[key]), ours[key]
        assert_same(ours, host)
        host, ours = host.T, ours.T


@pytest.mark.thorough
@given(keys(HOST.shape))
def test_any_basic_index_reads_and_writes(key):
    host, ours = HOST.copy(), perch.asarray(HOST)
    assert_same(ours[key], host[key])
    ours[key] = host[key] = -host[key]
    assert_same(ours, host)


@pytest.mark.parametrize("key", first_of(1, [(index[::-1, 1:],), (index[:, ::-2],)]))
def test_a_negative_step_is_read_only_but_can_be_assigned_to(key):
    host, ours = HOST.copy(), perch.asarray(HOST)
    assert_same(ours[key], host[key])
    with pytest.raises(ValueError, match="read-only"):
        ours[key][0] = 1
    ours[key] = host[key] = np.sqrt(host[key])
    assert_same(ours, host)


def test_views_write_to_their_array():
    host, ours = HOST.copy(), perch.asarray(HOST)
    for each in (host, ours):
        each[1][2:] = -1
        each.T[3] = -2
        each.reshape(-1)[::5] = -3
    ours.diagonal(-2)[...] = -4
    host[range(2, 6), range(4)] = -4
    assert_same(ours, host)


def test_an_element_is_a_copy():
    x = perch.asarray([1.0, 2.0])
    x[0], x[1] = x[1], x[0]
    assert [float(each) for each in x] == [2, 1]


def test_the_right_side_is_read_before_the_left_is_written():
    x = perch.asarray(HOST.ravel())
    x[1:] = x[:-1]
    assert_same(x, np.append(0, HOST.ravel()[:-1]))


@given(st.integers(-8, 8))
def test_diagonals(offset):
    assert_same(perch.asarray(HOST).diagonal(offset), HOST.diagonal(offset))


@pytest.mark.parametrize("key", first_of(1, [(index[:, 1:],), (index[::2],), (index[:, 2:3],)]))
def test_reshape_counts_row_by_row(key):
    assert_same(perch.asarray(HOST)[key].reshape(3, -1), HOST[key].reshape(3, -1))


ARRAY_KEYS = [
    [4, -1, 0],
    HOST % 3 == 0,
    index[:, [5, 1]],
    index[2, np.uint8([5, 1])],
    index[[1, 3], 2],
    index[1:4, HOST[0] > 2],
    HOST[:, 0] > 10,
    HOST < 0,
    index[3, np.array([[0, 1], [-1, 2]])],
    [],
]


@pytest.mark.parametrize("key", first_of(1, [(key,) for key in ARRAY_KEYS]))
def test_an_array_in_the_index_reads_and_writes(key):
    host, ours = HOST.copy(), perch.asarray(HOST)
    assert_same(ours[key], host[key])
    ours[key] = host[key] = -host[key]
    assert_same(ours, host)


@pytest.mark.parametrize("key", first_of(1, [(key,) for key in ARRAY_KEYS[1:] + ARRAY_KEYS[:1]]))
def test_an_array_in_the_index_takes_a_number(key):
    host, ours = HOST.copy(), perch.asarray(HOST)
    ours[key] = host[key] = -1
    assert_same(ours, host)


@given(st.lists(st.integers(-8, 8), min_size=3, max_size=3))
def test_indices_out_of_range_raise_at_their_line_and_write_nothing(indices):
    assume(not all(-6 <= each < 6 for each in indices))
    ours = perch.asarray(HOST)
    with pytest.raises(IndexError, match="out of range"):
        ours[indices]
    with pytest.raises(IndexError, match="out of range"):
        ours[indices] = HOST[:3]
    assert_same(ours, HOST)


@pytest.mark.thorough
def test_functions_that_rearrange():
    ours = perch.asarray(HOST)
    assert_same(perch.flatnonzero(ours % 3), np.flatnonzero(HOST % 3))
    assert_same(perch.diag(ours[0], -2), np.diag(HOST[0], -2))
    assert_same(perch.concatenate([ours, HOST[:2]]), np.concatenate([HOST, HOST[:2]]))
    assert_same(perch.concatenate([ours, ours], -1), np.concatenate([HOST, HOST], -1))
    assert_same(perch.reshape(perch.transpose(ours), (2, 21)), HOST.T.reshape(2, 21))
