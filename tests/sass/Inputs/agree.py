"""Runs kernels as PTX and as machine code, at several levels and register limits, and requires the same results.

    agree.py [--gpu] FILE KERNEL...

Each kernel runs as one block of 64 threads, on a buffer of 256 words, and must change it.
"""

import struct
import subprocess
import sys
import tempfile

VARIANTS = [["-O3"], ["-O0"], ["-O3", "-maxrregcount=24"]]
WORDS = 256


def run(path: str, kernels: list[str], options: list[str]) -> dict[str, tuple[int, ...]]:
    with tempfile.NamedTemporaryFile() as record:
        command = ["brisk-run", "-w", path, "--block=64", f"--out=x32:{WORDS}", f"--record={record.name}", *options]
        status = subprocess.run([*command, "--seconds=30", *(f"--kernel={kernel}" for kernel in kernels)]).returncode
        buffers = list(struct.iter_unpack(f"<{WORDS}I", record.read()))
    assert status == 0, f"with {options}, status {status} after {len(buffers)} of {kernels}"
    return dict(zip(kernels, buffers, strict=True))


def main() -> None:
    target = [argument for argument in sys.argv[1:] if argument == "--gpu"]
    path, *kernels = sys.argv[1 + len(target) :]
    expected = run(path, kernels, ["-O0"])
    for kernel, words in expected.items():
        assert len(set(words)) > 2, f"{kernel} wrote nothing"
    for variant in VARIANTS:
        for kernel, words in run(path, kernels, ["--backend=native", "--verify-ir", *variant, *target]).items():
            assert words == expected[kernel], f"{kernel} with {variant} gives\n{words}\nand not\n{expected[kernel]}"


if __name__ == "__main__":
    main()
