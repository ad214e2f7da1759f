"""Runs the tests against a build folder: `tests/run.py build [tests/pp ...]`.

lit and FileCheck are fetched into the build folder if the machine lacks them. The last line gives the counts.
"""

import importlib.util
import json
import os
import re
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
    """Unpacks Debian's or Ubuntu's package and those that it needs, which takes no root."""
    installed = any(path for root in (Path("/"), folder) for path in root.glob("usr/lib/llvm-*/bin/FileCheck"))
    if installed or all(shutil.which(tool) for tool in LLVM_TOOLS):
        return
    advice = "Tests need FileCheck, not and split-file of LLVM 14 or later on PATH (llvm-N-tools, or llvm-devel)."
    if not shutil.which("apt-get"):
        sys.exit(advice)
    with tempfile.TemporaryDirectory() as scratch:
        # The machine's own lists of packages may be empty, and only root may renew them.
        Path(scratch, "lists/partial").mkdir(parents=True)
        own = [f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}", "-oAPT::Sandbox::User=root"]

        def apt(program: str, *words: str) -> str:
            return subprocess.check_output([program, *own, *words], cwd=scratch, text=True)

        apt("apt-get", "update")
        choices = apt("apt-cache", "search", "--names-only", "^llvm-(1[4-9]|[2-9][0-9])-tools$").splitlines()
        if not choices:
            sys.exit(advice)
        tools = min(choices).split()[0]
        plan = apt("apt-get", "install", "--simulate", "--no-install-recommends", tools)
        apt("apt-get", "download", tools, *re.findall(r"^Inst (lib\S+)", plan, re.MULTILINE))
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    packages, results = build / "test-tools", build / "test-results.json"
    provide_lit(packages)
    provide_llvm_tools(packages)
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
