"""Runs kernels as PTX and as machine code, at several levels and register limits, and requires the same results.

    agree.py [--gpu] FILE KERNEL...

Each kernel runs as one block of 64 threads, on a buffer of 256 words, and must change it.
"""

import subprocess
import sys

VARIANTS = [["-O3"], ["-O0"], ["-O3", "-maxrregcount=24"]]


def run(path: str, kernel: str, options: list[str]) -> str:
    command = ["brisk-run", "-w", path, f"--kernel={kernel}", "--block=64", "--out=x32:256", *options]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=60).stdout


def main() -> None:
    target = [argument for argument in sys.argv[1:] if argument == "--gpu"]
    path, *kernels = sys.argv[1 + len(target) :]
    for kernel in kernels:
        expected = run(path, kernel, ["-O0"])
        assert len(set(expected.split())) > 2, f"{kernel} wrote nothing"
        for variant in VARIANTS:
            actual = run(path, kernel, ["--backend=native", "--verify-ir", *variant, *target])
            assert actual == expected, f"{kernel} with {variant} gives\n{actual}and not\n{expected}"


if __name__ == "__main__":
    main()
