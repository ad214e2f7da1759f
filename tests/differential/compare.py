#!/usr/bin/env python3
"""Runs generated programs through several builds, and reports those whose results differ from the first build's.

compare.py --count 1000                   -O0, -O3 and the native back end, on the emulator
compare.py --count 2500 --gpu             nvcc against the native back end, at full occupancy
compare.py --seed 17 --count 1 --reduce   makes a failing program small
"""

import argparse
import hashlib
import os
import signal
import struct
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import commands
import programs
from dialect import ARGUMENTS, BLOCK, BLOCKS, COPIES, INPUTS, Dialect


@dataclass(frozen=True)
class Build:
    """Each step is the suffix of what it makes, and a command. The options are for compiling what the steps leave.

    Whatever reads the source also gets the options of its dialect.
    """

    options: str = ""
    steps: tuple[tuple[str, str], ...] = ()


NATIVE = "--backend=native --verify-ir"
NVCC = "nvcc -w -arch=sm_90"
BRISK_PTX = (".ptx", "briskcc -w -arch=sm_90 -ptx")
# A name with "gpu-" in front runs on the GPU.
BUILDS = {
    "O0": Build("-O0 --verify-ir"),
    "O3": Build("-O3 --verify-ir"),
    "native": Build(NATIVE),
    "native-O0": Build(f"{NATIVE} -O0"),
    "native-32": Build(f"{NATIVE} -maxrregcount=32"),
    "native-ptx": Build(steps=(BRISK_PTX, (".cubin", "brisk-sass"))),
    "native-waiting": Build(steps=(BRISK_PTX, (".cubin", "brisk-sass -wait-always"))),  # hides a missing stall
    "ptxas": Build("--backend=ptxas"),
    "nvcc": Build(steps=((".cubin", f"{NVCC} -cubin"),)),
    "nvcc-quick": Build(steps=((".cubin", f"{NVCC} -Ofc=mid -cubin"),)),  # takes 40% of the time
    "nvcc-ptx": Build(steps=((".ptx", f"{NVCC} -ptx"),)),
    "nvcc-native": Build(NATIVE, steps=((".ptx", f"{NVCC} -ptx"),)),
}
EMULATED_BUILDS = "O0,O3,native,native-32"
GPU_BUILDS = "gpu-nvcc-quick,gpu-native,gpu-native-32"
THREADS = BLOCKS * BLOCK
WORD = 2**64

Kernels = dict[str, str]  # sources, by name
Outcome = int | str  # a digest of the threads' results, or what went wrong
Known = dict[int, int]  # the first build's outcomes, by the digest of the source


def digest(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


def dialect_of(name: str) -> Dialect:
    return next(dialect for dialect in programs.DIALECTS.values() if dialect.letter == name[0])


def problem_of(done: commands.Result) -> str:
    """What went wrong, if anything."""
    if done.stderr == commands.TIMED_OUT:
        return done.stderr
    if done.returncode == -signal.SIGALRM:
        return "the kernel does not end"
    lines = done.stderr.splitlines()
    first = next((i for i, line in enumerate(lines) if "error" in line or line.startswith("brisk")), len(lines))
    message = " ".join(line.strip() for line in lines[first : first + 3] if not line.startswith("note:"))
    return f"status {done.returncode}: {message[:400]}" if done.returncode else ""


def run_together(arguments: argparse.Namespace, name: str, kernels: Kernels) -> tuple[list[Outcome], str]:
    """Returns the outcomes of the kernels that ran to their end, and what stopped the next one."""
    on_gpu, build = name.startswith("gpu-"), BUILDS[name.removeprefix("gpu-")]
    copies, seconds = COPIES if on_gpu else 1, arguments.timeout * (10 + len(kernels))
    dialect = dialect_of(min(kernels))
    options = dialect.options
    with tempfile.TemporaryDirectory() as folder:
        source, inputs, record = (Path(folder, name) for name in ("programs.cu", "inputs", "record"))
        source.write_text(dialect.prelude + "".join(kernels.values()))
        inputs.write_bytes(programs.inputs())
        record.touch()
        for suffix, step in build.steps:
            command: commands.Command = [*step.split(), *options, source, "-o", source.with_suffix(suffix)]
            if problem := problem_of(commands.run(command, seconds)):
                return [], problem
            source, options = source.with_suffix(suffix), []
        command = ["brisk-run", str(source), *build.options.split(), *options]
        command += [f"--grid={BLOCKS * copies}", f"--block={BLOCK}"]
        command += [f"--in=u64:{INPUTS}:@{inputs}", f"--out=u64:{THREADS}", f"--record={record}"]
        command += [f"--arg={argument}" for argument in ARGUMENTS]
        command += ["--stack=4096", f"--seconds={arguments.timeout}", *(f"--kernel={name}" for name in kernels)]
        problem = problem_of((commands.run_on_gpu if on_gpu else commands.run)(command, seconds))
        results = struct.iter_unpack(f"<{THREADS}Q", record.read_bytes())
    share = pow(copies, -1, WORD)
    return [digest(struct.pack(f"<{THREADS}Q", *(word * share % WORD for word in row))) for row in results], problem


def run(arguments: argparse.Namespace, build: str, kernels: Kernels) -> list[Outcome]:
    """A failure before the first result may be any kernel's, and is found by halving."""
    if not kernels:
        return []
    outcomes, problem = run_together(arguments, build, kernels)
    if len(outcomes) < len(kernels) and (outcomes or len(kernels) == 1):
        outcomes.append(problem)
    rest = list(kernels.items())[len(outcomes) :]
    middle = len(rest) if outcomes else len(rest) // 2
    for part in (rest[:middle], rest[middle:]):
        outcomes += run(arguments, build, dict(part))
    return outcomes


def key_of(name: str, source: str) -> int:
    return digest((dialect_of(name).prelude + source).encode())


def compare(
    arguments: argparse.Namespace, builds: list[str], kernels: Kernels, known: Known
) -> dict[str, dict[str, str]]:
    """Gives the problems of each kernel that has any, by build, and adds to what is known."""
    problems: dict[str, dict[str, str]] = {}
    unknown = {name: source for name, source in kernels.items() if key_of(name, source) not in known}
    for build in builds:
        chosen = unknown if build == builds[0] else kernels
        for (name, source), outcome in zip(chosen.items(), run(arguments, build, chosen), strict=True):
            if isinstance(outcome, str):
                problems.setdefault(name, {})[build] = outcome
            elif build == builds[0]:
                known[key_of(name, source)] = outcome
            elif known.get(key_of(name, source), outcome) != outcome:
                problems.setdefault(name, {})[build] = "wrong results"
    return problems


def kind_of(problem: str) -> str:
    """The first words of a message, without its places and numbers."""
    return " ".join([word for word in problem.split() if word.rstrip(":,").isalpha() and word.islower()][:6])


def write_reduced(arguments: argparse.Namespace, name: str, build: str, problem: str) -> Path:
    dialect = dialect_of(name)
    program = programs.generate(dialect, int(name[1:]))
    builds = [arguments.builds[0], build] if problem.startswith("wrong") else [build]

    path = Path(arguments.output, f"{name}.cu")

    def still_fails() -> bool:
        found = compare(arguments, builds, {name: program.text()}, {}).get(name, {})
        fails = list(found) == [build] and kind_of(found[build]) == kind_of(problem)
        if fails:
            path.write_text(f"// {build}: {problem}\n{dialect.prelude}{program.text()}")
        return fails

    if still_fails():
        programs.reduce(dialect, program, still_fails)
    return path


def check_batch(arguments: argparse.Namespace, known: Known, names: list[str]) -> tuple[int, list[str], Known]:
    """Returns how many programs it tried, a report for each that fails, and what it learnt."""
    if time.monotonic() > arguments.deadline:
        return 0, [], {}
    kernels = {name: programs.generate(dialect_of(name), int(name[1:])).text() for name in names}
    learnt, reports = dict(known), []
    for name, problems in compare(arguments, arguments.builds, kernels, learnt).items():
        lines = [f"program {name}", *(f"    {build}: {problem}" for build, problem in problems.items())]
        if arguments.reduce:
            lines.append(f"    reduced to {write_reduced(arguments, name, *next(iter(problems.items())))}")
        reports.append("\n".join(lines))
    return len(names), reports, {key: outcome for key, outcome in learnt.items() if key not in known}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--gpu", action="store_true", help=f"the same as --builds {GPU_BUILDS}")
    parser.add_argument("--builds", help=f"a list with commas, from: {', '.join(BUILDS)}; gpu-NAME runs on the GPU")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=100, help="of seeds; each gives a program in each dialect")
    parser.add_argument("--dialect", choices=programs.DIALECTS, help="use only this one")
    parser.add_argument("--batch", type=int, default=50, help="programs in one file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=int, default=20, help="seconds for one program")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no more programs after this long")
    parser.add_argument("--remember", type=Path, default=Path(os.devnull), help="a file for the first build's results")
    parser.add_argument("--reduce", action="store_true", help="write each failure, made small, to the output folder")
    parser.add_argument("--output", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    arguments.builds = (arguments.builds or (GPU_BUILDS if arguments.gpu else EMULATED_BUILDS)).split(",")
    if unknown := [build for build in arguments.builds if build.removeprefix("gpu-") not in BUILDS]:
        parser.error(f"there is no build named {unknown[0]}")

    arguments.deadline = time.monotonic() + arguments.seconds
    folders = [arguments.build.resolve(), arguments.build.resolve() / "tools", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    return arguments


def main() -> int:
    arguments = read_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    letters = [dialect.letter for name, dialect in programs.DIALECTS.items() if arguments.dialect in (None, name)]
    batches = [
        [f"{letter}{seed}" for seed in seeds[start : start + arguments.batch]]
        for start in range(0, len(seeds), arguments.batch)
        for letter in letters
    ]
    tried = failures = 0
    with arguments.remember.open("a+", buffering=1) as memory, ProcessPoolExecutor(arguments.jobs) as pool:
        memory.seek(0)
        known = {int(key, 16): int(outcome, 16) for key, outcome in map(str.split, memory)}
        for count, reports, learnt in pool.map(partial(check_batch, arguments, known), batches):
            tried, failures = tried + count, failures + len(reports)
            memory.writelines(f"{key:x} {outcome:x}\n" for key, outcome in learnt.items())
            for report in reports:
                print(report, flush=True)
    print(f"{tried - failures} of {tried} programs agree: {', '.join(arguments.builds)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
