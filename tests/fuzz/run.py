#!/usr/bin/env python3
"""Builds the libFuzzer targets with clang under ASan and UBSan, and runs each on seeds from the project's own tests.

Logs, corpora and findings stay in the build folder. To repeat a finding: build-fuzz/TARGET build-fuzz/TARGET-crash-...
"""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS: dict[str, list[str]] = {
    "preprocessor": ["pp/*.*", "cases/*/*.cu"],
    "parser": ["**/*.cu"],
    "ptx": ["**/*.ptx"],
    "bitcode": [],
}
LONGEST_TEXT = 8192


def build_targets(targets: list[str], build: Path, jobs: int) -> None:
    configure = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O1 -g1"]
    configure += ["-DBRISK_SANITIZE=address,undefined,fuzzer-no-link"]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *configure], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", build, "--target", "brisk_core", "-j", str(jobs)], check=True)
    flags = ["-g1", "-O1", "-D_GNU_SOURCE", "-fsanitize=address,undefined,fuzzer", f"-I{ROOT}/src", f"-I{ROOT}/include"]
    flags += ["-fno-delete-null-pointer-checks"]  # as CMakeLists.txt explains
    for target in targets:
        source = ROOT / f"tests/fuzz/{target}.c"
        subprocess.run(["clang", *flags, source, build / "libbrisk_core.a", "-lm", "-o", build / target], check=True)


def standing_alone(path: Path) -> str:
    """A test's device code, with its own headers written out and without the others or comments."""

    def written_out(include: re.Match[str]) -> str:
        header = path.parent / include[1]
        return standing_alone(header) if header.is_file() else ""

    text = re.sub(r"(?s)#ifndef __CUDACC_RTC__.*|\nint main\(.*", "", path.read_text(errors="replace"))
    return re.sub(r'#include ["<](.*)[">]', written_out, re.sub(r"(?m)(^| +)//.*", "", text))


def compiled_functions(briskcc: Path) -> Iterator[bytes]:
    """Each short function that Brisk writes for the tests, after the declarations of its module."""
    for path in sorted((ROOT / "tests").glob("*/*.cu")):
        command: list[str | Path] = [briskcc, "-ptx", "-arch=sm_90", "-std=c++20", path, "-o", "-"]
        module = subprocess.run(command, capture_output=True, check=False).stdout
        function = re.compile(rb"(?m)^[.a-z ]*\.(?:entry|func)\b[^;{]*\{$(?s:.*?)^\}$")
        texts = (function.sub(b"", module) + text for text in function.findall(module))
        yield from (text for text in texts if len(text) <= LONGEST_TEXT)


def seeds(target: str, libdevice: Path, briskcc: Path) -> Iterator[bytes]:
    """Whole tests, and their paragraphs."""
    if target == "bitcode":
        yield libdevice.read_bytes()
    if target == "ptx":
        yield from compiled_functions(briskcc)
    for path in sorted(path for pattern in SEEDS[target] for path in (ROOT / "tests").glob(pattern)):
        text = standing_alone(path).encode() if target == "parser" else path.read_bytes()
        yield text
        yield from (part for part in text.split(b"\n\n") if len(part) > 40 and target != "ptx")


def fuzz(target: str, build: Path, briskcc: Path, seconds: int) -> bool:
    """Prints what the run did, and says whether it found nothing."""
    toolkit = re.findall(r"BRISK_CUDA_ROOT:\w+=(.*)", (build / "CMakeCache.txt").read_text())[0]
    libdevice = Path(toolkit, "nvvm/libdevice/libdevice.10.bc")
    corpus, empty, words, log = (build / f"{target}-{name}" for name in ("corpus", "empty", "words", "log"))
    corpus.mkdir(exist_ok=True)
    empty.mkdir(exist_ok=True)
    for seed in seeds(target, libdevice, briskcc):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    words.write_text("\n".join(re.findall(r'X\(\w+, ("[^"]+")', (ROOT / "src/pp/token.h").read_text())) + "\n")
    flags = [f"-max_total_time={seconds}", "-timeout=60", "-rss_limit_mb=4096", f"-artifact_prefix={build}/{target}-"]
    flags += ["-print_final_stats=1", "-entropic=0"]  # with this much code, that schedule takes a quarter of the time
    flags += [] if target == "bitcode" else [f"-max_len={LONGEST_TEXT}", f"-dict={words}"]
    environment = {**os.environ, "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1", "LIBDEVICE": str(libdevice)}
    with log.open("w") as output:
        process = subprocess.Popen([build / target, *flags, corpus], cwd=empty, env=environment, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    inputs = "".join(re.findall(r"number_of_executed_units: *(\d+)", log.read_text(errors="replace"))) or "no"
    verdict = f"a finding, in {log}" if status else "no finding"
    print(f"{target}: {inputs} inputs in {usage.ru_utime + usage.ru_stime:.0f} s of CPU time, {verdict}", flush=True)
    return not status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(SEEDS)}; the default is all")
    parser.add_argument("--seconds", type=int, default=900, help="for each target")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    parser.add_argument("--briskcc", type=Path, default=ROOT / "build/briskcc", help="makes the seeds that are PTX")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.targets) - set(SEEDS):
        parser.error(f"no such target: {', '.join(unknown)}")
    build = options.build.resolve()
    targets = options.targets or list(SEEDS)
    build_targets(targets, build, options.jobs)
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = list(pool.map(lambda target: fuzz(target, build, options.briskcc, options.seconds), targets))
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
