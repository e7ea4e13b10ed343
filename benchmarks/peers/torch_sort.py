#!/usr/bin/env python3
"""Times PyTorch on the work of `perch-bench sort --json FILE`."""

import argparse
import json
import re

import torch
from torch_timing import Job, microseconds


def job_for(name: str, device: str) -> Job:
    """The work of a result's name, on normal numbers of its type and shape."""
    parts = re.fullmatch(r"(\D+?)(?: (\d+)\D*)?, (float|double) (\d+)x(\d+)", name)
    if parts is None:
        raise SystemExit(f"{name!r} is not a result of perch-bench sort")
    work, number, dtype, rows, cols = parts.groups()
    a = torch.randn(int(rows), int(cols), dtype=getattr(torch, dtype), device=device)
    match work:
        case "sort with indices":
            return lambda: torch.sort(a, stable=True)
        case "top":
            return lambda: torch.topk(a, int(number))
        # PyTorch's median is the lower of two middle elements, and far faster without `dim`.
        case "median" if len(a) == 1:
            return lambda: torch.median(a)
        case "median":
            return lambda: torch.median(a, dim=1)
        case "positive elements":
            return lambda: a[a > 0]
        case "sums by":
            # These additions have no fixed order.
            labels = torch.randint(int(number), (len(a),), device=device)
            return lambda: a.new_zeros(int(number), int(cols)).index_add_(0, labels, a)
    raise SystemExit(f"{name!r} is not a result of perch-bench sort")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=argparse.FileType())
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--rounds", type=int, default=5)
    chosen = parser.parse_args()

    print(f"{'work':52}{'Perch, us':>12}{'PyTorch, us':>13}{'speed':>7}")
    for result in json.load(chosen.file)["results"]:
        work, ours = result["work"], result["contenders"][0]["median"]
        job = job_for(work, chosen.device)
        theirs = microseconds(job, chosen.device, chosen.rounds)
        print(f"{work:52}{ours:12.1f}{theirs:13.1f}{theirs / ours:7.2f}", flush=True)


if __name__ == "__main__":
    main()
