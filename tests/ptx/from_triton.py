#!/usr/bin/env python3
"""Runs Triton kernels on a GPU, assembled by ptxas and by `briskcc -cubin`, and compares the results.

The arguments are briskcc and its options, such as `build/briskcc --backend=native`. It needs Triton and PyTorch.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.nvidia.compiler import CUDABackend
from triton.language.extra import libdevice

SIDE = 64


@triton.jit
def tile(base: tl.tensor, N: tl.constexpr) -> tl.tensor:
    return base + (tl.program_id(0) * N + tl.arange(0, N))[:, None] * N + tl.arange(0, N)[None, :]


@triton.jit
def masked(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    i = tl.program_id(0) * N * N + tl.arange(0, N * N)
    a = tl.load(x + i, mask=i < n * 100, other=1, eviction_policy="evict_last")
    tl.store(out + i, a * tl.load(x + i % n, cache_modifier=".cg") + 3, mask=i % 3 != 0)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    a = tl.load(tile(x, N)).to(tl.float32)
    e = tl.exp(a - tl.max(a, 1)[:, None])
    tl.store(tile(out, N), e / tl.sum(e, 1)[:, None])


@triton.jit
def normalize(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    a = tl.load(tile(x, N)).to(tl.float32)
    centered = a - tl.sum(a, 0)[None, :] / N
    tl.store(tile(out, N), tl.trans(centered * tl.rsqrt(tl.sum(centered * centered, 0) + 1e-5)[None, :]))


@triton.jit
def functions(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    i = tl.program_id(0) * N + tl.arange(0, N)
    a = tl.load(x + i)
    tl.store(out + i, tl.sin(a) + libdevice.tanh(a) * tl.erf(a) + libdevice.pow(tl.abs(a), a) + tl.sqrt(tl.abs(a)))


@triton.jit
def dropout(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    i = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + i, tl.where(tl.rand(n, i) > 0.5, tl.load(x + i), tl.randn(n, i)))


@triton.jit
def ordered(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    i = tl.program_id(0) * N + tl.arange(0, N)
    a = tl.load(x + i)
    tl.store(out + i, tl.cumsum(tl.sort(a), 0) + tl.argmax(a, 0))


@triton.jit
def counts(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    a = tl.load(x + tl.program_id(0) * N + tl.arange(0, N))
    tl.atomic_add(out + (a.to(tl.int32) & 15), (a > 0).to(out.dtype.element_ty))


@triton.jit
def narrow_product(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    rows, columns = tl.arange(0, 32)[:, None], tl.arange(0, 32)[None, :]
    total = tl.dot(tl.load(x + rows * N + columns), tl.load(x + columns * N + rows))
    for k in range(n):
        total += tl.dot(tl.load(x + (rows + k) * N + columns), tl.load(x + (rows + k) * N + columns + 32))
    tl.store(out + (tl.program_id(0) * 32 + rows) * N + columns, total)


@triton.jit
def product(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    tl.store(tile(out, N), tl.dot(tl.load(tile(x, N)), tl.load(tile(x + N, N))))


@triton.jit
def eight_bits(x: tl.tensor, out: tl.tensor, n: tl.tensor, N: tl.constexpr) -> None:
    tl.store(tile(out, N), tl.load(tile(x, N)).to(tl.float8e4nv).to(tl.float32))


CASES = [
    (masked, "float32 float16 bfloat16 int8 int64"),
    (softmax, "float32 float16"),
    (normalize, "float32 bfloat16"),
    (functions, "float32 float64"),
    (dropout, "float32"),
    (ordered, "float32 int32"),
    (counts, "float32 float16 int32"),
    (narrow_product, "float32 float16 bfloat16 int8"),
    (product, "float16"),
    (eight_bits, "float32 float16"),
]


def assemble_with_brisk(backend: CUDABackend, ptx: str, *unused: object) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(ptx)
        subprocess.run([*sys.argv[1:], "-cubin", "-arch=sm_90a", f"{folder}/k.ptx", "-o", f"{folder}/k"], check=True)
        return Path(folder, "k").read_bytes()


def main() -> int:
    import torch

    os.environ["TRITON_ALWAYS_COMPILE"] = "1"
    assemblers, failures, total = (CUDABackend.make_cubin, assemble_with_brisk), 0, 0
    for kernel, types in CASES:
        for name in types.split():
            x, results = (torch.randn(9 * SIDE * SIDE, device="cuda") * 3).to(getattr(torch, name)), []
            for assembler in assemblers:
                CUDABackend.make_cubin = assembler
                kernel.device_caches.clear()
                results.append(torch.zeros_like(x))
                kernel[(8,)](x, results[-1], 48, SIDE)
            agree = torch.allclose(*(result.double() for result in results), rtol=1e-5, atol=1e-5, equal_nan=True)
            print(kernel.__name__, name, "agrees" if agree else "DIFFERS", flush=True)
            failures, total = failures + (not agree), total + 1
    print(f"{total} kernels, {failures} failures")
    return failures


if __name__ == "__main__":
    sys.exit(main())
