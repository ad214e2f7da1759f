#!/usr/bin/env python3
"""Builds the libFuzzer targets with clang under ASan and UBSan, and runs each on seeds from the project's own tests.

Corpora and findings stay in the build folder. To repeat a finding: build-fuzz/TARGET build-fuzz/TARGET-crash-...
"""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS = {
    "preprocessor": ["pp/*.*", "cases/*/*.cu"],
    "parser": ["**/*.cu"],
    "ptx": ["**/*.ptx"],
    "bitcode": [],
}
LONGEST_TEXT = 8192


def build_targets(targets, build, jobs):
    configure = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O1 -g1"]
    configure += ["-DBRISK_WERROR=OFF", "-DBRISK_SANITIZE=address,undefined,fuzzer-no-link"]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *configure], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", build, "--target", "brisk_core", "-j", str(jobs)], check=True)
    flags = ["-g1", "-O1", "-D_GNU_SOURCE", "-fsanitize=address,undefined,fuzzer", f"-I{ROOT}/src", f"-I{ROOT}/include"]
    for target in targets:
        source = ROOT / f"tests/fuzz/{target}.c"
        subprocess.run(["clang", *flags, source, build / "libbrisk_core.a", "-lm", "-o", build / target], check=True)


def standing_alone(path):
    """A test's device code, with its own headers written out and without the others or comments."""

    def written_out(include):
        header = path.parent / include[1]
        return standing_alone(header) if header.is_file() else ""

    text = re.sub(r"(?s)#ifndef __CUDACC_RTC__.*|\nint main\(.*", "", path.read_text(errors="replace"))
    return re.sub(r'#include ["<](.*)[">]', written_out, re.sub(r"(?m)(^| +)//.*", "", text))


def seeds(target, libdevice):
    """Whole tests, and their paragraphs."""
    if target == "bitcode":
        yield libdevice.read_bytes()
    for path in sorted(path for pattern in SEEDS[target] for path in (ROOT / "tests").glob(pattern)):
        text = standing_alone(path).encode() if target == "parser" else path.read_bytes()
        yield text
        yield from (part for part in text.split(b"\n\n") if len(part) > 40 and target != "ptx")


def fuzz(target, build, seconds):
    toolkit = re.search(r"BRISK_CUDA_ROOT:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    libdevice = Path(toolkit, "nvvm/libdevice/libdevice.10.bc")
    corpus, empty, words = build / f"{target}-corpus", build / "empty", build / "words"
    corpus.mkdir(exist_ok=True)
    empty.mkdir(exist_ok=True)
    for seed in seeds(target, libdevice):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    words.write_text("\n".join(re.findall(r'X\(\w+, ("[^"]+")', (ROOT / "src/pp/token.h").read_text())) + "\n")
    flags = [f"-max_total_time={seconds}", "-timeout=60", "-rss_limit_mb=4096", f"-artifact_prefix={build}/{target}-"]
    flags += [] if target == "bitcode" else [f"-max_len={LONGEST_TEXT}", f"-dict={words}"]
    environment = {**os.environ, "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1", "LIBDEVICE": str(libdevice)}
    return subprocess.run([build / target, *flags, corpus], cwd=empty, env=environment, check=False).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(SEEDS)}; the default is all")
    parser.add_argument("--seconds", type=int, default=900, help="for each target")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="for building")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(SEEDS):
        parser.error(f"no such target: {', '.join(unknown)}")
    build = options.build.resolve()
    targets = options.targets or SEEDS
    build_targets(targets, build, options.jobs)
    failed = [target for target in targets if not fuzz(target, build, options.seconds)]
    sys.exit(f"findings in: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
