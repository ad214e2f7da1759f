"""Runs Csmith's random programs as kernels, and compares their checksums with those of the host compiler's build.

Each program is compiled at -O0 and -O3, to PTX and to machine code, and run on the emulator, or with --gpu on the GPU.
A program that differs is kept in the output folder, and with --reduce is made small by C-Vise.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDES = [f"-I{HERE / 'Inputs'}", "-I/usr/include/csmith"]
# The address of a packed field is misaligned, which a GPU does not forgive.
CSMITH = ["csmith", "--lang-cpp", "--no-argc", "--no-packed-struct", "--concise"]
SANITIZED = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Werror=return-type", "-Werror=uninitialized"]
SKIPPED = "skipped"


def run(command: list[str | Path], folder: Path, seconds: float) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", "timed out")


def generate(seed: int, folder: Path) -> Path:
    text = run([*CSMITH, "--seed", str(seed)], folder, 60).stdout
    text = re.sub(r"^(?=static |.*operator ?=)", "__device__ ", text, flags=re.MULTILINE)
    source = folder / f"csmith_{seed}.cu"
    source.write_text(text.replace("int main (void)", "__device__ int program()"))
    return source


def difference(source: Path, options: argparse.Namespace, host_flags: list[str]) -> str | None:
    """What Brisk did wrong; None if nothing, and SKIPPED if the host's build fails or runs for too long."""
    folder = source.parent
    if run(["c++", "-Wno-narrowing", *host_flags, *INCLUDES, "-x", "c++", source, "-o", "host"], folder, 60).returncode:
        return SKIPPED
    expected = run(["./host"], folder, 0.2)
    if expected.returncode:
        return SKIPPED
    runner = ["briskcc", "-run"] if options.gpu else ["tools/brisk-run"]
    for flags in options.flags or [f"{level} {backend}" for level in ("-O0", "-O3") for backend in ("", "--backend=native")]:
        command = [options.build / runner[0], *runner[1:], "-arch=sm_90", "-w", *flags.split(), *INCLUDES, source]
        found = run(command, folder, 120)
        if found.stdout != expected.stdout:
            return f"with {flags.strip()}: {(found.stderr or found.stdout).strip()[:500]}"
    return None


def reduce(source: Path) -> None:
    script = source.with_suffix(".sh")
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, __file__, *sys.argv[1:], '--differs', source.name])}\n")
    script.chmod(0o755)
    subprocess.run(["cvise", script, source.name], cwd=source.parent, check=True)


def check(seed: int, options: argparse.Namespace) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        source = generate(seed, Path(folder))
        outcome = difference(source, options, ["-w"])
        if outcome and outcome != SKIPPED:
            options.output.mkdir(parents=True, exist_ok=True)
            kept = Path(shutil.copy(source, options.output))
            print(f"{kept} differs {outcome}", flush=True)
            if options.reduce:
                reduce(kept)
        return outcome


def absolute(text: str) -> Path:
    return HERE.parent.parent / text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=absolute, default="build", help="the build folder, from the repository's root")
    parser.add_argument("--output", type=absolute, default="build/csmith", help="where to keep programs that differ")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--flags", action="append", help="compile only with these flags; may be repeated")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--reduce", action="store_true")
    parser.add_argument("--differs", type=Path, help="succeed if this program is well defined and differs (for C-Vise)")
    options = parser.parse_args()
    if options.differs:
        return difference(options.differs.resolve(), options, ["-O1", *SANITIZED]) in (None, SKIPPED)

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda seed: check(seed, options), range(options.first, options.first + options.count)))
    agreed, skipped = outcomes.count(None), outcomes.count(SKIPPED)
    print(f"{agreed} agreed, {len(outcomes) - agreed - skipped} differed, {skipped} skipped")
    return agreed + skipped < len(outcomes)


if __name__ == "__main__":
    sys.exit(main())
