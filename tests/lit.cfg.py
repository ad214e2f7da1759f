"""Configures lit. `lit -v tests/pp -D build=build-debug` runs one folder against one build (the default is build/).

A RUN line finds briskcc, the programs of tests/tools, FileCheck, not and split-file on PATH, and may use:

    %build     the build folder            %cuda    the CUDA toolkit
    %cases     tests/cases                 %root    the repository
    %python    this Python                 %cc      the C compiler, with the build's sanitizer flags
    %emulate   `%emulate FLAGS FILE.cu` builds with -deviceemu and runs the program
    %same      `... | %same FILE.expected` compares words, and floats within rounding
    %api_client -o PROGRAM   builds the test itself against the C API

REQUIRES lines may name: gpu, nvcc, ptxas, nvdisasm, cuobjdump, nvrtc (NVIDIA's), clang, cmake, csmith, chromium,
curand, sanitizer, and the Python packages cupy and tinygrad.
"""

import importlib.util
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
root = tests.parent
build = (root / lit_config.params.get("build", "build")).resolve()
if not (build / "CMakeCache.txt").exists():
    lit_config.fatal(f"{build} is not a build folder: run make, or pass -D build=FOLDER")
cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
cuda = Path(cache.get("BRISK_CUDA_ROOT") or os.environ.get("CUDA_HOME", "/usr/local/cuda"))
sanitize = f"-fsanitize={cache['BRISK_SANITIZE']}" if cache.get("BRISK_SANITIZE") else ""

config.name = "brisk"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".cpp", ".c", ".ptx", ".ir", ".test"]
config.excludes = ["tools", "fuzz", "Inputs"]
config.recursiveExpansionLimit = 4  # for a %if inside a DEFINE
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")

unpacked = build / "test-tools"  # by run.py
llvm = sorted(path.parent for top in (Path("/"), unpacked) for path in top.glob("usr/lib/llvm-*/bin/FileCheck"))
if libraries := list(unpacked.glob("usr/lib/*-linux-gnu")):
    config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
own = [build, build / "tools", cuda / "bin"]
path = os.pathsep.join(map(str, [*own, os.environ["PATH"], *llvm]))
config.environment.update(PATH=path, CUDA_HOME=str(cuda), UBSAN_OPTIONS="halt_on_error=1:print_stacktrace=1")
if sanitize:
    # A sanitizer's report must not pass for the failure that `not` expects.
    config.environment["ASAN_OPTIONS"] = "abort_on_error=1"
    config.environment["UBSAN_OPTIONS"] += ":abort_on_error=1"
    config.environment["TSAN_OPTIONS"] = "halt_on_error=1"

programs = ("nvcc", "ptxas", "nvdisasm", "cuobjdump", "cmake", "csmith", "chromium")
features = {program: shutil.which(program, path=path) for program in programs}
features |= {package: importlib.util.find_spec(package) for package in ("cupy", "tinygrad")}
features |= {
    "clang": shutil.which("clang++", path=path),
    "curand": (cuda / "include/curand_kernel.h").exists(),
    "gpu": Path("/dev/nvidiactl").exists(),
    "nvrtc": any(cuda.glob("lib*/libnvrtc.so.1?")),
    "sanitizer": sanitize,
}
if sanitize:  # tests with these spend their time outside Brisk
    features |= dict.fromkeys(("nvcc", "clang", "cmake", "chromium", "tinygrad"))
config.available_features |= {name for name, found in features.items() if found}

python = shlex.quote(sys.executable)
config.substitutions += [
    ("%api_client", "%cc -I%root/include %s %build/libbrisk_core.a -lm -pthread -ldl"),
    ("%build", str(build)),
    ("%cuda", str(cuda)),
    ("%cases", str(tests / "cases")),
    ("%root", str(root)),
    ("%python", python),
    ("%cc", f"{cache['CMAKE_C_COMPILER']} {sanitize}"),
    ("%emulate", "briskcc -deviceemu --verify-ir -arch=sm_90 -o %t.exe -run"),
    ("%same", f"{python} -S {tests / 'same_output.py'}"),
]
