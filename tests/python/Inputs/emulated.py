"""Runs compiled PTX on the CPU, with NumPy arrays or other buffers for arguments."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def launch(ptx: bytes, kernel: str, grid: Sequence[int], block: Sequence[int], buffers: Sequence[Any]) -> None:
    views = [memoryview(buffer).cast("B") for buffer in buffers]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "module.ptx").write_bytes(ptx.rstrip(b"\0"))
        command = ["brisk-run", "module.ptx", f"--kernel={kernel}", "--record=results"]
        command += [f"--grid={','.join(map(str, grid))}", f"--block={','.join(map(str, block))}"]
        for number, view in enumerate(views):
            (folder / str(number)).write_bytes(view)
            command.append(f"--out=u8:{len(view)}:@{number}")
        subprocess.run(command, cwd=folder, check=True)
        results = (folder / "results").read_bytes()
    for view in views:
        view[:], results = results[: len(view)], results[len(view) :]
