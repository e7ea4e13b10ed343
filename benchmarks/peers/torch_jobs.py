#!/usr/bin/env python3
"""Times PyTorch, eagerly and as a CUDA graph, on the work of `perch-bench jobs --json FILE`."""

import argparse
import json
import re

import torch
from torch_timing import Job, microseconds


def statement_chain(statements: int, elements: int) -> Job:
    base = torch.rand(elements, device="cuda")
    links = [base.clone() for _ in range(4)]

    def run() -> None:
        for index in range(statements):
            torch.add(base, links[(index + 3) % 4], alpha=-0.99, out=links[index % 4])

    return run


def training_step(inputs: int, units: int, classes: int, batch: int) -> Job:
    """The gradients are written out, which takes fewer kernels than autograd does."""
    samples = torch.randn(batch, inputs, device="cuda")
    labels = torch.eye(classes, device="cuda")[torch.randint(classes, (batch,))]
    w1 = 0.03 * torch.randn(inputs, units, device="cuda")
    w2 = 0.03 * torch.randn(units, classes, device="cuda")
    b1 = torch.zeros(units, device="cuda")
    b2 = torch.zeros(classes, device="cuda")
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
    a = torch.randn(rows, cols, device="cuda")
    return lambda: a.softmax(1)


def as_graph(job: Job) -> Job:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        job()
    replay: Job = graph.replay
    return replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=argparse.FileType())
    parser.add_argument("--rounds", type=int, default=7)
    chosen = parser.parse_args()

    print(f"{'work, in us':52}{'Perch':>9}{'eager':>9}{'graph':>9}{'speed':>7}")
    for result in json.load(chosen.file)["results"]:
        work, ours = result["work"], result["contenders"][0]["median"]
        sizes = [int(size) for size in re.findall(r"\d+", work)]
        if "statements on" in work:
            job = statement_chain(*sizes)
        elif work.startswith("training step"):
            job = training_step(*sizes)
        elif work.startswith("softmax"):
            job = softmax(*sizes)
            ours = 8e-3 * sizes[0] * sizes[1] / ours  # From GB/s.
        else:
            continue
        eager = microseconds(job, "cuda", chosen.rounds)
        graph = microseconds(as_graph(job), "cuda", chosen.rounds)
        print(f"{work:52}{ours:9.1f}{eager:9.1f}{graph:9.1f}{graph / ours:7.2f}", flush=True)


if __name__ == "__main__":
    main()
