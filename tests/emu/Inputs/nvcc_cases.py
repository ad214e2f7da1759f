#!/usr/bin/env python3
"""Builds test cases with nvcc, links them with the emulator, and compares their output with what a GPU printed."""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]


def prints_expected(case: Path, code: str, options: argparse.Namespace) -> bool:
    program = options.folder / f"{case.stem}-{code}"
    nvcc = ["nvcc", "-c", "-no-compress", f"-gencode=arch=compute_90,code={code}", case, "-o", f"{program}.o"]
    subprocess.run(nvcc, check=True)
    libraries = [options.build / "libbrisk_emu.a", "-lstdc++", "-lm"]
    subprocess.run([*shlex.split(options.cc), f"{program}.o", *libraries, "-o", program], check=True)
    output = subprocess.run([program], stdout=subprocess.PIPE, check=True).stdout
    same = [sys.executable, TESTS / "same_output.py", case.with_suffix(".expected")]
    return subprocess.run(same, input=output, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path, help="for the programs")
    parser.add_argument("names", nargs="*", help="of the cases (default: all)")
    parser.add_argument("--cc", default="cc", help="the command that links")
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    cases = [case for case in sorted(TESTS.glob("cases/*/*.cu")) if case.stem in (options.names or [case.stem])]
    results = [prints_expected(case, code, options) for case in cases for code in ("compute_90", "sm_90")]
    print(f"{sum(results)} of {len(results)} builds print what is expected")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
