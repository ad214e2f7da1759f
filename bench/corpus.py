#!/usr/bin/env python3
"""Builds and runs a folder of CUDA programs with briskcc and with nvcc, and groups the failures by cause.

    bench/corpus.py --goal run --flags="-I$PWD/samples/Common" samples/

Only programs that nvcc builds count, and nvcc's results are kept in the work folder, so a second run costs only Brisk's
share. A run's result is what it prints and the files that it writes in its folder, less the lines about time; numbers
with a fraction may differ by a part in 10,000. Kernel times come from CUPTI: each kernel's median times its launches.
"""

import argparse
import hashlib
import json
import math
import os
import re
import resource
import select
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import Event, Semaphore

from corpus_programs import Program, find_programs, read

ROOT = Path(__file__).resolve().parent.parent
TIMING = re.compile(
    r"time|elapsed|took|(\b|\d)[mun]?s(ec(ond)?s?)?\b|flop|[GMT]i?B/s|bandwidth|throughput|speed|/s\b|per sec|\brate\b",
    re.IGNORECASE,
)
NUMBER = re.compile(r"(-?\d+\.\d*(?:[eE][-+]?\d+)?|-?\d+[eE][-+]\d+)")
COMPARED_BYTES = 1 << 16  # of each file, and of each end of the output
INTERRUPTED = Event()


@dataclass
class Step:
    """One run of a compiler or of a program."""

    status: int | None  # None: it ran out of time
    output: str
    seconds: float
    processor_seconds: float = 0
    kernels: dict[str, float] = field(default_factory=dict)  # microseconds, by name


@dataclass
class Verdict:
    program: Program
    cause: str = ""  # empty if Brisk did as nvcc does
    detail: str = ""
    counts: bool = True  # false if nvcc fails too
    speedups: tuple[float, float] | None = None  # by the clock, and in processor time
    kernel_ratio: float | None = None

    def __str__(self) -> str:
        ratio = f" kernels {self.kernel_ratio:.2f}x" if self.kernel_ratio else ""
        ratio += " builds {:.1f}x {:.1f}x".format(*self.speedups) if self.speedups else ""
        return f"{self.program.name}: {self.cause or 'ok' if self.counts else 'left out'}{ratio} {self.detail[:400]}"


def wait_for(process: subprocess.Popen[bytes], deadline: float) -> tuple[int | None, float]:
    """The status, or None at the deadline, and the processor time of the process and its children."""
    handle, ended = os.pidfd_open(process.pid), False
    while not ended and time.perf_counter() < deadline and not INTERRUPTED.is_set():
        ended = bool(select.select([handle], [], [], 0.2)[0])
    os.close(handle)
    if not ended:
        os.killpg(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if INTERRUPTED.is_set():
        raise InterruptedError  # so that the step is not remembered as a failure
    return process.returncode if ended else None, usage.ru_utime + usage.ru_stime


def execute(command: list[str], folder: Path, limit: float, variables: dict[str, str] | None = None) -> Step:
    with tempfile.TemporaryFile("w+", errors="replace") as file:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | (variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
        status, processor_seconds = wait_for(process, start + limit)
        seconds = time.perf_counter() - start
        file.seek(0)
        output = file.read() if status is not None else ""
    if len(output) > 2 * COMPARED_BYTES:
        lines = output.splitlines(keepends=True)
        output = "".join(lines[: COMPARED_BYTES // 100] + lines[-COMPARED_BYTES // 100 :])
    return Step(status, output, seconds, processor_seconds)


def describe_failure(step: Step) -> tuple[str, str]:
    """A cause that other programs can share, with names and numbers left out, and the line that it comes from."""
    if step.status is None or step.status < 0:
        return "no answer in time" if step.status is None else signal.Signals(-step.status).name, ""
    found = re.search(r"^.*?(?:error|fatal|undefined reference) *:? (.*)", step.output, re.MULTILINE)
    if not found:
        return f"exit status {step.status}", repr(step.output.strip()[-200:])
    return re.sub(r"\d+", "N", re.sub(r"['‘`\"].*?['’\"]", "_", found[1])), found[0]


def same_line(got: str, wanted: str) -> bool:
    ours, theirs = NUMBER.split(got), NUMBER.split(wanted)
    numbers = zip(ours[1::2], theirs[1::2], strict=True)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-5) for a, b in numbers
    )


def without_times(text: str) -> list[str]:
    """A time may also stand alone, under its label."""
    lines = text.splitlines()
    return [
        line
        for above, line in zip(["", *lines], lines, strict=False)
        if not TIMING.search(line) and not (TIMING.search(above) and above.endswith(":") and NUMBER.fullmatch(line))
    ]


def first_difference(got: str, wanted: str, wanted_again: str) -> str:
    """Skips lines about time, and lines that differ between two runs of nvcc's build."""
    ours, theirs, again = map(without_times, (got, wanted, wanted_again))
    for our_line, line, other in zip(ours, theirs, again, strict=False):
        if line == other and not same_line(our_line, line):
            return f"{our_line[:150]!r}, not {line[:150]!r}"
    return f"{len(ours)} lines, not {len(theirs)}" if len(ours) != len(theirs) == len(again) else ""


def modification_times(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in sorted(folder.iterdir()) if path.is_file()}


def describe_file(path: Path) -> str:
    """The start of a text, or a digest of anything else."""
    data = path.read_bytes()
    start = data[:COMPARED_BYTES].rpartition(b"\n")[0]
    is_text = start and start.isascii() and b"\0" not in start
    return f"\n{path.name}: {start.decode() if is_text else hashlib.sha256(data).hexdigest()}\n"


def read_kernel_times(path: Path) -> dict[str, float]:
    launches = defaultdict(list)
    for nanoseconds, name in re.findall(r"^(\d+) (.*)\n", read(path), re.MULTILINE):
        launches[name].append(int(nanoseconds) / 1e3)
    path.unlink(missing_ok=True)
    return {name: statistics.median(times) * len(times) for name, times in launches.items()}


def compare_kernels(verdict: Verdict, ours: dict[str, float], theirs: dict[str, float]) -> None:
    if not ours or not theirs:
        return
    verdict.kernel_ratio = sum(ours.values()) / sum(theirs.values())
    worst = max(ours.keys() & theirs.keys(), key=lambda name: ours[name] - theirs[name], default=None)
    if worst and verdict.kernel_ratio > 1.1:
        verdict.detail = f"{ours[worst]:.0f} us, not {theirs[worst]:.0f}, in {worst}"


def build_timer(work: Path, nvcc: str) -> Path:
    library = work / "kernel_times.so"
    source = Path(__file__).with_name("kernel_times.c")
    subprocess.run([*shlex.split(nvcc), "-shared", "-Xcompiler=-fPIC", source, "-lcupti", "-o", library], check=True)
    return library


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.gpu = Semaphore(options.runs)
        options.work.mkdir(parents=True, exist_ok=True)
        self.timer = build_timer(options.work, options.nvcc) if options.kernels else None

    def folder(self, program: Program) -> Path:
        texts = [read(program.folder / source) for source in program.sources]
        key = json.dumps([self.options.flags, program.flags, program.arguments, *texts]).encode()
        folder: Path = self.options.work / f"{Path(program.name).stem}-{hashlib.sha256(key).hexdigest()[:12]}"
        folder.mkdir(exist_ok=True)
        return folder

    def remembered(self, program: Program, name: str, make: Callable[[], Step]) -> Step:
        record = self.folder(program) / f"{name}.json"
        if not record.exists():
            record.write_text(json.dumps(asdict(make())))
        return Step(**json.loads(record.read_text()))

    def build(self, program: Program, compiler: str) -> Step:
        """`compiler` is "briskcc" or "nvcc", and names the output too."""
        output, goal = self.folder(program) / compiler, self.options.goal
        flags = [*program.flags, *shlex.split(self.options.flags)]
        command = [*shlex.split(getattr(self.options, compiler)), *flags, "-o", str(output)]
        if goal in ("link", "run"):
            return execute([*command, *program.sources], program.folder, self.options.limit)
        total = Step(0, "", 0)
        for source in program.sources:
            if (source.endswith(".cu") or "-x=cu" in flags) and total.status == 0:
                step = execute([*command, f"-{goal}", source], program.folder, self.options.limit)
                step.seconds += total.seconds
                step.processor_seconds += total.processor_seconds
                total = step
        output.unlink(missing_ok=True)
        return total

    def run(self, program: Program, compiler: str) -> Step:
        """Both builds run under one name, since programs print theirs."""
        folder = self.folder(program)
        if not (folder / compiler).exists() and (built := self.build(program, compiler)).status != 0:
            return built
        shutil.copy(folder / compiler, folder / "program")
        variables = {"CUDA_INJECTION64_PATH": str(self.timer), "KERNEL_TIMES": f"{folder}/times"} if self.timer else {}
        with self.gpu:
            before = modification_times(program.folder)
            step = execute([f"{folder}/program", *program.arguments], program.folder, self.options.run_limit, variables)
            written = [path for path, when in modification_times(program.folder).items() if before.get(path) != when]
            step.output = step.output.replace(str(folder), "") + "".join(map(describe_file, written))
        step.kernels = read_kernel_times(folder / "times")
        return step

    def compare_runs(self, verdict: Verdict) -> Verdict:
        program = verdict.program
        theirs = self.remembered(program, "run", lambda: self.run(program, "nvcc"))
        if theirs.status != 0:
            return Verdict(program, *describe_failure(theirs), counts=False)
        if self.timer and not theirs.kernels:
            return Verdict(program, detail="no kernel ran", counts=False)
        ours = self.run(program, "briskcc")
        (self.folder(program) / "briskcc-run.json").write_text(json.dumps(asdict(ours)))  # to look into a failure
        if ours.status != 0:
            return Verdict(program, f"the program failed: {describe_failure(ours)[0]}", repr(ours.output[-200:]))
        if first_difference(ours.output, theirs.output, theirs.output):
            again = self.remembered(program, "run-again", lambda: self.run(program, "nvcc"))
            if difference := first_difference(ours.output, theirs.output, again.output):
                return Verdict(program, "wrong result", difference)
        compare_kernels(verdict, ours.kernels, theirs.kernels)
        return verdict

    def judge(self, program: Program) -> Verdict:
        goal = self.options.goal
        ours = self.build(program, "briskcc")
        verdict = Verdict(program, *describe_failure(ours)) if ours.status != 0 else Verdict(program)
        if self.options.alone or not (verdict.cause or self.options.time or goal == "run"):
            return verdict
        theirs = self.remembered(program, "link" if goal == "run" else goal, lambda: self.build(program, "nvcc"))
        if theirs.status != 0:
            return Verdict(program, *describe_failure(theirs), counts=False)
        if verdict.cause:
            return verdict
        verdict.speedups = theirs.seconds / ours.seconds, theirs.processor_seconds / ours.processor_seconds
        return self.compare_runs(verdict) if goal == "run" else verdict


def report(verdicts: list[Verdict], examples: int) -> bool:
    counted = [verdict for verdict in verdicts if verdict.counts]
    causes = defaultdict(list)
    for verdict in counted:
        if verdict.cause:
            causes[verdict.cause].append(verdict)
    for cause, failures in sorted(causes.items(), key=lambda item: -len(item[1])):
        print(f"\n{len(failures):4}  {cause}")
        for failure in failures[:examples]:
            print(f"      {failure.program.name}: {failure.detail[:300]}")
    passed = sum(not verdict.cause for verdict in counted)
    print(f"\n{passed} of {len(counted)} programs pass; {len(verdicts) - len(counted)} more fail with nvcc too")
    if speedups := [verdict.speedups for verdict in counted if verdict.speedups]:
        wall, processor = map(statistics.geometric_mean, zip(*speedups, strict=True))
        print(f"briskcc builds {len(speedups)} of them {wall:.1f}x as fast as nvcc, {processor:.1f}x in processor time")
    if ratios := [verdict.kernel_ratio for verdict in counted if verdict.kernel_ratio]:
        print(f"the kernels of {len(ratios)} take {statistics.geometric_mean(ratios):.2f}x the time of nvcc's")
    return 0 < passed == len(counted)


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--goal", choices=["ptx", "cubin", "c", "link", "run"], default="link")
    parser.add_argument("--flags", default="", help="options for both compilers; paths in them must be absolute")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--briskcc", default=shlex.quote(str(ROOT / "build/briskcc")), help="the command, with options")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--only", default="", help="a pattern that the names of programs must hold")
    parser.add_argument("--every", type=int, default=1, help="take one program in so many, as a sample")
    parser.add_argument("--arguments", type=Path, help="a file of lines 'program arguments...', for other runs")
    parser.add_argument("--time", action="store_true", help="build with nvcc even where Brisk succeeds, and compare")
    parser.add_argument("--kernels", action="store_true", help="compare the times of kernels too")
    parser.add_argument("--alone", action="store_true", help="leave nvcc out, and count every program")
    parser.add_argument("--work", type=Path, default=ROOT / "build/corpus")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="programs worked on at once")
    parser.add_argument("--runs", type=int, default=1, help="programs on the GPU at once")
    parser.add_argument("--limit", type=float, default=300, help="seconds for a build")
    parser.add_argument("--run-limit", type=float, default=30, help="seconds for a run")
    parser.add_argument("--examples", type=int, default=3, help="programs shown for each cause")
    options = parser.parse_args(arguments)
    options.work = options.work.resolve()
    options.flags += f" -arch={options.arch}"
    return options


def choose_programs(options: argparse.Namespace) -> list[Program]:
    lines = map(shlex.split, options.arguments.read_text().splitlines() if options.arguments else [])
    arguments = {words[0]: words[1:] for words in lines if words}
    found = [program for folder in options.folders for program in find_programs(folder.resolve())]
    for program in found:
        program.arguments = arguments.get(program.name, program.arguments)
    return [program for program in found if re.search(options.only, program.name)][:: options.every]


def judge_all(programs: list[Program], options: argparse.Namespace) -> list[Verdict]:
    """An interrupt ends the running commands, and gives the verdicts so far."""
    verdicts = []
    comparison = Comparison(options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            for judged in as_completed([pool.submit(comparison.judge, program) for program in programs]):
                print(judged.result(), file=sys.stderr, flush=True)
                verdicts.append(judged.result())
        except KeyboardInterrupt:
            print(f"interrupted after {len(verdicts)} of {len(programs)} programs")
        finally:
            INTERRUPTED.set()
            pool.shutdown(cancel_futures=True)
    return verdicts


def main() -> int:
    options = parse_options(sys.argv[1:])
    programs = choose_programs(options)
    if not programs:
        sys.exit("found no program: no folder has a .cu file and a main function")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    verdicts = judge_all(programs, options)
    return 0 if report(verdicts, options.examples) and len(verdicts) == len(programs) else 1


if __name__ == "__main__":
    sys.exit(main())
