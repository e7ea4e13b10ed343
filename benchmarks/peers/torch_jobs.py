#!/usr/bin/env python3
"""Times PyTorch on the work of `perch-bench jobs --json FILE`, with the loops as CUDA graphs."""

import argparse
import json
import re
import statistics
from collections.abc import Callable

import torch
from torch_timing import Job, microseconds


def statement_chain(statements: int, elements: int) -> Job:
    base = torch.rand(elements)
    links = [base.clone() for _ in range(4)]

    def run() -> None:
        for index in range(statements):
            torch.add(base, links[(index + 3) % 4], alpha=-0.99, out=links[index % 4])

    return run


def training_step(inputs: int, units: int, classes: int, batch: int) -> Job:
    """The gradients are written out, which takes fewer kernels than autograd does."""
    samples = torch.randn(batch, inputs)
    labels = torch.eye(classes)[torch.randint(classes, (batch,))]
    w1 = 0.03 * torch.randn(inputs, units)
    w2 = 0.03 * torch.randn(units, classes)
    b1 = torch.zeros(units)
    b2 = torch.zeros(classes)
    rate = 0.01 / batch

    def run() -> None:
        hidden = torch.addmm(b1, samples, w1).relu_()
        error = torch.addmm(b2, hidden, w2).softmax(1).sub_(labels)
        blame = (error @ w2.T).mul_(hidden > 0)
        w2.addmm_(hidden.T, error, alpha=-rate)
        b2.sub_(error.sum(0), alpha=rate)
        w1.addmm_(samples.T, blame, alpha=-rate)
        b1.sub_(blame.sum(0), alpha=rate)

    return run


def softmax(rows: int, cols: int) -> Job:
    a = torch.randn(rows, cols)
    return lambda: a.softmax(1)


def textbook_cg(iterations: int, side: int, _axes: int) -> Job:
    a = poisson(side).to(torch.get_default_device()).coalesce().to_sparse_csr()
    b = torch.rand(side**3, dtype=torch.double)

    def run() -> None:
        x, r, p = torch.zeros_like(b), b.clone(), b.clone()
        rho = r @ r
        for _ in range(iterations):
            q = a @ p
            alpha = rho / (p @ q)
            x.addcmul_(alpha, p)
            r.addcmul_(alpha, q, value=-1)
            earlier, rho = rho, r @ r
            p = torch.addcmul(r, rho / earlier, p)

    return run


def poisson(side: int) -> torch.Tensor:
    """The triplets of the 7-point stencil, on the host."""
    nodes = torch.arange(side**3, device="cpu").reshape(side, side, side)
    pairs = [(nodes, nodes)]
    for axis in range(3):
        lower, upper = nodes.narrow(axis, 0, side - 1), nodes.narrow(axis, 1, side - 1)
        pairs += [(lower, upper), (upper, lower)]
    places = torch.cat([torch.stack([i.flatten(), j.flatten()]) for i, j in pairs], 1)
    values = torch.where(places[0] == places[1], 6.0, -1.0).double()
    return torch.sparse_coo_tensor(places, values, device="cpu", check_invariants=False)


def from_triplets(side: int) -> Job:
    triplets = poisson(side)
    return lambda: triplets.to(torch.get_default_device()).coalesce().to_sparse_csr()


def sparse_square(side: int) -> Job:
    rows = poisson(side).coalesce().to_sparse_csr()

    def run() -> torch.Tensor:
        a = rows.to(torch.get_default_device())
        return a @ a

    return run


def on_lines(work: str, rows: int, cols: int) -> Job:
    a = torch.randn(cols, rows).T if "column-major" in work else torch.randn(rows, cols)
    square = torch.ones(min(cols, 16), min(cols, 16))
    jobs: dict[str, Job] = {
        "minus a row": lambda: a - a[0],
        "row norms": lambda: a.norm(dim=1),
        "index_max of rows": lambda: a.argmax(1),
        "scans of rows": lambda: a.cumsum(1),
        "times a square": lambda: a @ square,
        "normal numbers": a.normal_,
    }
    return jobs[work.split(",")[0]]


def product(work: str, rows: int, cols: int, depth: int) -> Job:
    numbers = getattr(torch, work.split(",")[0].removeprefix("product of "))
    b, c = (
        torch.randn(rows, depth).round().to(numbers),
        torch.randn(depth, cols).round().to(numbers),
    )
    multiply = torch._int_mm if numbers == torch.int8 else torch.mm
    return lambda: multiply(b, c)


def nearest_centre(count: int, axes: int, number: int) -> Job:
    points, centres = torch.randn(count, axes), torch.randn(number, axes)
    squares = centres.square().sum(1)
    return lambda: torch.addmm(squares, points, centres.T, alpha=-2).argmin(1)


def dense_solver(work: str, size: int) -> Job:
    a = torch.randn(size, size, dtype=torch.double)
    s, b = a @ a.T + torch.eye(size), a[:1].T.clone()
    factors, pivots = torch.linalg.lu_factor(a)
    jobs: dict[str, Job] = {
        "solve": lambda: torch.linalg.solve(a, b),
        "solve again": lambda: torch.linalg.lu_solve(factors, pivots, b),
        "Cholesky": lambda: torch.linalg.cholesky(s),
        "QR": lambda: torch.geqrf(a),
        "symmetric_eigen": lambda: torch.linalg.eigh(s),
    }
    return jobs[work.split(",")[0]]


def batched_solve(count: int, size: int) -> Job:
    a, b = (torch.randn(count, size, cols, dtype=torch.double) for cols in (size, 1))
    return lambda: torch.linalg.solve(a, b)


def least_squares(rows: int, cols: int) -> Job:
    a, b = (torch.randn(rows, width, dtype=torch.double) for width in (cols, 1))
    return lambda: torch.linalg.lstsq(a, b, driver="gels")


LOOPS: dict[str, Callable[..., Job]] = {
    r"\d+ statements on": statement_chain,
    "training step": training_step,
    "softmax": softmax,
}
SIZED: dict[str, Callable[..., Job]] = LOOPS | {
    r"\d+ iterations of CG": textbook_cg,
    "Poisson's matrix from": from_triplets,
    "square of": sparse_square,
    "nearest": nearest_centre,
    "batched": batched_solve,
    "least squares": least_squares,
}
NAMED: dict[str, Callable[..., Job]] = {
    "minus a row|row norms|index_max|scans|times a square|normal": on_lines,
    "product of": product,
    "solve|Cholesky|QR|symmetric_eigen": dense_solver,
}


def job_for(work: str) -> Job | None:
    sizes = [int(size) for size in re.findall(r"\d+", work.replace("int8", ""))]
    for pattern, make in SIZED.items():
        if re.match(pattern, work):
            return make(*sizes)
    for pattern, make in NAMED.items():
        if re.match(pattern, work):
            return make(work, *sizes)
    return None


def as_graph(job: Job) -> Job:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        job()
    replay: Job = graph.replay
    return replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=argparse.FileType())
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--rounds", type=int, default=7)
    chosen = parser.parse_args()
    torch.set_default_device(chosen.device)

    speeds = []
    print(f"{'work, in us':56}{'Perch':>11}{'eager':>11}{'graph':>11}{'speed':>7}")
    for result in json.load(chosen.file)["results"]:
        work, ours = result["work"], result["contenders"][0]["median"]
        if (job := job_for(work)) is None:
            continue
        if work.startswith("softmax"):
            rows, cols = map(int, re.findall(r"\d+", work))
            ours = 8e-3 * rows * cols / ours  # From GB/s.
        try:
            times = [microseconds(job, chosen.device, chosen.rounds)]
        except RuntimeError as refusal:  # cuBLAS takes int8 only at some shapes.
            print(f"{work:56}{ours:11.1f}  left out, since PyTorch fails: {str(refusal)[:40]}")
            continue
        if chosen.device == "cuda" and any(re.match(pattern, work) for pattern in LOOPS):
            times.append(microseconds(as_graph(job), chosen.device, chosen.rounds))
        speeds.append(min(times) / ours)
        theirs = "".join(f"{time:11.1f}" for time in times)
        print(f"{work:56}{ours:11.1f}{theirs:22}{speeds[-1]:7.2f}", flush=True)
    if speeds:
        mean, losses = statistics.geometric_mean(speeds), sum(speed < 1 for speed in speeds)
        print(f"Over {len(speeds)} jobs, the geometric mean is {mean:.2f}. Perch loses {losses}.")


if __name__ == "__main__":
    main()
