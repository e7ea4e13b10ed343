"""Times work in PyTorch as perch-bench times its own."""

import math
import statistics
import time
from collections.abc import Callable

import torch

Job = Callable[[], object]


def microseconds(job: Job, device: str, rounds: int) -> float:
    """The median of samples of about 50 ms each."""

    def sample(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            job()
        if device == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / repeats

    sample(1)
    repeats = math.ceil(0.05 / sample(1))
    return 1e6 * statistics.median(sample(repeats) for _ in range(rounds))
