#!/usr/bin/env python3
"""Times qfringe's matrix kernels beside NumPy's and, on a GPU, PyTorch's, at 8192×8192 floats.

Usage: compare-matrix.py QFRINGE [OPTION]...
The options, such as --device or --threads, go to `qfringe bench matrix`.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

SIDE = 8192
Foreign = Any  # NumPy or PyTorch, or one of their arrays
Calls = dict[str, Callable[[], object]]


def median_milliseconds(call: Callable[[], object], runs: int, wait: Callable[[], None]) -> float:
    """As in `qfringe bench`: the median over batches of runs, after one run to warm up."""
    call()
    wait()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(runs):
            call()
        wait()
        times.append((time.perf_counter() - start) / runs)
    return 1e3 * statistics.median(times)


def calls_of(library: Foreign, a: Foreign, b: Foreign, assign: Callable[..., object]) -> Calls:
    """NumPy and PyTorch share these names. Like qfringe's kernels, each writes to memory that exists."""
    out, mask = library.empty_like(a), library.empty_like(a, dtype=bool)
    words = [each.view(library.int32) for each in (a, b, out)]
    octets = [each.view(library.uint8) for each in (a, out)]
    return {
        "copy": lambda: assign(out, a),
        "transpose": lambda: assign(out, a.T),
        "multiply": lambda: library.multiply(a, b, out=out),
        "add": lambda: library.add(a, b, out=out),
        "subtract": lambda: library.subtract(a, b, out=out),
        "scale": lambda: library.multiply(a, 0.75, out=out),
        "threshold": lambda: library.greater(a, 0.75, out=mask),
        "or": lambda: library.bitwise_or(words[0], words[1], out=words[2]),
        "shift": lambda: library.add(octets[0], 3, out=octets[1]),
    }


def time_numpy() -> tuple[str, dict[str, float]]:
    a, b = np.random.default_rng(1).random((2, SIDE, SIDE), dtype=np.float32)
    calls = calls_of(np, a, b, np.copyto)
    times = {name: median_milliseconds(call, 1, lambda: None) for name, call in calls.items()}
    return f"NumPy {np.__version__}", times


def time_torch(gpu: int) -> tuple[str, dict[str, float]]:
    import torch  # type: ignore[import-not-found, unused-ignore]

    torch.cuda.set_device(gpu)
    a, b = torch.rand((2, SIDE, SIDE), device="cuda")
    calls = calls_of(torch, a, b, torch.Tensor.copy_)
    times = {name: median_milliseconds(call, 32, torch.cuda.synchronize) for name, call in calls.items()}
    return f"PyTorch {torch.__version__}", times


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    command = [sys.argv[1], "bench", "matrix", "--json", *sys.argv[2:]]
    tables = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for device in tables["Matrix devices"]:
        label = device["device"]
        rival, theirs = time_numpy() if label == "cpu" else time_torch(int(label.removeprefix("gpu:")))
        print(f"\n{device['name']}, {device['cores']} cores, beside {rival}\n")
        print("| kernel | ms | GB/s | share of copy | their ms | speed-up |\n|---|---|---|---|---|---|")
        for row in tables["Matrix kernels"]:
            if row["device"] == label and row["elements"] == SIDE**2 and row["kernel"] in theirs:
                ours, other = row["ns_per_element"] * SIDE**2 / 1e6, theirs[row["kernel"]]
                print(
                    f"| {row['kernel']} | {ours:.3g} | {row['gb_per_s']:.0f} | {row['share_of_copy']:.0%} "
                    f"| {other:.3g} | {other / ours:.2f} |"
                )


if __name__ == "__main__":
    main()
