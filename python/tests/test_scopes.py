"""`fuse` and `record`."""

import threading

import numpy as np
import pytest
from support import assert_same, launches

import perch

ONES = np.ones(40)


def ones(count):
    return [perch.asarray(ONES) for _ in range(count)]


def test_fuse_joins_statements_as_a_block_and_as_a_decorator():
    x, y = ones(2)

    def statements():
        x[...] = x + y
        y[...] = x + y

    def in_block():
        with perch.fuse(), perch.fuse():
            statements()

    assert [launches(each) for each in (statements, in_block, perch.fuse(statements))] == [2, 1, 1]
    assert_same(y, 21 * ONES)


def test_a_decorated_function_keeps_its_arguments_name_and_result():
    @perch.fuse
    def add(x, *, y):
        return x + y

    assert add.__name__ == "add"
    for _ in range(2):
        assert_same(add(perch.asarray(ONES), y=ONES), 2 * ONES)


def test_a_read_or_an_exception_in_fuse_runs_what_came_before():
    x, y = ones(2)
    with pytest.raises(KeyError), perch.fuse():
        x += y
        assert_same(x, 2 * ONES)
        x += y
        raise KeyError
    assert_same(x, 3 * ONES)


def test_record_runs_nothing_until_it_is_called():
    x, y = ones(2)

    @perch.record
    def step():
        x[...] = x + y

    assert_same(x, ONES)
    step()
    y[...] = 5
    step()
    assert_same(x, 7 * ONES)


def test_a_result_that_is_named_in_a_recording_is_renewed_by_each_call():
    x, y = ones(2)
    with perch.record() as step:
        total = x + y
    step()
    earlier = total + y
    x[...] = 5
    assert_same(total, 2 * ONES)
    step()
    assert_same(total, 6 * ONES)
    assert_same(earlier, 3 * ONES)


def test_a_result_from_before_a_recording_keeps_its_value():
    x, y = ones(2)
    before = x + y
    with perch.record() as step:
        x += before
    between = x + y
    step()
    step()
    assert_same(x, 5 * ONES)
    assert_same(before, 2 * ONES)
    assert_same(between, 2 * ONES)


def test_recordings_nest():
    x, y = ones(2)
    with perch.record() as outer:
        doubled = y + y
        with perch.record() as inner:
            x += doubled
        inner()
    y[...] = 2
    pending = x + y
    with perch.fuse():
        outer()
    assert_same(x, 5 * ONES)
    assert_same(pending, 3 * ONES)


def test_a_recording_that_fails_changes_nothing():
    x, y = ones(2)
    with pytest.raises(perch.Error, match="cannot record"), perch.record() as step:
        x += y
        never_made = (x + y).evaluate()
        np.asarray(x)
    assert_same(x, ONES)
    with pytest.raises(perch.Error, match="failed"):
        step()
    with pytest.raises(perch.Error):
        np.asarray(never_made)


def test_a_scope_must_end_in_its_own_thread():
    outcomes = []

    def leave(block):
        with pytest.raises(perch.Error, match="thread") as refusal:
            block.__exit__(None, None, None)
        outcomes.append(refusal)

    block = perch.fuse()
    for work in (block.__enter__, lambda: leave(block)):
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    assert len(outcomes) == 1
