"""Memory that is shared with NumPy, DLPack and PyOpenCL."""

import gc
import weakref

import numpy as np
import pytest
from support import ALL_TYPES, assert_same, whole_numbers

import perch


def traffic(device):
    stats = device.stats()
    return stats.bytes_uploaded, stats.bytes_downloaded


@pytest.mark.parametrize("dtype", ALL_TYPES)
@pytest.mark.parametrize("order", "CF")
def test_a_cpu_shares_memory_both_ways(cpu, dtype, order):
    host = np.asarray(whole_numbers((4, 6), dtype), order=order)
    before = traffic(cpu)
    back = np.asarray(perch.asarray(host, device=cpu, copy=False)[1:, ::2].T, copy=False)
    assert traffic(cpu) == before
    assert back.__array_interface__ == host[1:, ::2].T.__array_interface__


@pytest.mark.parametrize("owner", ["numpy", "perch"])
def test_shared_memory_behaves_as_a_view_in_numpy(cpu, owner):
    if owner == "numpy":
        host = np.ones(40)
        x = perch.asarray(host, device=cpu, copy=False)
        result = x + x
    else:
        x = perch.ones(40, device=cpu)
        result = x + x
        host = np.asarray(x, copy=False)
    host[:] = 3
    later = x + x
    x += x
    assert (host == 6).all()
    assert_same(result, np.full(40, 2.0))
    assert_same(later, np.full(40, 6.0))


def test_other_devices_see_what_the_host_writes(cpu, two_devices):
    host = np.ones(40)
    x, y = perch.asarray(host, device=cpu, copy=False), perch.zeros(40, device=two_devices[0])
    for number in (2.0, 3.0):
        host[:] = number
        y[...] = x
        assert_same(y, host)


def test_a_recording_waits_for_shared_memory_and_keeps_it(cpu):
    host = np.ones(40)
    x = perch.asarray(host, device=cpu, copy=False)
    y = perch.ones(40, device=cpu)
    with perch.record() as step:
        y += x
    del x
    host[:] = 2
    step()
    host[:] = 9
    assert_same(y, np.full(40, 3.0))


def test_each_side_keeps_the_other_alive_for_as_long_as_it_must(cpu):
    host = np.ones(40)
    watched = weakref.ref(host)
    back = np.asarray(perch.asarray(host, device=cpu, copy=False)[1:], copy=False)
    del host
    gc.collect()
    assert back.sum() == 39
    assert watched() is not None
    del back
    assert watched() is None


def test_what_cannot_be_shared_is_refused(cpu):
    host = np.ones(9)
    unaligned = host.view(np.uint8)[1:65].view(np.float64)
    for each in (host[::2], [1.0], host.astype(">f8"), unaligned):
        with pytest.raises(ValueError, match="copy"):
            perch.asarray(each, device=cpu, copy=False)
    host.flags.writeable = False
    x = perch.asarray(host, device=cpu, copy=False)
    assert not np.asarray(x, copy=False).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        x[1:] = 0


def test_shared_memory_does_not_migrate(cpu, two_devices):
    x = perch.ones(40, device=cpu)
    host = np.asarray(x, copy=False)
    with pytest.raises(ValueError, match="cannot migrate"):
        x.migrate(two_devices[0])
    del host
    x.migrate(two_devices[0])
    assert x.device == two_devices[0]


def test_dlpack_copies_on_any_device():
    host = whole_numbers((4, 6), "float32")
    x = perch.from_dlpack(host)
    assert_same(x, host)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu", copy=True), host)


def test_dlpack_shares_on_a_cpu(cpu):
    host = whole_numbers((4, 6), "float32")
    x = perch.from_dlpack(host, device=cpu, copy=False)
    assert np.shares_memory(np.from_dlpack(x), host)
    assert not np.shares_memory(np.from_dlpack(x, copy=True), host)


def test_pyopencl_arrays_go_both_ways_without_the_host():
    cl = pytest.importorskip("pyopencl")
    cl_array = pytest.importorskip("pyopencl.array")
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    host = whole_numbers((40,))
    theirs = cl_array.to_device(queue, host)
    x = perch.from_pyopencl(theirs)
    back = perch.to_pyopencl(x, queue)
    assert traffic(x.device) == (0, 0)
    assert_same(x, host)
    np.testing.assert_array_equal(back.get(), host)
    with pytest.raises(ValueError, match="contiguous"):
        perch.from_pyopencl(theirs[::2])
    with pytest.raises(TypeError, match="CommandQueue"):
        perch.to_pyopencl(x, 12345)
