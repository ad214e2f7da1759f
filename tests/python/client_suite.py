#!/usr/bin/env python3
"""Runs a client's own pytest suite on a GPU with Brisk and no fallback, and then what did not pass with NVRTC.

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


def record(tests: list[str], outcome: str, details: str = "") -> None:
    """This file is also a plugin, which records each outcome at once. A test's last record counts."""
    with open(os.environ["OUTCOMES"], "a") as file:
        file.writelines(json.dumps([test, outcome, details]) + "\n" for test in tests)


def pytest_collection_modifyitems(items: list[Any]) -> None:
    passed = set(json.loads(Path(os.environ["PASSED"]).read_text()))
    items[:] = [item for item in items if item.nodeid not in passed]


def pytest_xdist_node_collection_finished(node: Any, ids: list[str]) -> None:
    if node.gateway.id == "gw0":
        record(ids, "not run")


def pytest_runtest_logreport(report: Any) -> None:
    if "PYTEST_XDIST_WORKER" not in os.environ and (report.when == "call" or not report.passed):
        record([report.nodeid], report.outcome, report.longreprtext[-1500:])


def pytest_runtest_teardown() -> None:
    """A kernel's fault spoils its process, so have the worker replaced."""
    if cupy := sys.modules.get("cupy"):
        try:
            cupy.cuda.runtime.deviceSynchronize()
        except cupy.cuda.runtime.CUDARuntimeError:
            os._exit(1)


def run(compiler: str, fallback: str, passed: list[str], options: argparse.Namespace) -> list[str]:
    """Runs all tests but those that have passed already, and gives the ones that pass."""
    outcomes, left_out = options.results / f"{compiler}.jsonl", options.results / "passed.json"
    outcomes.write_text("")
    left_out.write_text(json.dumps(passed))
    environment = os.environ | {
        "BRISK_FALLBACK": fallback,
        "BRISK_LIBRARY_DIR": str(options.build),
        "CUPY_CACHE_DIR": str(options.results / compiler),
        "OUTCOMES": str(outcomes),
        "PASSED": str(left_out),
        "PYTHONPATH": os.pathsep.join([str(HERE), str(HERE.parent.parent / "python"), *sys.path[1:]]),
    }
    command = [sys.executable, "-m", "brisk", "-m", "pytest", "-p", Path(__file__).stem, "--rootdir=.", "--tb=short"]
    command += ["-m", "not slow and not multi_gpu", f"-n{options.jobs}", "--max-worker-restart=100", "--dist=worksteal"]
    command += [f"--timeout={options.timeout}", "--timeout-method=thread", *options.tests]
    with open(options.results / f"{compiler}.log", "w") as log:
        subprocess.run(command, env=environment, stdout=log, stderr=log, check=False)
    results = {test: outcome for test, outcome, _ in map(json.loads, outcomes.read_text().splitlines())}
    print(f"{compiler}: {dict(Counter(results.values()))}", flush=True)
    return [test for test, outcome in results.items() if outcome == "passed"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tests", nargs="+")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--results", type=lambda path: Path(path).resolve(), required=True, help="a new folder")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--timeout", type=int, default=300, help="seconds for one test")
    options = parser.parse_args()
    options.results.mkdir()
    ours = run("Brisk", "0", [], options)
    faults = run("NVRTC", "always", ours, options)
    for test in faults:
        print("passes only with NVRTC:", test)
    return bool(faults) or not ours


if __name__ == "__main__":
    sys.exit(main())
