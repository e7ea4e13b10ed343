"""An assignment runs on the device of its left side."""

import numpy as np
from support import assert_same, launches, whole_numbers

import perch


def test_devices_are_values():
    assert perch.default_device() in perch.devices()
    assert len(set(perch.devices() + perch.devices())) == len(perch.devices())
    assert perch.devices()[0].name in repr(perch.devices()[0])
    assert perch.devices()[0] != "gpu"


def test_an_assignment_runs_on_its_left_side(two_devices):
    here, there = two_devices
    host = whole_numbers((20, 20))
    A = perch.asarray(host, device=here)
    B, C = perch.asarray(host, device=there), perch.asarray(host, device=there)
    before = here.stats().migrations

    def assign():
        A[...] = B @ C

    assert launches(assign, there) == 0
    assert here.stats().migrations - before == 2
    assert (A.device, B.device) == (here, there)
    assert B.resident_on(here)
    assert_same(A, host @ host)


def test_a_new_result_is_on_the_device_of_its_leftmost_array(two_devices):
    here, there = two_devices
    x, y = perch.asarray([1.0, 2], device=here), perch.asarray([3.0, 4], device=there)
    factor = perch.asarray(2.0, device=here)
    assert [(x + y).device, (y + x).device, (factor * y).device] == [here, there, there]
    assert (np.ones(2) + y).device == there
    assert launches((y + x).evaluate, here) == 0


def test_migrate_moves_the_owner_and_views_follow(two_devices):
    here, there = two_devices
    x = perch.asarray([1.0, 2, 3], device=here)
    view = x[1:]
    x.migrate(there)
    assert view.device == there
    assert_same(view, [2.0, 3])


def test_to_device_copies_and_prefetch_replicates(two_devices):
    here, there = two_devices
    x = perch.asarray([1.0, 2, 3], device=here)
    assert not x.resident_on(there)
    arrival = x.prefetch(there)
    arrival.wait()
    assert arrival.ready()
    assert x.resident_on(there)
    moved = x.to_device(there)
    x[...] = 0
    assert (x.device, moved.device) == (here, there)
    assert_same(moved, [1.0, 2, 3])
