"""Checks that includes point one way: from a folder of src/ only to itself and to the folders that it may use."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
# A folder may use those of earlier layers.
LAYERS = [
    "base",
    "ir",
    "pp",
    "builtin",
    "front",
    "ptx",
    "bitcode lower",
    "opt",
    "explain",
    "sass",
    "api",
    "driver nvrtc",
]
# The emulator checks the compiler, so it shares only the tables of instructions with it.
EMULATOR_USES = {"base", "ptx", "sass"}
MOST_LINES = 1000


def main() -> int:
    allowed = {"emu": EMULATOR_USES}
    for depth, layer in enumerate(LAYERS):
        allowed |= {folder: set(" ".join(LAYERS[:depth]).split()) for folder in layer.split()}
    faults = []
    for path in sorted(SOURCE.rglob("*.[ch]")):
        name = path.relative_to(SOURCE.parent)
        folder, text = name.parts[1], path.read_text(encoding="utf-8")
        used = set(re.findall(r'^#include "([\w.]+)/', text, re.MULTILINE))
        faults += [f"{name}: {folder} may not include {other}" for other in sorted(used - allowed[folder] - {folder})]
        if text.count("\n") > MOST_LINES:
            faults.append(f"{name}: more than {MOST_LINES} lines")
    for fault in faults:
        print(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
