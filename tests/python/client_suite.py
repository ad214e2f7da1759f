#!/usr/bin/env python3
"""Runs a client's own pytest suite on a GPU with Brisk and no fallback, and then what failed with NVRTC.

Fails if a test passes only with NVRTC. It needs pytest-xdist and pytest-timeout. For example, in CuPy's tests folder:

    client_suite.py --build BUILD --results FOLDER cupy_tests/math_tests
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


def pytest_runtest_logreport(report: Any) -> None:
    """This file is also a plugin, which records each outcome at once."""
    if "PYTEST_XDIST_WORKER" not in os.environ and (report.when == "call" or not report.passed):
        with open(os.environ["OUTCOMES"], "a") as file:
            print(json.dumps([report.nodeid, report.outcome, report.longreprtext[-1500:]]), file=file)


def pytest_runtest_teardown() -> None:
    """A kernel's fault spoils its process, so have the worker replaced."""
    if cupy := sys.modules.get("cupy"):
        try:
            cupy.cuda.runtime.deviceSynchronize()
        except cupy.cuda.runtime.CUDARuntimeError:
            os._exit(1)


def run(compiler: str, fallback: str, tests: list[str], options: argparse.Namespace) -> dict[str, str]:
    outcomes = options.results / f"{compiler}.jsonl"
    outcomes.write_text("")
    environment = os.environ | {
        "BRISK_FALLBACK": fallback,
        "BRISK_LIBRARY_DIR": str(options.build),
        "CUPY_CACHE_DIR": str(options.results / compiler),
        "OUTCOMES": str(outcomes),
        "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent.parent / "python"), *sys.path[1:]]),
    }
    command = [sys.executable, "-m", "brisk", "-m", "pytest", "-p", Path(__file__).stem, "--rootdir=.", "--tb=short"]
    command += ["-m", "not slow and not multi_gpu", f"-n{options.jobs}", "--max-worker-restart=100", "--dist=worksteal"]
    command += [f"--timeout={options.timeout}", "--timeout-method=thread", *tests]
    with open(options.results / f"{compiler}.log", "w") as log:
        subprocess.run(command, env=environment, stdout=log, stderr=log, check=False)
    results = {test: outcome for test, outcome, _ in map(json.loads, outcomes.read_text().splitlines())}
    print(f"{compiler}: {dict(Counter(results.values()))}", flush=True)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tests", nargs="+")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--results", type=lambda path: Path(path).resolve(), required=True, help="a new folder")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--timeout", type=int, default=300, help="seconds for one test")
    options = parser.parse_args()
    options.results.mkdir()
    ours = run("Brisk", "0", options.tests, options)
    failed = [test for test, outcome in ours.items() if outcome == "failed"]
    theirs = run("NVRTC", "always", failed, options) if failed else {}
    faults = [test for test in failed if theirs.get(test) != "failed"]
    for test in faults:
        print("fails only with Brisk:", test)
    return bool(faults) or not ours


if __name__ == "__main__":
    sys.exit(main())
