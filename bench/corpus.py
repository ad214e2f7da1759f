#!/usr/bin/env python3
"""Builds and runs a folder of CUDA programs with briskcc and with nvcc, and groups the failures by cause.

    bench/corpus.py --goal run --flags="-I samples/Common" samples/

A program is a source with a main function, together with the sources beside it that have none and that nothing
includes. It runs with the arguments of its Makefile's `run` rule, if it has one. Only programs that nvcc builds count,
and nvcc's results are kept in the work folder, so a second run costs only Brisk's share.
"""

import argparse
import hashlib
import json
import math
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock

ROOT = Path(__file__).resolve().parent.parent
SOURCES = (".cu", ".cpp", ".cc", ".c")
MAIN = re.compile(r"\bmain\s*\(\s*(?:\)|int\b|void\b|const\b)")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)
TIMING = re.compile(
    r"time|elapsed|\b[mun]?s(ec(ond)?s?)?\b|flop|[GMT]i?B/s|bandwidth|throughput|speed|/s\b", re.IGNORECASE
)
NUMBER = re.compile(r"(-?\d+\.\d*(?:[eE][-+]?\d+)?)")


@dataclass
class Program:
    name: str
    folder: Path
    sources: list[Path]
    flags: list[str]
    arguments: list[str]


@dataclass
class Step:
    """One run of a compiler or of a program."""

    status: int | None  # None: it ran out of time
    output: str
    seconds: float


@dataclass
class Verdict:
    program: Program
    cause: str = ""  # empty if Brisk did as nvcc does
    detail: str = ""
    counts: bool = True  # false if nvcc fails too
    speedup: float | None = None


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def read_makefile(folder: Path) -> tuple[list[str], list[str]]:
    """The include folders and macros that stand plainly in it, and the arguments of its `run` rule."""
    text = re.sub(r"#.*", "", read(folder / "Makefile")).replace("\\\n", " ")
    flags = [
        word
        for word in text.split()
        if re.fullmatch(r"-I[\w./-]+|-D(?!DEBUG)[\w=.]+|--?[\w-]*(expt|extended)-[\w-]+", word)
    ]
    rule = re.search(r"^run *:.*\n\t(?:\$\(\w+\) +)?\./\S+([^$\n<>|]*)$", text, re.MULTILINE)
    return flags, rule[1].split() if rule else []


def find_programs(root: Path) -> list[Program]:
    programs = []
    for folder in sorted({path.parent for path in root.rglob("*.cu")}):
        texts = {path: read(path) for path in sorted(folder.iterdir()) if path.suffix in (*SOURCES, ".h", ".cuh")}
        included = {Path(name).name for text in texts.values() for name in INCLUDE.findall(text)}
        sources = [path for path in texts if path.suffix in SOURCES and path.name not in included]
        mains = [path for path in sources if MAIN.search(texts[path])]
        helpers = [path for path in sources if path not in mains]
        flags, arguments = read_makefile(folder)
        for main in mains:
            name = (main if len(mains) > 1 else folder).relative_to(root.parent)
            if any(path.suffix == ".cu" for path in (main, *helpers)):
                programs.append(Program(str(name), folder, [main, *helpers], ["-I.", *flags], arguments))
    return programs


def execute(command: list[str], folder: Path, limit: float) -> Step:
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return Step(None, "", limit)
    return Step(process.returncode, output, time.perf_counter() - start)


def describe_failure(step: Step) -> tuple[str, str]:
    """A cause that other programs can share, with names and numbers left out, and the line that it comes from."""
    if step.status is None or step.status < 0:
        return "no answer in time" if step.status is None else signal.Signals(-step.status).name, ""
    found = re.search(r"^.*?(?:error|fatal|undefined reference) *:? (.*)", step.output, re.MULTILINE)
    if not found:
        return f"exit status {step.status}", step.output.strip()[-200:]
    return re.sub(r"\d+", "N", re.sub(r"['‘`\"].*?['’\"]", "_", found[1])), found[0]


def same_line(got: str, wanted: str) -> bool:
    ours, theirs = NUMBER.split(got), NUMBER.split(wanted)
    numbers = zip(ours[1::2], theirs[1::2], strict=True)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-5) for a, b in numbers
    )


def first_difference(got: str, wanted: str, wanted_again: str) -> str:
    """Skips lines about time, and lines that differ between two runs of nvcc's build."""
    ours, theirs, again = (
        [line for line in text.splitlines() if not TIMING.search(line)] for text in (got, wanted, wanted_again)
    )
    if len(ours) != len(theirs) == len(again):
        return f"{len(ours)} lines, not {len(theirs)}"
    for our_line, line, other in zip(ours, theirs, again, strict=False):
        if line == other and not same_line(our_line, line):
            return f"{our_line[:100]!r}, not {line[:100]!r}"
    return ""


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.gpu = Lock()

    def folder(self, program: Program) -> Path:
        key = json.dumps([self.options.goal, self.options.flags, program.flags, *map(read, program.sources)])
        folder: Path = self.options.work / f"{Path(program.name).stem}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def build(self, program: Program, compiler: str, output: Path) -> Step:
        command = [*shlex.split(compiler), *program.flags, *shlex.split(self.options.flags), "-o", str(output)]
        if self.options.goal in ("link", "run"):
            return execute([*command, *(path.name for path in program.sources)], program.folder, self.options.limit)
        total = Step(0, "", 0)
        for source in program.sources:
            if source.suffix == ".cu" and total.status == 0:
                step = execute([*command, f"-{self.options.goal}", source.name], program.folder, self.options.limit)
                total = Step(step.status, step.output, total.seconds + step.seconds)
        output.unlink(missing_ok=True)
        return total

    def build_with_nvcc(self, program: Program) -> Step:
        record = self.folder(program) / "nvcc.json"
        if not record.exists():
            record.write_text(json.dumps(asdict(self.build(program, self.options.nvcc, record.with_name("nvcc")))))
        return Step(**json.loads(record.read_text()))

    def run(self, program: Program, executable: Path) -> Step:
        """Both builds run under one name, since programs print theirs."""
        shutil.copy(executable, executable.with_name("program"))
        with self.gpu:
            return execute(
                [str(executable.with_name("program")), *program.arguments], program.folder, self.options.run_limit
            )

    def compare_runs(self, verdict: Verdict) -> Verdict:
        program, folder = verdict.program, self.folder(verdict.program)
        theirs = self.run(program, folder / "nvcc")
        if theirs.status != 0:
            return Verdict(program, counts=False)
        ours = self.run(program, folder / "brisk")
        if ours.status != 0:
            return Verdict(program, f"the program failed: {describe_failure(ours)[0]}", ours.output.strip()[-200:])
        if first_difference(ours.output, theirs.output, theirs.output):
            verdict.detail = first_difference(ours.output, theirs.output, self.run(program, folder / "nvcc").output)
            verdict.cause = "wrong result" if verdict.detail else ""
        return verdict

    def judge(self, program: Program) -> Verdict:
        ours = self.build(program, self.options.briskcc, self.folder(program) / "brisk")
        if self.options.alone or (ours.status == 0 and not self.options.time and self.options.goal != "run"):
            return Verdict(program, *describe_failure(ours)) if ours.status != 0 else Verdict(program)
        theirs = self.build_with_nvcc(program)
        if theirs.status != 0:
            return Verdict(program, counts=False)
        if ours.status != 0:
            return Verdict(program, *describe_failure(ours))
        verdict = Verdict(program, speedup=theirs.seconds / ours.seconds)
        return self.compare_runs(verdict) if self.options.goal == "run" else verdict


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
    if speedups := [verdict.speedup for verdict in counted if verdict.speedup]:
        print(f"briskcc builds them {statistics.geometric_mean(speedups):.1f}x faster (geometric mean)")
    return passed == len(counted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--goal", choices=["ptx", "cubin", "c", "link", "run"], default="link")
    parser.add_argument("--flags", default="", help="options for both compilers; paths in them must be absolute")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--briskcc", default=shlex.quote(str(ROOT / "build/briskcc")), help="the command, with options")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--only", default="", help="a pattern that the names of programs must hold")
    parser.add_argument("--time", action="store_true", help="build with nvcc even where Brisk succeeds, and compare")
    parser.add_argument("--alone", action="store_true", help="leave nvcc out, and count every program")
    parser.add_argument("--work", type=Path, default=ROOT / "build/corpus")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--limit", type=float, default=300, help="seconds for a build")
    parser.add_argument("--run-limit", type=float, default=30, help="seconds for a run")
    parser.add_argument("--examples", type=int, default=3, help="programs shown for each cause")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.flags += f" -arch={options.arch}"

    found = [program for folder in options.folders for program in find_programs(folder.resolve())]
    programs = [program for program in found if re.search(options.only, program.name)]
    if not programs:
        sys.exit("found no program: no folder has a .cu file and a main function")
    verdicts = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for verdict in pool.map(Comparison(options).judge, programs):
            print(
                f"{verdict.program.name}: {verdict.cause or 'ok' if verdict.counts else 'left out'}",
                file=sys.stderr,
                flush=True,
            )
            verdicts.append(verdict)
    return 0 if report(verdicts, options.examples) else 1


if __name__ == "__main__":
    sys.exit(main())
