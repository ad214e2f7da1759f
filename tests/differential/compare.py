"""Runs generated programs through several builds, and reports those whose results differ from the first build's.

compare.py --count 1000                   -O0, -O3 and the native back end, on the emulator
compare.py --count 5000 --gpu             nvcc against both back ends, at full occupancy
compare.py --seed 17 --count 1 --reduce   makes a failing program small
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import programs

# What nvcc makes of the source first, if anything, and Brisk's options. A name with "gpu-" in front runs on the GPU.
NATIVE = ["--backend=native", "--verify-ir"]
BUILDS = {
    "O0": ("", ["-O0", "--verify-ir"]),
    "O3": ("", ["-O3", "--verify-ir"]),
    "native": ("", NATIVE),
    "native-O0": ("", [*NATIVE, "-O0"]),
    "native-32": ("", [*NATIVE, "-maxrregcount=32"]),
    "ptxas": ("", ["--backend=ptxas"]),
    "nvcc": ("cubin", []),
    "nvcc-ptx": ("ptx", []),
    "nvcc-native": ("ptx", NATIVE),
}
EMULATED_BUILDS = "O0,O3,native,native-32"
GPU_BUILDS = "gpu-nvcc,gpu-native,gpu-native-32,gpu-ptxas"
COPIES = 1585  # of a program's blocks on a GPU, which is enough to fill it; odd, so that their sum loses nothing
THREADS = programs.BLOCKS * programs.BLOCK
WORD = 2**64

Kernels = dict[str, str]  # sources, by name
Outcome = tuple[int, ...] | str  # each thread's result, or what went wrong


def execute(command: list[str], seconds: float) -> str:
    """Returns what went wrong, if anything."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return "it does not end"
    lines = done.stderr.splitlines()
    first = next((i for i, line in enumerate(lines) if "error" in line or line.startswith("brisk")), len(lines))
    message = " ".join(line.strip() for line in lines[first : first + 3] if not line.startswith("note:"))
    return f"status {done.returncode}: {message[:400]}" if done.returncode else ""


def run_together(arguments: argparse.Namespace, build: str, kernels: Kernels) -> tuple[list[Outcome], str]:
    """Returns the outcomes of the kernels that ran to their end, and what stopped the next one."""
    on_gpu, (from_nvcc, options) = build.startswith("gpu-"), BUILDS[build.removeprefix("gpu-")]
    copies, seconds = COPIES if on_gpu else 1, arguments.timeout * (1 + len(kernels) / 10)
    with tempfile.TemporaryDirectory() as folder:
        source, inputs, record = (Path(folder, name) for name in ("programs.cu", "inputs", "record"))
        source.write_text(programs.PRELUDE + "".join(kernels.values()))
        inputs.write_bytes(programs.inputs())
        record.touch()
        if from_nvcc:
            image = source.with_suffix(f".{from_nvcc}")
            nvcc = ["nvcc", "-w", "-arch=sm_90", f"-{from_nvcc}", "-fmad=false", str(source), "-o", str(image)]
            if problem := execute(nvcc, 10 * seconds):
                return [], problem
            source = image
        command = [str(arguments.build / "tools/brisk-run"), str(source), *options, *["-fmad=false"] * (not from_nvcc)]
        command += [f"--grid={programs.BLOCKS * copies}", f"--block={programs.BLOCK}", *["--gpu"] * on_gpu]
        command += [f"--in=u64:{programs.INPUTS}:@{inputs}", f"--out=u64:{THREADS}", f"--record={record}"]
        problem = execute([*command, "--stack=8192", *(f"--kernel={name}" for name in kernels)], seconds)
        results = struct.iter_unpack(f"<{THREADS}Q", record.read_bytes())
    share = pow(copies, -1, WORD)
    return [tuple(word * share % WORD for word in words) for words in results], problem


def run(arguments: argparse.Namespace, build: str, kernels: Kernels) -> list[Outcome]:
    """A failure before the first result may be any kernel's, and is found by halving."""
    outcomes, problem = run_together(arguments, build, kernels)
    if len(outcomes) < len(kernels) and (outcomes or len(kernels) == 1):
        outcomes.append(problem)
    rest = list(kernels.items())[len(outcomes) :]
    middle = len(rest) if outcomes else len(rest) // 2
    for part in (rest[:middle], rest[middle:]):
        outcomes += run(arguments, build, dict(part)) if part else []
    return outcomes


def difference(expected: Outcome, actual: Outcome) -> str:
    if isinstance(actual, str) or isinstance(expected, str):
        return actual if isinstance(actual, str) else ""
    wrong = [thread for thread in range(THREADS) if expected[thread] != actual[thread]]
    return f"wrong results in {len(wrong)} threads, from thread {wrong[0]}" if wrong else ""


def compare(arguments: argparse.Namespace, builds: list[str], kernels: Kernels) -> dict[str, dict[str, str]]:
    """Gives the problems of each kernel that has any, by build."""
    outcomes = {build: run(arguments, build, kernels) for build in builds}
    problems: dict[str, dict[str, str]] = {}
    for i, name in enumerate(kernels):
        for build in builds:
            if problem := difference(outcomes[builds[0]][i], outcomes[build][i]):
                problems.setdefault(name, {})[build] = problem
    return problems


def kind_of(problem: str) -> str:
    """The first words of a message, without its places and numbers."""
    return " ".join([word for word in problem.split() if word.rstrip(":,").isalpha() and word.islower()][:6])


def write_reduced(arguments: argparse.Namespace, name: str, build: str, problem: str) -> Path:
    program = programs.generate(int(name[1:]))
    builds = [arguments.builds[0], build] if problem.startswith("wrong") else [build]

    def still_fails() -> bool:
        found = compare(arguments, builds, {name: str(program)}).get(name, {})
        return list(found) == [build] and kind_of(found[build]) == kind_of(problem)

    programs.reduce(program, still_fails)
    path = Path(arguments.build, f"{name}.cu")
    path.write_text(f"// {build}: {problem}\n{programs.PRELUDE}{program}")
    return path


def check_batch(arguments: argparse.Namespace, seeds: range) -> list[str]:
    """Returns a report for each program that fails."""
    kernels = {f"p{seed}": str(programs.generate(seed)) for seed in seeds}
    reports = []
    for name, problems in compare(arguments, arguments.builds, kernels).items():
        lines = [f"seed {name[1:]}", *(f"    {build}: {problem}" for build, problem in problems.items())]
        if arguments.reduce:
            lines.append(f"    reduced to {write_reduced(arguments, name, *next(iter(problems.items())))}")
        reports.append("\n".join(lines))
    return reports


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--gpu", action="store_true", help=f"the same as --builds {GPU_BUILDS}")
    parser.add_argument("--builds", help=f"a list with commas, from: {', '.join(BUILDS)}; gpu-NAME runs on the GPU")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--batch", type=int, default=50, help="programs in one file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=20, help="seconds for one program")
    parser.add_argument("--reduce", action="store_true", help="write each failure, made small, to the build folder")
    arguments = parser.parse_args()
    arguments.builds = (arguments.builds or (GPU_BUILDS if arguments.gpu else EMULATED_BUILDS)).split(",")
    if unknown := [build for build in arguments.builds if build.removeprefix("gpu-") not in BUILDS]:
        parser.error(f"there is no build named {unknown[0]}")

    seeds = range(arguments.seed, arguments.seed + arguments.count)
    batches = [seeds[start : start + arguments.batch] for start in range(0, len(seeds), arguments.batch)]
    failures = 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for reports in pool.map(partial(check_batch, arguments), batches):
            failures += len(reports)
            for report in reports:
                print(report, flush=True)
    print(f"{len(seeds) - failures} of {len(seeds)} programs agree: {', '.join(arguments.builds)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
