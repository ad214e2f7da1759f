"""Runs the tests against a build folder: `tests/run.py build [tests/pp ...]`.

lit and FileCheck are fetched into the build folder if the machine lacks them. The last line gives the counts.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent
LLVM_TOOLS = ("FileCheck", "not", "split-file")


def provide_lit(packages: Path) -> None:
    if not importlib.util.find_spec("lit") and not (packages / "lit").exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", packages, "lit"], check=True)


def provide_llvm_tools(folder: Path) -> None:
    """Unpacks Debian's or Ubuntu's package, which needs no root."""
    if any(Path("/usr/lib").glob("llvm-*/bin/FileCheck")) or all(shutil.which(tool) for tool in LLVM_TOOLS):
        return
    if (folder / "FileCheck").exists():
        return
    advice = (
        "The tests need LLVM's FileCheck, not and split-file on PATH (llvm-N-tools on Debian, llvm-devel on Fedora)."
    )
    if not shutil.which("apt-get"):
        sys.exit(advice)
    search = ["apt-cache", "search", "--names-only", "^llvm-[0-9]+-tools$"]
    packages = sorted(line.split()[0] for line in subprocess.check_output(search, text=True).splitlines())
    with tempfile.TemporaryDirectory() as scratch:
        if not packages or subprocess.run(["apt-get", "download", packages[0]], cwd=scratch, check=False).returncode:
            sys.exit(f"{advice} Run `apt-get update` to let this script fetch them.")
        subprocess.run(["dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), scratch], check=True)
        folder.mkdir(parents=True, exist_ok=True)
        for tool in reversed(LLVM_TOOLS):
            shutil.copy(next(Path(scratch).glob(f"usr/lib/llvm-*/bin/{tool}")), folder)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    packages, results = build / "test-tools", build / "test-results.json"
    provide_lit(packages)
    provide_llvm_tools(packages / "bin")
    results.unlink(missing_ok=True)
    lit = [sys.executable, "-c", "from lit.main import main; main()", "-sv", f"-Dbuild={build}", f"--output={results}"]
    search_path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
    run = subprocess.run(
        [*lit, *(sys.argv[2:] or [str(TESTS)])], env=os.environ | {"PYTHONPATH": search_path}, check=False
    )
    if not results.exists():
        return 1
    codes = [test["code"] for test in json.loads(results.read_text())["tests"]]
    passed, skipped = codes.count("PASS"), codes.count("UNSUPPORTED") + codes.count("XFAIL")
    print(f"{passed} passed, {len(codes) - passed - skipped} failed, {skipped} skipped")
    return run.returncode


if __name__ == "__main__":
    sys.exit(main())
