#!/usr/bin/env python3
"""Runs Csmith's random programs as kernels, and compares their checksums with those of the host compiler's build.

Each program is compiled at -O0 and -O3, to PTX and to machine code, and run on the emulator, or with --gpu on the GPU.
Many share one file, to save the cost of starting compilers. A program that differs is kept by itself in the output
folder, and with --reduce is made small by C-Vise. Programs with next to no code, those that the host compiler refuses
and those that loop for long are skipped.
"""

import argparse
import gzip
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import Command, Result, run, run_on_gpu

HERE = Path(__file__).resolve().parent
# The address of a packed field is misaligned, which a GPU does not forgive.
CSMITH = "csmith --lang-cpp --no-argc --no-packed-struct --concise"
SMALL = "--max-funcs 2 --max-block-depth 3 --max-expr-complexity 5 --max-array-dim 2 --max-array-len-per-dim 4"
MEDIUM = "--max-funcs 4 --max-block-depth 4 --max-array-dim 2 --max-array-len-per-dim 6"
FEATURES = [
    "",
    "--no-volatiles",
    "--no-volatiles --no-pointers",
    "--no-volatiles --max-expr-complexity 4 --max-block-size 5 --max-block-depth 3",
    "--no-volatiles --no-global-variables",
]
# A program's seed chooses among these. Most are small, since Csmith's own time grows quickly with the size.
SHAPES = [
    *[f"{SMALL} --max-struct-fields 5 {features}" for features in FEATURES] * 9,
    *[f"{MEDIUM} {features}" for features in FEATURES],
    f"{MEDIUM} --no-volatiles --no-bitfields --max-expr-complexity 3 --max-funcs 8",
    f"{MEDIUM} --no-structs --no-unions --max-expr-complexity 3 --max-block-depth 6",
    "--max-funcs 6 --max-array-len-per-dim 5 --max-expr-complexity 6",
]
VARIANTS = [f"{level}{backend}" for level in ("-O0", "-O3") for backend in ("", " --backend=native")]
SANITIZED = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -Werror=return-type -Werror=uninitialized"
FEWEST_LINES = 100
WRONG = "a wrong checksum"


def generate(seed: int, folder: Path) -> str:
    text = run([*CSMITH.split(), *SHAPES[seed % len(SHAPES)].split(), "--seed", str(seed)], 60, folder).stdout
    text = re.sub(r"^(?=static |.*operator ?=)", "__device__ ", text, flags=re.MULTILINE)
    text = re.sub(r'^(#include "csmith.h"|.*if \(print_hash_value\).*| *)\n', "", text, flags=re.MULTILINE)
    text = text.replace("int main (void)", "__device__ int program()")
    return f"BEGIN_PROGRAM({seed})\n{text}END_PROGRAM({seed})\n"


def write(programs: dict[int, str], path: Path) -> Path:
    """In a batch, each program is named after its seed, so that an error tells whose it is."""
    marked = (f'#line 1 "seed{seed}"\n' * (len(programs) > 1) + text for seed, text in programs.items())
    path.write_text('#include "csmith.h"\n' + "".join(marked))
    return path


def checksums(output: str) -> dict[int, str]:
    return {int(seed): checksum for seed, checksum in re.findall(r"^(\d+) (\w+)$", output, re.MULTILINE)}


def includes(options: argparse.Namespace) -> list[str]:
    return [f"-I{HERE / 'Inputs'}", f"-I{options.headers}"]


def on_host(source: Path, flags: str, options: argparse.Namespace) -> Result:
    command: Command = ["c++", "-Wno-narrowing", *flags.split(), *includes(options), "-x", "c++", source, "-o", "host"]
    built = run(command, 300, source.parent)
    result = built if built.returncode else run(["./host"], 20, source.parent)
    result.stderr = built.stderr
    return result


def on_device(source: Path, seeds: list[int], flags: str, options: argparse.Namespace) -> dict[int, str] | str:
    """The checksums, or else the first message."""
    kernels = [f"--kernel=test_{seed}" for seed in seeds]
    command = [
        options.build / "tools/brisk-run",
        "--verify-ir",
        "-arch=sm_90",
        "-w",
        *flags.split(),
        *includes(options),
    ]
    result = (run_on_gpu if options.gpu else run)([*command, *kernels, source], 30 + len(seeds))
    if not result.returncode:
        return checksums(result.stdout)
    messages = (line for line in result.stderr.splitlines() if line.strip() and "included from" not in line)
    return next(messages, f"status {result.returncode}")


def expectations(programs: dict[int, str], folder: Path, options: argparse.Namespace) -> dict[int, str]:
    """Most invalid programs only get a warning with -fpermissive, which saves compiling the others again."""
    result = on_host(write(programs, folder / "host.cu"), "-fpermissive -fno-diagnostics-show-caret", options)
    refused = set(map(int, re.findall(r"^seed(\d+):.*(?:error|-fpermissive)", result.stderr, re.MULTILINE)))
    if refused and not result.stdout:
        return expectations({seed: text for seed, text in programs.items() if seed not in refused}, folder, options)
    return {seed: value for seed, value in checksums(result.stdout).items() if seed not in refused}


def faults(
    programs: dict[int, str], expected: dict[int, str], flags: str, folder: Path, options: argparse.Namespace
) -> dict[int, str]:
    """What went wrong with each program that differs. A batch that fails as a whole is halved."""
    found = on_device(write(programs, folder / "device.cu"), list(programs), flags, options)
    if not isinstance(found, str):
        return {seed: WRONG for seed in programs if found.get(seed) != expected[seed]}
    if len(programs) == 1:
        return dict.fromkeys(programs, found)
    items = list(programs.items())
    first, second = (faults(dict(half), expected, flags, folder, options) for half in (items[::2], items[1::2]))
    return first | second


def kind_of(fault: str) -> str:
    return re.sub(r"^\S+: |'[^']*'|\w*\d\w*", "", fault)


def is_interesting(source: Path, seed: int, kind: str, options: argparse.Namespace) -> bool:
    """For C-Vise: whether the program still has its kind of fault, and is still well defined."""
    found = on_device(source, [seed], options.flags[0], options)
    if kind_of(found if isinstance(found, str) else WRONG) != kind:
        return False
    result = on_host(source, SANITIZED, options)
    return not result.returncode and checksums(result.stdout) not in ({}, found)


def reduce(source: Path, seed: int, flags: str, fault: str, options: argparse.Namespace) -> None:
    command = [sys.executable, __file__, f"--build={options.build}", f"--headers={options.headers}", f"--flags={flags}"]
    command += ["--gpu"] * options.gpu + ["--interesting", source.name, str(seed), kind_of(fault)]
    script = source.with_suffix(".sh")
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
    script.chmod(0o755)
    subprocess.run(["cvise", f"--n={options.jobs}", "--tidy", script, source.name], cwd=source.parent, check=True)


def prepare(seeds: range, folder: Path, options: argparse.Namespace) -> tuple[dict[int, str], dict[int, str]]:
    """The programs and their checksums. These take nine tenths of the time, so a later run finds them kept."""
    kept = options.output / f"batch_{zlib.crc32(repr((seeds, CSMITH, SHAPES)).encode()):08x}.json.gz"
    if not kept.exists():
        programs = {seed: text for seed in seeds if (text := generate(seed, folder)).count("\n") >= FEWEST_LINES}
        rows = [(seed, programs[seed], value) for seed, value in expectations(programs, folder, options).items()]
        kept.write_bytes(gzip.compress(json.dumps(rows).encode(), compresslevel=1))
    rows = json.loads(gzip.decompress(kept.read_bytes()))
    return {seed: text for seed, text, _ in rows}, {seed: value for seed, _, value in rows}


def check(seeds: range, options: argparse.Namespace) -> Counter[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs, expected = prepare(seeds, folder, options)
        differing = {}
        for flags in (options.flags or VARIANTS) if programs else []:
            for seed, fault in faults(programs, expected, flags, folder, options).items():
                print(f"seed {seed} with {flags}: {fault}", flush=True)
                differing.setdefault(seed, (flags, fault))
    for seed, (flags, fault) in differing.items():
        kept = write({seed: programs[seed]}, options.output / f"csmith_{seed}.cu")
        if options.reduce:
            reduce(kept, seed, flags, fault, options)
    return Counter(agreed=len(programs) - len(differing), differed=len(differing), skipped=len(seeds) - len(programs))


def from_root(text: str) -> Path:
    return HERE.parent.parent / text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=from_root, default="build", help="the build folder, from the repository's root")
    parser.add_argument(
        "--output", type=from_root, default="build/csmith", help="for batches and for programs that differ"
    )
    parser.add_argument("--headers", type=Path, default="/usr/include/csmith", help="the folder of safe_math.h")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="of seeds")
    parser.add_argument("--batch", type=int, default=100, help="seeds for one file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--flags", action="append", help="compile only with these flags; may be repeated")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--reduce", action="store_true")
    parser.add_argument("--interesting", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.interesting:
        source, seed, kind = options.interesting
        return not is_interesting(Path(source).resolve(), int(seed), kind, options)

    options.output.mkdir(parents=True, exist_ok=True)
    seeds, totals = range(options.first, options.first + options.count), Counter()
    batches = [seeds[start : start + options.batch] for start in range(0, len(seeds), options.batch)]
    with ThreadPoolExecutor(options.jobs) as pool:
        for batch, counts in zip(batches, pool.map(lambda batch: check(batch, options), batches)):
            totals += counts
            outcomes = ", ".join(f"{totals[outcome]} {outcome}" for outcome in ("agreed", "differed", "skipped"))
            print(f"seeds {options.first} to {batch[-1]}: {outcomes}", flush=True)
    return totals["differed"] > 0 or not totals["agreed"]


if __name__ == "__main__":
    sys.exit(main())
