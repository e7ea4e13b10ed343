"""Times the Python package beside PyTorch and CuPy, where those are installed and have a GPU.

The product, CG and the transform have the shapes of these commands, for comparison with C++:

    perch-bench gemm --type float -n 8192
    perch-bench solve --size 200 --preconditioner none
    perch-bench fft --size 1024
"""

import argparse
import importlib
import importlib.util
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

import perch

Job = Callable[[], object]


@dataclass
class Runner:
    name: str
    job: Job
    finish: Job

    def seconds(self, repeats: int) -> float:
        job = self.job
        start = time.perf_counter()
        for _ in range(repeats):
            job()
        self.finish()
        return (time.perf_counter() - start) / repeats


def peer(name: str) -> ModuleType | None:
    module = importlib.import_module(name) if importlib.util.find_spec(name) else None
    if module is None or not module.cuda.is_available():
        print(f"{name} is skipped: it is not installed, or has no GPU.")
        return None
    return module


def require_close(found: object, expected: NDArray[np.generic], tolerance: float) -> None:
    error = np.linalg.norm(np.asarray(found) - expected) / np.linalg.norm(expected)
    if not error <= tolerance:
        raise SystemExit(f"Perch's result is wrong: its relative error is {error:g}")


class Benchmark:
    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.device = perch.default_device()
        self.torch, self.cupy = peer("torch"), peer("cupy")

    def ours(self, job: Job, name: str = "Perch") -> Runner:
        return Runner(name, job, self.device.finish)

    def race(self, title: str, runners: list[Runner], work: float = 0, unit: str = "") -> None:
        """Prints the medians of samples of about 100 ms, which the runners take in turn."""
        repeats = []
        for runner in runners:
            for _ in range(3):
                runner.seconds(1)
            repeats.append(math.ceil(0.1 / runner.seconds(math.ceil(0.01 / runner.seconds(1)))))
        samples = [
            [runner.seconds(count) for runner, count in zip(runners, repeats, strict=True)]
            for _ in range(self.rounds)
        ]
        medians = [statistics.median(column) for column in zip(*samples, strict=True)]
        print(title)
        for runner, seconds in zip(runners, medians, strict=True):
            rate = f"{work / seconds:12.1f} {unit}" if work else ""
            ratio = seconds / medians[0]
            print(f"  {runner.name:8} {1e6 * seconds:12.2f} us {ratio:6.2f} x Perch's time{rate}")

    def small_operations(self, size: int = 1024) -> None:
        a, b, y = (perch.ones(size, np.float32) for _ in range(3))

        def assign() -> None:
            y[...] = a + b

        def add_in_place() -> None:
            nonlocal y
            y += a

        races = {
            "a new result, a + b": [self.ours(lambda: (a + b).evaluate())],
            "y[...] = a + b": [self.ours(assign)],
            "y += a": [self.ours(add_in_place)],
        }
        if torch := self.torch:
            u, v, w = (torch.ones(size, device="cuda") for _ in range(3))
            jobs: list[Job] = [lambda: u + v, lambda: torch.add(u, v, out=w), lambda: w.add_(u)]
            for runners, job in zip(races.values(), jobs, strict=True):
                runners.append(Runner("PyTorch", job, torch.cuda.synchronize))
        for title, runners in races.items():
            self.race(f"{title}, {size} floats", runners)
        assign()
        add_in_place()
        require_close(y, np.full(size, 3), 0)

    def product(self, size: int) -> None:
        A, B, C = (
            perch.random.standard_normal((size, size), seed=n, dtype=np.float32) for n in range(3)
        )

        def multiply() -> None:
            C[...] = A @ B

        runners = [self.ours(multiply)]
        if torch := self.torch:
            U, V, W = (torch.randn(size, size, device="cuda") for _ in range(3))
            runners.append(Runner("PyTorch", lambda: torch.mm(U, V, out=W), torch.cuda.synchronize))
        self.race(f"float product, {size}^3", runners, 2e-9 * size**3, "GFLOP/s")
        require_close(C[-1], np.asarray(A[-1], float) @ np.asarray(B), 1e-5)

    def conjugate_gradients(self, side: int) -> None:
        line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(side, side))
        host = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")
        host.eliminate_zeros()
        A, b = perch.sparse.csr_array(host), perch.ones(side**3)

        def solve() -> perch.sparse.linalg.Solution:
            return perch.sparse.linalg.cg(A, b, rtol=1e-8, maxiter=5000)

        x, info = solve()
        require_close(host @ np.asarray(x), np.ones(side**3), 1e-8)
        title = f"CG on Poisson {side}^3 to 1e-8, {info.iterations} iterations"
        self.race(title, [self.ours(solve)])

    def transform(self, mib: int, length: int = 1024) -> None:
        shape = ((mib << 20) // 8 // length, length)
        re, im = (perch.random.random(shape, seed=n, dtype=np.float32) for n in range(2))
        x = (re + 1j * im).evaluate()
        y = perch.empty_like(x)

        def transform_rows() -> None:
            y[...] = perch.fft.fft(x)

        runners = [self.ours(transform_rows)]
        if torch := self.torch:
            u = torch.randn(shape, dtype=torch.complex64, device="cuda")
            runners.append(Runner("PyTorch", lambda: torch.fft.fft(u), torch.cuda.synchronize))
        self.race(f"float FFT of rows of {length}, {mib} MiB", runners, 16e-9 * x.size, "GB/s")
        require_close(y[-1], np.fft.fft(np.asarray(x[-1], complex)), 1e-6)

    def fused_statement(self, mib: int) -> None:
        size = (mib << 20) // 4
        a, b, c, d, y = (perch.random.random(size, seed=n, dtype=np.float32) for n in range(5))

        def statement() -> None:
            y[...] = 2 * a + b * c - perch.exp(d)

        runners = [self.ours(statement)]
        if cupy := self.cupy:
            p, q, r, s, t = (cupy.asarray(np.asarray(each)) for each in (a, b, c, d, y))

            def in_cupy() -> None:
                t[...] = 2 * p + q * r - cupy.exp(s)

            runners.append(Runner("CuPy", in_cupy, cupy.cuda.runtime.deviceSynchronize))
        title = f"y[...] = 2 * a + b * c - exp(d), float arrays of {mib} MiB"
        self.race(title, runners, 20e-9 * size, "GB/s")
        u, v, w, z = (np.asarray(each[-1000:], float) for each in (a, b, c, d))
        require_close(y[-1000:], 2 * u + v * w - np.exp(z), 1e-6)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("-n", type=int, default=8192, help="the side of the product")
    parser.add_argument("--size", type=int, default=200, help="the side of CG's grid")
    parser.add_argument("--mib", type=int, default=1024, help="the size of each large array")
    chosen = parser.parse_args()

    benchmark = Benchmark(chosen.rounds)
    print(benchmark.device.name)
    benchmark.small_operations()
    benchmark.product(chosen.n)
    benchmark.conjugate_gradients(chosen.size)
    benchmark.transform(chosen.mib)
    benchmark.fused_statement(chosen.mib)


if __name__ == "__main__":
    main()
