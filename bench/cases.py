#!/usr/bin/env python3
"""Measures compile time, peak memory and, with a GPU, kernel time: Brisk beside NVRTC's modes and nvcc, in one run.

The libraries are timed in a fresh process for each case, on a source that differs from run to run. Their memory is
what the process grew by. The compilers are timed as whole processes. Ratios are geometric means over a set.
"""

import argparse
import ctypes
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SETS = ("everyday", "huge", "reported", "further", "filled")
NVRTC_MODES = {"NVRTC": [], "-Ofc=min": ["-Ofc=min"], "-Ofc=max": ["-Ofc=max"]}


@dataclass
class Figure:
    milliseconds: float
    megabytes: float | None = None


Measure = Callable[[Path], Figure | None]


def compile_once(nvrtc: ctypes.CDLL, source: bytes, options: list[str]) -> float:
    source += b"\n__device__ long long salt_%d;\n" % time.time_ns()
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    arguments = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    kind = "PTX" if any("compute_" in option for option in options) else "CUBIN"
    start = time.perf_counter()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"case.cu", 0, None, None)
    if nvrtc.nvrtcCompileProgram(program, len(options), arguments):
        sys.exit(1)
    nvrtc[f"nvrtcGet{kind}Size"](program, ctypes.byref(size))
    nvrtc[f"nvrtcGet{kind}"](program, ctypes.create_string_buffer(size.value))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return (time.perf_counter() - start) * 1e3


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure_in_this_process(library: str, case: str, *options: str) -> None:
    before = peak_megabytes()
    nvrtc = ctypes.CDLL(library)
    compile_once(nvrtc, b"__global__ void warm_up() {}", list(options))
    times: list[float] = []
    while len(times) < 15 and sum(times) < 500:
        times.append(compile_once(nvrtc, Path(case).read_bytes(), list(options)))
    print(json.dumps([statistics.median(times), peak_megabytes() - before]))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.briskcc = options.build / "briskcc"
        self.cuda = Path(subprocess.check_output([self.briskcc, "--print-cuda-path"], text=True).strip())
        self.results: dict[str, dict[str, dict[str, object]]] = {}

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str] | None:
        """timeout(1) ends a compiler's stages along with it."""
        limited = ["timeout", "-k1", str(self.options.limit), *map(str, command)]
        done = subprocess.run(limited, capture_output=True, text=True, errors="replace", check=False)
        return None if done.returncode else done

    def library(self, path: Path, *flags: str) -> Measure:
        def measure(case: Path) -> Figure | None:
            includes = [f"-I{self.cuda}/include", f"-I{self.cuda}/include/cccl"]
            done = self.run(sys.executable, __file__, "--child", path, case, *includes, *flags)
            return Figure(*json.loads(done.stdout)) if done else None

        return measure

    def process(self, *command: str | Path) -> Measure:
        def measure(case: Path) -> Figure | None:
            times: list[float] = []
            while len(times) < 5 and sum(times) < 500:
                start = time.perf_counter()
                if not self.run(*command, f"-arch={self.options.arch}", case, "-o", self.scratch / "output"):
                    return None
                times.append((time.perf_counter() - start) * 1e3)
            return Figure(min(times))

        return measure

    def kernel(self, *command: str | Path) -> Measure:
        def measure(case: Path) -> Figure | None:
            program = self.scratch / "program"
            done = self.run(*command, f"-arch={self.options.arch}", case, "-o", program) and self.run(program, "big")
            return Figure(float(re.findall(r"kernel_ms (\S+)", done.stderr)[0])) if done else None

        return measure

    def tables(self) -> dict[str, dict[str, Measure]]:
        """The first column of each is Brisk's."""
        ours, nvcc = self.options.build / "libnvrtc.so.13", self.cuda / "bin/nvcc"
        theirs = next(self.cuda.glob("lib*/libnvrtc.so.1?"), self.cuda / "lib/libnvrtc.so")
        tables = {}
        for name, architecture in (("ptx", self.options.arch.replace("sm", "compute")), ("cubin", self.options.arch)):
            flag = f"-arch={architecture}"
            modes = {mode: self.library(theirs, flag, *flags) for mode, flags in NVRTC_MODES.items()}
            tables[name] = {"Brisk": self.library(ours, flag), **modes}
        for name, flag in (("process", "-cubin"), ("object", "-c")):
            tables[name] = {"briskcc": self.process(self.briskcc, flag), "nvcc": self.process(nvcc, flag)}
        if shutil.which("nvidia-smi"):
            modes = {mode.replace("NVRTC", "nvcc"): self.kernel(nvcc, *flags) for mode, flags in NVRTC_MODES.items()}
            tables["kernel"] = {"Brisk": self.kernel(self.briskcc), **modes}
        return tables

    def print_table(self, title: str, columns: dict[str, Measure], cases: list[Path]) -> None:
        print(f"\n{title:32}" + "".join(f"{name:>24}" for name in columns), flush=True)
        rows = []
        for case in cases:
            rows.append([measure(case) for measure in columns.values()])
            print(f"  {case.stem:30}" + "".join(f"{describe(figure):>24}" for figure in rows[-1]), flush=True)
            figures = {name: figure and asdict(figure) for name, figure in zip(columns, rows[-1], strict=True)}
            self.results.setdefault(title, {})[case.stem] = dict(figures)
        ratios = [describe_ratio([(row[0], row[i]) for row in rows]) for i in range(len(columns))]
        print(f"  {'time, against Brisk':30}" + "".join(f"{ratio:>24}" for ratio in ratios))


def describe(figure: Figure | None) -> str:
    if not figure:
        return "failed or too slow"
    return f"{figure.milliseconds:.2f} ms" + (f" {figure.megabytes:5.0f} MB" if figure.megabytes is not None else "")


def describe_ratio(pairs: list[tuple[Figure | None, Figure | None]]) -> str:
    ratios = [theirs.milliseconds / ours.milliseconds for ours, theirs in pairs if ours and theirs]
    share = f" ({len(ratios)} of {len(pairs)})" if len(ratios) < len(pairs) else ""
    return f"{statistics.geometric_mean(ratios):.2f}x{share}" if ratios else "-"


def main() -> None:
    titles = {
        "ptx": "to PTX in process",
        "cubin": "to cubin in process",
        "process": "-cubin",
        "object": "-c",
        "kernel": "kernel time",
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--tables", nargs="+", choices=titles, default=list(titles))
    parser.add_argument("--only", default="", help="a pattern that the names of cases must hold")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one measurement")
    parser.add_argument("--json", type=Path, help="save the figures here too")
    options = parser.parse_args()
    os.environ.update(CUDA_CACHE_DISABLE="1", BRISK_FALLBACK="0")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.sets:
            cases = [
                case
                for case in sorted((ROOT / "tests/cases" / name).glob("*.cu"))
                if re.search(options.only, case.stem)
            ]
            for table, columns in bench.tables().items():
                if cases and table in options.tables:
                    bench.print_table(f"{name}: {titles[table]}", columns, cases)
    if options.json:
        options.json.write_text(json.dumps(bench.results, indent=1))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        measure_in_this_process(*sys.argv[2:])
    else:
        main()
