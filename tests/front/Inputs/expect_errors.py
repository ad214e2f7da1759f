"""Checks a file of invalid programs, separated by blank lines.

Each program must get an error on every line that ends in `// error: TEXT`, with that text in it, and on no other line.
With --nvcc, checks instead that nvcc rejects each program.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def problems_with(program: str, path: Path, options: list[str]) -> list[str]:
    path.write_text(program + "\n")
    if options == ["--nvcc"]:
        accepted = subprocess.run(["nvcc", "-ptx", "-o", "/dev/null", path], capture_output=True).returncode == 0
        return ["nvcc accepts this"] if accepted else []
    result = subprocess.run(["brisk-front", *options, path], capture_output=True, text=True)
    actual = [(int(line), text) for line, text in re.findall(r"^\S+:(\d+):\d+: error: (.*)", result.stderr, re.M)]
    lines = enumerate(program.split("\n"), 1)
    expected = [(number, line.split("// error: ")[1]) for number, line in lines if "// error: " in line]
    matches = len(actual) == len(expected) and all(
        a[0] == e[0] and e[1] in a[1] for a, e in zip(sorted(actual), expected)
    )
    return [] if matches and expected and result.returncode == 1 else [f"status {result.returncode}", result.stderr]


def main() -> bool:
    programs = Path(sys.argv[1]).read_text().strip().split("\n\n")[1:]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:
            if problems := problems_with(program, Path(folder) / "test.cu", sys.argv[2:]):
                print(program, *problems, sep="\n")
                failures += 1
    print(f"{len(programs) - failures} of {len(programs)} programs are rejected as expected")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
