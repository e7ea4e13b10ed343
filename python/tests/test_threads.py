"""Threads, signals and the end of the process."""

import queue
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same, run_script

import perch


@pytest.fixture
def switching_only_at_releases():
    """Another thread then runs only when this one gives up the GIL."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("kind", ["statement", "download", "finish"])
def test_waits_release_the_gil(kind, switching_only_at_releases):
    x = perch.ones(1 << 20)
    call = {
        "statement": lambda: x.__setitem__(..., 1),
        "download": x.__array__,
        "finish": x.device.finish,
    }[kind]
    gate, has_run = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: has_run.append(gate.acquire()))
    other.start()
    gate.release()
    for _ in range(1_000_000):
        call()
        if has_run:
            break
    assert has_run
    other.join()


def test_threads_on_several_devices_share_a_pending_operand():
    one = perch.ones(40)
    shared = one + one

    def add_up(device):
        total = perch.zeros(40, device=device)
        for _ in range(200):
            total += shared
        return total

    with ThreadPoolExecutor(4) as pool:
        for total in pool.map(add_up, 2 * [perch.devices()[0], perch.devices()[-1]]):
            assert_same(total, np.full(40, 400.0))


def test_a_result_keeps_its_value_while_another_thread_writes_its_operand():
    results = queue.Queue(1)

    def produce():
        source = perch.zeros(40)
        for n in range(500):
            source[...] = n
            results.put(source + source)

    producer = threading.Thread(target=produce)
    producer.start()
    target, seen = perch.zeros(40), []
    for _ in range(500):
        target[...] = results.get(timeout=60)
        seen.append(np.asarray(target)[0])
    producer.join()
    assert seen == list(range(0, 1000, 2))


def test_ctrl_c_ends_a_long_solve_and_perch_goes_on():
    printed = run_script("""
        import signal, threading, time
        import scipy.sparse
        size = 50_000
        line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(size, size))
        A, b = perch.sparse.csr_array(line), perch.ones(size)

        def interrupt(start=A.device.stats().kernel_launches):
            while A.device.stats().kernel_launches < start + 200:
                time.sleep(0.01)
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            perch.sparse.linalg.cg(A, b, rtol=0)
        except KeyboardInterrupt:
            print(A.device.stats().kernel_launches < size, np.asarray(b)[0])
    """)
    assert printed == "True 1.0"


def test_daemon_threads_may_be_at_work_when_the_interpreter_ends():
    printed = run_script("""
        import threading
        started = threading.Semaphore(0)

        def work():
            x = perch.ones(40)
            while True:
                x += x
                np.asarray(x)
                started.release()

        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(100):
            started.acquire()
        print("done")
    """)
    assert printed == "done"


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
def test_a_forked_child_gets_an_error():
    printed = run_script("""
        import os
        x = perch.asarray([1.0, 2.0])
        if os.fork() == 0:
            try:
                np.asarray(x + x)
            except perch.Error as refusal:
                print("fork" in str(refusal), flush=True)
            os._exit(0)
        os.wait()
    """)
    assert printed == "True"
