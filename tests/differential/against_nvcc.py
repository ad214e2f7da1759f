#!/usr/bin/env python3
"""Builds kernels with briskcc and with nvcc, runs both on the GPU, and lists the results that differ.

It checks the math API, the intrinsics and half arithmetic on a million arguments each, in each mode of floating-point
arithmetic and through each back end; then the same on constants, which the compiler folds; then textures and surfaces.
Functions that differ only in which NaN they give are listed, but pass.
"""

import argparse
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpu import Gpu

BUILTIN = Path(__file__).resolve().parent.parent / "builtin"
ARITHMETIC = ["Inputs/math.cu", "intrinsics.cu", "Inputs/narrow.cu", "Inputs/narrow.cu -DBFLOAT"]
MODES = ["", "-ftz=true", "--use_fast_math"]
FOLDED_SAMPLES = 96
SEARCHED_SAMPLES = 1 << 14  # for an example of a difference
# As in digest.h.
REQUEST = struct.Struct("=IIQ")
RECORD = struct.Struct("=Q3f4x3d2Q3Ii")
BLOCKS = 128


class Comparison:
    def __init__(self) -> None:
        self.gpu = Gpu()
        self.records = self.gpu.allocate(SEARCHED_SAMPLES * RECORD.size)

    def run(self, cubin: Path, request: bytes, keeps_nan_bits: bool) -> list[str]:
        variables = {"request": request, "keeps_nan_bits": bytes([keeps_nan_bits])}
        return self.gpu.run(cubin, "_Z4testv", BLOCKS, 256, variables).splitlines()

    def differences(self, cubins: list[Path], samples: int, keeps_nan_bits: bool) -> tuple[int, dict[int, str]]:
        """The number of functions, and by line the names of those that differ."""
        expected, found = (self.run(cubin, REQUEST.pack(samples, 0, 0), keeps_nan_bits) for cubin in cubins)
        if not found:
            return 0, {0: "no output"}
        lines = enumerate(zip(expected, found))
        return len(found), {line: ours.rpartition(" ")[0] for line, (theirs, ours) in lines if theirs != ours}

    def example(self, cubins: list[Path], samples: int, line: int, keeps_nan_bits: bool) -> str:
        samples = min(samples, SEARCHED_SAMPLES)
        results = []
        for cubin in cubins:
            self.run(cubin, REQUEST.pack(samples, line, self.records), keeps_nan_bits)
            results.append(RECORD.iter_unpack(self.gpu.read(self.records, samples * RECORD.size)))
        wrong = [(expected, found[0]) for expected, found in zip(*results) if expected[0] != found[0]]
        if not wrong:
            return f"none among the first {samples}"
        (expected, *arguments), found = wrong[0]
        named = " ".join(f"{name}={value!r}" for name, value in zip("fghxyzlmabcn", arguments))
        return f"{len(wrong)} of {samples}, such as {found:#x} for {expected:#x} with {named}"

    def report(self, title: str, cubins: list[Path], samples: int) -> bool:
        """Returns whether the two agree."""
        count, wrong = self.differences(cubins, samples, False)
        inexact = self.differences(cubins, samples, True)[1]
        print(f"{title}: {len(wrong)} of {count} differ, and {len(inexact) - len(wrong)} more in a NaN's bits")
        for line, name in inexact.items():
            kind = "" if line in wrong else "NaN: "
            print(f"  {kind}{name}: {self.example(cubins, samples, line, line not in wrong)}", flush=True)
        return not wrong


def build(compiler: str | Path, arguments: str, folder: Path) -> Path:
    output = Path(tempfile.mkdtemp(dir=folder)) / "output"
    subprocess.run([compiler, "-w", *arguments.split(), "-o", output], cwd=BUILTIN, check=True)
    return output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--briskcc", type=Path, default=BUILTIN.parent.parent / "build/briskcc")
    parser.add_argument("--arch", default="native")
    parser.add_argument("--backends", default="ptxas,auto", help="auto is Brisk's own, where that covers the code")
    parser.add_argument("--samples", type=int, default=1 << 20)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    briskcc = options.briskcc.resolve()
    variants = {f"--backend={backend}": options.samples for backend in options.backends.split(",")}
    variants[f"-DFOLDED -DSAMPLES={FOLDED_SAMPLES}"] = FOLDED_SAMPLES
    comparison = Comparison()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(options.jobs) as pool:
        folder, runs = Path(name), []
        for source in ARITHMETIC:
            for mode in MODES:
                arguments = f"-arch={options.arch} -cubin {source} {mode}"
                theirs = pool.submit(build, "nvcc", arguments, folder)
                for flags, samples in variants.items():
                    ours = pool.submit(build, briskcc, f"{arguments} {flags}", folder)
                    runs.append((f"{source} {mode} {flags}", [theirs, ours], samples))
        textures = f"-arch={options.arch} Inputs/textures.cu"
        programs = [pool.submit(build, compiler, textures, folder) for compiler in ("nvcc", briskcc)]
        agreements = [comparison.report(title, [job.result() for job in jobs], count) for title, jobs, count in runs]
        expected, found = (subprocess.check_output(program.result(), timeout=60) for program in programs)
        print("textures and surfaces:", "the same" if expected == found else "different")
    return not all(agreements) or expected != found


if __name__ == "__main__":
    sys.exit(main())
