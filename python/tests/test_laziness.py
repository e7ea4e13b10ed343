"""A result has its value as of the line that made it, and chains still fuse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_close, assert_same, first_of, launches, whole_numbers

import perch


def arrays(count, shape=(40,)):
    hosts = [whole_numbers(shape, seed=seed) for seed in range(count)]
    return hosts, [perch.asarray(host) for host in hosts]


def test_a_chain_is_one_kernel_and_takes_no_memory():
    (a, b, c, d, _), (pa, pb, pc, pd, y) = arrays(5)
    before = y.device.stats().bytes_in_use
    chain = 2 * pa + pb * pc - perch.exp(pd)
    assert y.device.stats().bytes_in_use == before
    assert launches(lambda: y.__setitem__(..., chain)) == 1
    assert_close(y, 2 * a + b * c - np.exp(d), 4)


def test_a_chain_that_reads_its_left_side_is_one_kernel():
    (a, b), (x, y) = arrays(2)

    def update():
        y[...] = x + y

    assert launches(update) == 1
    assert_same(y, a + b)


@pytest.mark.parametrize("write", ["whole", "view", "in place", "itself"])
def test_a_later_write_to_an_operand_changes_nothing(write):
    (a, b), (x, y) = arrays(2)
    result = x + y
    if write == "whole":
        x[...] = 9
    elif write == "view":
        x.reshape(4, 10).T[3] = 9
    elif write == "in place":
        x += y
    else:
        x[...] = result
        x[...] = 9
    assert_same(result, a + b)


def test_a_write_to_a_result_changes_nothing_made_from_it():
    (a, b), (x, y) = arrays(2)
    first = x + y
    second = first + y
    first[...] = 9
    assert_same(second, a + b + b)
    assert_same(x, a)


def test_a_right_side_that_is_held_only_once_keeps_its_value():
    (a, b), (x, y) = arrays(2)
    arguments = (..., x + y)
    y.__setitem__(*arguments)
    y[...] = 9
    assert_same(arguments[1], a + b)


def test_a_write_elsewhere_in_the_array_leaves_a_result_pending():
    _, (x,) = arrays(1)
    result = x[:20] + x[:20]
    assert launches(lambda: x.__setitem__(slice(20, None), 9)) == 1
    assert launches(result.evaluate) == 1


def test_a_named_product_is_computed_once():
    (a, b), (x, y) = arrays(2, (20, 20))
    product = x @ y
    first, second = product + x, product + y
    first.evaluate()
    assert launches(second.evaluate) == 1
    assert launches(product.evaluate) == 0
    assert_same(second, a @ b + b)


def test_a_long_loop_piles_up_neither_nodes_nor_memory():
    device = perch.default_device()
    total = perch.zeros(40)
    before = device.stats().bytes_in_use
    each = perch.ones(40)
    size = device.stats().bytes_in_use - before
    for _ in range(24 * 40):
        each = perch.ones(40)
        total = total + each
        assert device.stats().bytes_in_use - before <= 26 * size
    assert_same(total, np.full(40, 24.0 * 40))


def test_squaring_again_and_again_does_not_grow_exponentially():
    x = perch.ones(40)
    for _ in range(200):
        x = x * x
    assert_same(x, np.ones(40))


slots = st.integers(0, 3)
steps = st.tuples(st.sampled_from(["bind", "alias", "copy", "write", "add", "view"]), *[slots] * 3)


@pytest.mark.parametrize("depth", first_of(1, [1, 3]))
@given(st.lists(steps, max_size=30))
def test_any_program_gives_what_it_gives_in_numpy(depth, program):
    """Chains are kept shallow, since each new form of chain takes a compile."""
    hosts, ours = arrays(4)
    for n, (step, i, j, k) in enumerate(program):
        if n % depth == 0 and step in ("bind", "write", "add", "copy"):
            ours[j].evaluate()
            ours[k].evaluate()
        for x in (hosts, ours):
            if step == "bind":
                x[i] = x[j] + x[k]
            elif step == "alias":
                x[i] = x[j]
            elif step == "copy":
                x[i] = x[j].copy()
            elif step == "write":
                x[i][...] = x[j] + x[k]
            elif step == "add":
                x[i] += x[j]
            else:
                x[i] = x[j][:]
    for host, each in zip(hosts, ours, strict=True):
        assert_same(each, host)
