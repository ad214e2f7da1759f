#!/usr/bin/env python3
"""Runs CuPy, PyTorch and tinygrad on a GPU with empty caches, on NVRTC and on Brisk with no fallback.

Compares the results, the total compile time, and the time of each operation once it is compiled.
"""

import argparse
import importlib.util
import os
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from workloads import CLIENTS

ROOT = Path(__file__).resolve().parent.parent
# For each workload: a sample of its result, or the text of its failure; and its time in seconds.
Outcomes = dict[str, tuple[Any, float | None]]


def to_numpy(result: Any) -> Any:
    sample = (result[0] if isinstance(result, tuple) else result).reshape(-1)
    sample = sample[:: max(1, len(sample) // 4099)]
    return sample.get() if hasattr(sample, "get") else sample.cpu().numpy() if hasattr(sample, "cpu") else sample


def time_operation(client: str, operation: Any) -> float:
    cuda = sys.modules[client].cuda
    synchronize = cuda.synchronize if client == "torch" else cuda.runtime.deviceSynchronize
    times = []
    for _ in range(5):
        synchronize()
        start = time.perf_counter()
        operation()
        synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def run_share(client: str, share: int, shares: int, output: Path) -> None:
    outcomes: Outcomes = {}
    for name, operation in list(CLIENTS[client]().items())[share::shares]:
        try:
            result = to_numpy(operation())
            outcomes[name] = result, time_operation(client, operation) if shares == 1 and "once" not in name else None
        except Exception as error:  # any failure of the client is a result
            outcomes[name] = f"{type(error).__name__}: {error}", None
    output.write_bytes(pickle.dumps(outcomes))


def run_client(client: str, fallback: str, options: argparse.Namespace) -> tuple[Outcomes, list[float]]:
    """Also gives each compile's milliseconds. NVRTC is reached through Brisk's library, which times both alike."""

    def run(share: int) -> tuple[Outcomes, str]:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "outcomes")
            caches = dict.fromkeys(["XDG_CACHE_HOME", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH"], scratch)
            switches = {
                "BRISK_FALLBACK": fallback,
                "BRISK_LOG": "1",
                "BRISK_LIBRARY_DIR": str(options.build),
                "DEV": "CUDA",
            }
            search_path = os.pathsep.join([str(ROOT / "python"), *sys.path[1:]])
            command = [
                sys.executable,
                "-m",
                "brisk",
                __file__,
                "--child",
                client,
                str(share),
                str(options.jobs),
                str(output),
            ]
            environment = os.environ | caches | switches | {"PYTHONPATH": search_path}
            log = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True, check=False).stderr
            return pickle.loads(output.read_bytes()) if output.exists() else {f"share {share}": (log[-500:], None)}, log

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(run, range(1 if client == "tinygrad" else options.jobs)))
    times = [float(ms) for _, log in results for ms in re.findall(r"^brisk: .* in (\S+) ms$", log, re.MULTILINE)]
    return {name: outcome for outcomes, _ in results for name, outcome in outcomes.items()}, times


def difference(ours: Any, theirs: Any) -> str:
    if isinstance(ours, str):
        return next((line for line in ours.splitlines() if "error:" in line), ours)[:300]
    tolerance = numpy.finfo(theirs.dtype).eps ** 0.6 if theirs.dtype.kind in "fc" else 0
    same = ours.shape == theirs.shape and numpy.allclose(ours, theirs, tolerance, tolerance, equal_nan=True)
    return "" if same else f"{ours[:4]} and so on, not {theirs[:4]}"


def compare(client: str, options: argparse.Namespace) -> bool:
    with ThreadPoolExecutor(min(options.jobs, 2)) as pool:
        (theirs, their_times), (ours, our_times) = pool.map(
            lambda fallback: run_client(client, fallback, options), ["always", "0"]
        )
    ratios, agreed, counted = {}, 0, 0
    for name, (expected, their_seconds) in theirs.items():
        if isinstance(expected, str):
            print(f"{client}: {name} fails with NVRTC: {expected[-300:]}")
            continue
        result, our_seconds = ours.get(name, ("the process ended", None))
        counted += 1
        if fault := difference(result, expected):
            print(f"{client}: {name}: {fault}")
        agreed += not fault
        if our_seconds and their_seconds:
            ratios[name] = our_seconds / their_seconds
    print(f"{client}: {agreed} of {counted} operations agree")
    for name, times in (("NVRTC", their_times), ("Brisk", our_times)):
        print(f"{client}: {name} took {sum(times) / 1e3:.2f} s for {len(times)} compiles")
    if ratios:
        slowest = ", ".join(f"{name} {ratios[name]:.2f}x" for name in sorted(ratios, key=ratios.__getitem__)[::-1][:5])
        print(
            f"{client}: operations take {statistics.geometric_mean(ratios.values()):.2f}x the time; at most: {slowest}"
        )
    return agreed == counted > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--clients", nargs="+", choices=CLIENTS, default=list(filter(importlib.util.find_spec, CLIENTS))
    )
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument(
        "--jobs", type=int, default=1, help="processes for each compiler; above 1, kernels are not timed"
    )
    options = parser.parse_args()
    return not all([compare(client, options) for client in options.clients])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        run_share(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5]))
    else:
        sys.exit(main())
