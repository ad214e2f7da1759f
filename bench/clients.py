#!/usr/bin/env python3
"""Runs CuPy, PyTorch and tinygrad on a GPU with empty caches, on NVRTC and on Brisk with no fallback.

The step `compile` compares the results and the total compile time. The step `time` then compares the GPU time of each
operation, with the kernels that the first step left in the clients' caches.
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
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from workloads import CLIENTS

ROOT = Path(__file__).resolve().parent.parent
# The value of BRISK_FALLBACK for each compiler. NVRTC is reached through Brisk's library, which times both alike.
COMPILERS = {"NVRTC": "always", "Brisk": "0"}
# For each workload: what a step measured, or the text of its failure.
Outcomes = dict[str, Any]


def sample_result(client: str, operation: Callable[[], Any]) -> Any:
    sample = operation().reshape(-1)
    sample = sample[:: max(1, len(sample) // 4099)]
    if str(sample.dtype) == "torch.bfloat16":  # which NumPy lacks
        sample = sample.float()
    return sample.get() if client == "cupy" else sample.cpu().numpy() if client == "torch" else sample


def time_on_gpu(client: str, operation: Callable[[], Any]) -> float:
    """A large fill goes first: it empties the cache, and lets the host queue the operation before the GPU needs it."""
    module = sys.modules[client]
    times = []
    for _ in range(7):
        if client == "torch":
            start, end = (module.cuda.Event(enable_timing=True) for _ in range(2))
            module.zeros(1 << 28, device="cuda")
        else:
            start, end = module.cuda.Event(), module.cuda.Event()
            module.zeros(1 << 28, "float32")
        start.record()
        operation()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) if client == "torch" else module.cuda.get_elapsed_time(start, end))
    return float(min(times))


def run_share(step: str, client: str, only: str, share: int, shares: int, output: Path) -> None:
    outcomes: Outcomes = {}
    chosen = [(name, operation) for name, operation in CLIENTS[client]().items() if re.search(only, name)]
    for name, operation in chosen[share::shares]:
        if step == "time" and name.endswith(" once"):
            continue
        try:
            outcomes[name] = (time_on_gpu if step == "time" else sample_result)(client, operation)
        except Exception as error:  # any failure of the client is a result
            outcomes[name] = f"{type(error).__name__}: {error}"
    output.write_bytes(pickle.dumps(outcomes))


def run_client(step: str, client: str, compiler: str, options: argparse.Namespace) -> tuple[Outcomes, list[float]]:
    """Also gives each compile's milliseconds."""
    folder = options.caches / client / compiler
    folder.mkdir(parents=True, exist_ok=step == "time")
    environment = os.environ | dict.fromkeys(["XDG_CACHE_HOME", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH"], str(folder))
    environment |= {
        "BRISK_FALLBACK": COMPILERS[compiler],
        "BRISK_LOG": "1",
        "BRISK_LIBRARY_DIR": str(options.build),
        "DEV": "CUDA",
        "PYTHONPATH": os.pathsep.join([str(ROOT / "python"), *sys.path[1:]]),
    }
    shares = options.jobs if step == "compile" and client != "tinygrad" else 1

    def run(share: int) -> tuple[Outcomes, str]:
        output = folder / f"{step}-{share}"
        command = [sys.executable, "-m", "brisk", __file__]
        command += ["--child", step, client, options.only, str(share), str(shares), str(output)]
        child = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True, check=False)
        failure = {f"process {share}": child.stderr[-500:]}
        return pickle.loads(output.read_bytes()) if output.exists() else failure, child.stderr

    with ThreadPoolExecutor(shares) as pool:
        results = list(pool.map(run, range(shares)))
    times = [float(ms) for _, log in results for ms in re.findall(r"^brisk: .* in (\S+) ms$", log, re.MULTILINE)]
    return {name: outcome for outcomes, _ in results for name, outcome in outcomes.items()}, times


def difference(ours: Any, theirs: Any) -> str:
    if isinstance(theirs, str):
        return f"fails with NVRTC: {theirs[-500:]}"
    if isinstance(ours, str):
        return next((line for line in ours.splitlines() if "error:" in line), ours)[:300]
    if ours.shape != theirs.shape:
        return f"has the shape {ours.shape}, not {theirs.shape}"
    tolerance = numpy.finfo(theirs.dtype).eps ** 0.6 if theirs.dtype.kind in "fc" else 0
    wrong = ~numpy.isclose(ours, theirs, tolerance, tolerance, equal_nan=True)
    return f"{ours[wrong][:4]}, not {theirs[wrong][:4]}" if wrong.any() else ""


def compare_compiles(client: str, options: argparse.Namespace) -> bool:
    (theirs, their_times), (ours, our_times) = (run_client("compile", client, name, options) for name in COMPILERS)
    faults = {name: difference(ours.get(name, "the process ended"), theirs[name]) for name in theirs}
    for name, fault in faults.items():
        if fault:
            print(f"{client}: {name}: {fault}")
    print(f"{client}: {sum(not fault for fault in faults.values())} of {len(faults)} operations agree")
    for name, times in zip(COMPILERS, (their_times, our_times), strict=True):
        print(f"{client}: {name} took {sum(times) / 1e3:.3f} s for {len(times)} compiles")
    if our_times:
        print(f"{client}: Brisk compiles {sum(their_times) / sum(our_times):.1f}x as fast")
    return not any(faults.values())


def compare_kernels(client: str, options: argparse.Namespace) -> None:
    theirs, ours = (run_client("time", client, name, options)[0] for name in COMPILERS)
    timed = [name for name in theirs if isinstance(theirs[name], float) and isinstance(ours.get(name), float)]
    ratios = {name: ours[name] / theirs[name] for name in timed}
    for name in sorted(ratios, key=ratios.__getitem__, reverse=True)[: options.slowest]:
        print(f"{client}: {name}: {ours[name] * 1e3:.0f} us, {ratios[name]:.2f}x NVRTC's")
    if ratios:
        mean = statistics.geometric_mean(ratios.values())
        print(f"{client}: {len(ratios)} operations take {mean:.3f}x the GPU time (geometric mean)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    installed = list(filter(importlib.util.find_spec, CLIENTS))
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=installed)
    parser.add_argument("--steps", nargs="+", choices=["compile", "time"], default=["compile", "time"])
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--caches", type=Path, help="a new folder for the caches, to run the steps apart")
    parser.add_argument("--only", default="", help="a pattern that picks operations")
    parser.add_argument("--jobs", type=int, default=1, help="processes that share a client's compiles")
    parser.add_argument("--slowest", type=int, default=5, help="how many operations' times to list")
    options = parser.parse_args()
    agreed = True
    with tempfile.TemporaryDirectory() as scratch:
        options.caches = options.caches or Path(scratch)
        for client in options.clients:
            if "compile" in options.steps:
                agreed &= compare_compiles(client, options)
            if "time" in options.steps and client != "tinygrad":
                compare_kernels(client, options)
    return not agreed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        run_share(sys.argv[2], sys.argv[3], sys.argv[4], int(sys.argv[5]), int(sys.argv[6]), Path(sys.argv[7]))
    else:
        sys.exit(main())
