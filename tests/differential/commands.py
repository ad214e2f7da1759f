"""Runs compilers and brisk-run, within a time limit."""

import subprocess
import threading
from pathlib import Path

Command = list[str | Path]
Result = subprocess.CompletedProcess[str]
TIMED_OUT = "it does not end"
STATUS = "brisk-run: status "

own = threading.local()


def run(command: Command, seconds: float, folder: Path | None = None) -> Result:
    try:
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", TIMED_OUT)


def run_on_gpu(command: Command, seconds: float) -> Result:
    """Opening the GPU takes seconds, so each thread keeps its brisk-run until a fault ends it. Its streams are one."""
    if not hasattr(own, "server") or own.server.poll() is not None:
        pipe = subprocess.PIPE
        own.server = subprocess.Popen(
            [command[0], "--serve"], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    server, output = own.server, ""
    limit = threading.Timer(seconds, server.kill)
    limit.start()
    print("--gpu", *command[1:], sep="\t", file=server.stdin, flush=True)
    while (line := server.stdout.readline()) and not line.startswith(STATUS):
        output += line
    limit.cancel()
    return subprocess.CompletedProcess(
        command, int(line.removeprefix(STATUS)) if line else server.wait(), output, output
    )
