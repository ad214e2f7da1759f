"""Builds programs with briskcc and with nvcc, runs both on the GPU, and lists the lines of output that differ.

By default it checks the math API, the intrinsics and half arithmetic on a million arguments each, in each mode of
floating-point arithmetic, and then textures and surfaces.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ARITHMETIC = ["builtin/Inputs/math.cu", "builtin/intrinsics.cu", "headers/half.cu"]
MODES = [[], ["-ftz=true", "-prec-div=false", "-prec-sqrt=false"], ["--use_fast_math"]]


def output(compiler: str | Path, source: Path, flags: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        subprocess.run([compiler, "-w", "-include", "cstdio", *flags, source, "-o", program], check=True)
        return subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--briskcc", default=TESTS.parent / "build/briskcc")
    parser.add_argument("--arch", default="native")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--samples", type=int, default=1 << 20)
    options = parser.parse_args()
    common = [f"-arch={options.arch}", f"-DSAMPLES={options.samples}"]
    runs = [*itertools.product(ARITHMETIC, MODES), ("builtin/Inputs/textures.cu", [])]
    differences = 0
    with ThreadPoolExecutor() as pool:
        theirs = [pool.submit(output, "nvcc", TESTS / name, common + mode) for name, mode in runs]
        common = [*common, f"--backend={options.backend}"]
        ours = [pool.submit(output, options.briskcc, TESTS / name, common + mode) for name, mode in runs]
        for (name, mode), expected, found in zip(runs, theirs, ours, strict=True):
            wrong = [line or "(an extra line)" for line, other in itertools.zip_longest(expected.result(), found.result()) if line != other]
            print(" ".join([name, *mode]), f"- {len(wrong)} of {len(expected.result())} differ", *wrong, sep="\n  " if wrong else " ")
            differences += len(wrong)
    return differences > 0


if __name__ == "__main__":
    sys.exit(main())
