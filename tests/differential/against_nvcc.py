"""Builds programs with briskcc and with nvcc, runs both on the GPU, and lists the lines of output that differ.

It checks the math API, the intrinsics and half arithmetic on a million arguments each, in each mode of floating-point
arithmetic and through each back end; then the same on constants, which the compiler folds; then textures and surfaces.
"""

import argparse
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
NARROW = "builtin/Inputs/narrow.cu"
ARITHMETIC = [("builtin/Inputs/math.cu", ""), ("builtin/intrinsics.cu", ""), (NARROW, ""), (NARROW, "-DBFLOAT ")]
TEXTURES = "builtin/Inputs/textures.cu"
MODES = ["", "-ftz=true", "--use_fast_math"]
FOLDED_SAMPLES = 96
RECORD = struct.Struct("=Q3f4x3d2Q3Ii")  # as in digest.h
EXAMPLES = 4
SEARCHED_SAMPLES = 1 << 15


def build(compiler: str | Path, source: str, flags: list[str], folder: Path) -> Path:
    program = Path(tempfile.mkdtemp(dir=folder)) / "program"
    subprocess.run([compiler, "-w", "-include", "cstdio", *flags, TESTS / source, "-o", program], check=True)
    return program


def run(program: Path, *arguments: int) -> bytes:
    return subprocess.run([program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, timeout=60).stdout


def example(theirs: Path, ours: Path, samples: int, line: int) -> str:
    """The first arguments for which a line's function differs."""
    samples = min(samples, SEARCHED_SAMPLES)
    pairs = zip(*(RECORD.iter_unpack(run(program, samples, line)) for program in (theirs, ours)))
    wrong = [(expected, found[0]) for expected, found in pairs if expected[0] != found[0]]
    if not wrong:
        return f"none among the first {samples}"
    (expected, *arguments), found = wrong[0]
    named = " ".join(f"{name}={value!r}" for name, value in zip("fghxyzlmabcn", arguments))
    return f"{len(wrong)} of {samples} results, such as {found:#x} for {expected:#x} with {named}"


def compare(theirs: Path, ours: Path, samples: int, examples: int) -> tuple[int, list[str]]:
    """The number of lines compared, and a description of each that differs."""
    expected, found = (run(program, samples).decode().splitlines() for program in (theirs, ours))
    wrong = [number for number, line in enumerate(found) if expected[number : number + 1] != [line]]
    details = [f"{found[number]}: {example(theirs, ours, samples, number)}" for number in wrong[:examples]]
    return len(found), details + [found[number] for number in wrong[examples:]] + ["no output"] * (not found)


def check(source: str, mode: str, options: argparse.Namespace, folder: Path) -> int:
    common = [f"-arch={options.arch}", *mode.split()]
    theirs = build("nvcc", source, common, folder)
    variants = [(f"--backend={backend}", options.samples) for backend in options.backends.split(",")]
    if source == TEXTURES:
        variants = [("--backend=auto", 0)]
    else:
        variants.append((f"-DFOLDED -DSAMPLES={FOLDED_SAMPLES}", FOLDED_SAMPLES))
    differences = 0
    for flags, samples in variants:
        try:
            ours = build(options.briskcc, source, common + flags.split(), folder)
            count, wrong = compare(theirs, ours, samples, options.examples if samples else 0)
        except subprocess.SubprocessError as error:
            count, wrong = 1, [str(error)]
        print("\n  ".join([f"{source} {mode} {flags}: {len(wrong)} of {count} differ", *wrong]), flush=True)
        differences += len(wrong)
    return differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--briskcc", default=TESTS.parent / "build/briskcc")
    parser.add_argument("--arch", default="native")
    parser.add_argument("--backends", default="ptxas,native")
    parser.add_argument("--samples", type=int, default=1 << 20)
    parser.add_argument("--examples", type=int, default=EXAMPLES, help="how many lines of each run get an example")
    parser.add_argument("--mode", action="append", help="a mode's options, in place of the three usual modes")
    parser.add_argument("--flags", default="", help="more options for both compilers, such as -DNAN_BITS")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    modes = [f"{mode} {options.flags}".strip() for mode in options.mode or MODES]
    runs = [*((source, flag + mode) for mode in modes for source, flag in ARITHMETIC), (TEXTURES, "")]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        return sum(pool.map(lambda run: check(*run, options, Path(folder)), runs)) > 0


if __name__ == "__main__":
    sys.exit(main())
