#!/usr/bin/env python3
"""Builds the libFuzzer targets with clang under ASan and UBSan, and runs each on seeds from the project's own tests.

Corpora and findings stay in the build folder. To repeat a finding: build-fuzz/TARGET build-fuzz/TARGET-crash-...
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS = {
    "preprocessor": ["pp/*.*", "cases/*/*.cu"],
    "parser": ["*/*.cu", "*/*.cpp", "*/*/*.cu"],
    "ptx": ["**/*.ptx"],
    "bitcode": [],
}
LONGEST_TEXT = 8192


def build_library(build):
    configure = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS=-O1", "-DBRISK_WERROR=OFF"]
    configure += ["-DBRISK_SANITIZE=address,undefined,fuzzer-no-link"]
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *configure], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", build, "--target", "brisk_core", "-j", str(os.cpu_count())], check=True)


def seed_files(target, build):
    if target == "bitcode":
        toolkit = re.search(r"BRISK_CUDA_ROOT:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
        return list(Path(toolkit).glob("nvvm/libdevice/*.bc"))
    return [path for pattern in SEEDS[target] for path in (ROOT / "tests").glob(pattern)]


def fuzz(target, build, seconds):
    program, corpus, empty = build / target, build / f"{target}-corpus", build / "empty"
    flags = ["-g", "-O1", "-D_GNU_SOURCE", "-fsanitize=address,undefined,fuzzer", f"-I{ROOT}/src"]
    source = ROOT / f"tests/fuzz/{target}.c"
    subprocess.run(["clang", *flags, source, build / "libbrisk_core.a", "-lm", "-o", program], check=True)
    corpus.mkdir(exist_ok=True)
    empty.mkdir(exist_ok=True)
    for path in seed_files(target, build):
        shutil.copy(path, corpus / f"{path.parent.name}-{path.name}")
    limits = [f"-max_total_time={seconds}", "-timeout=60", "-rss_limit_mb=4096"]
    limits += [] if target == "bitcode" else [f"-max_len={LONGEST_TEXT}"]
    environment = {**os.environ, "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}
    command = [program, *limits, f"-artifact_prefix={build}/{target}-", corpus]
    return subprocess.run(command, cwd=empty, env=environment, check=False).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(SEEDS)}; the default is all")
    parser.add_argument("--seconds", type=int, default=900, help="for each target")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(SEEDS):
        parser.error(f"no such target: {', '.join(unknown)}")
    build = options.build.resolve()
    build_library(build)
    failed = [target for target in options.targets or SEEDS if not fuzz(target, build, options.seconds)]
    sys.exit(f"findings in: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
