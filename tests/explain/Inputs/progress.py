"""Holds up a compile on a terminal until it shows its progress, by giving it a header that is a pipe."""

import os
import pty
import subprocess
from pathlib import Path

os.mkfifo("late.h")
Path("slow.cu").write_text('#include "late.h"\n')
screen, terminal = pty.openpty()
compiler = subprocess.Popen(["briskcc", "-ptx", "slow.cu"], stderr=terminal, env=os.environ | {"TERM": "xterm"})
os.close(terminal)
shown = b""
while b"preprocess" not in shown:
    shown += os.read(screen, 4096)
Path("late.h").write_text("__global__ void late() {}\n")
assert compiler.wait() == 0
print(shown + os.read(screen, 4096))
