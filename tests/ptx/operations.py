#!/usr/bin/env python3
"""Checks every PTX operation on edge and random values.

    operations.py --gpu               the native back end against ptxas, bit for bit
    operations.py --backend=native    its machine code against the PTX as written, both emulated
    operations.py                     the PTX that Brisk writes against the PTX that it read, both emulated
    operations.py --emulators         ptxas's machine code against the PTX as written, which tests the two emulators
    operations.py --emulators --gpu   the same, with the machine code on the GPU

For --gpu and --emulators, ptxas must be on PATH.
"""

import argparse
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
from catalogue import Operation, bits_of, operations

SOURCES = ["a", "b", "c", "e"]
POOLS = ["integer", "count", "f16", "bf16", "f32", "f64"]
PRECISIONS = {"f16": (16, 10), "bf16": (16, 7), "f32": (32, 23), "f64": (64, 52)}
OUTPUT_BYTES = 32
WARP = 32


def pool_of(kind: str) -> str:
    kind = kind.removesuffix("x2")
    return kind if kind in POOLS else "integer"


def edge_values(pool: str) -> list[int]:
    if pool == "count":
        return [0, 1, 7, 15, 16, 31, 32, 33, 63, 64, 255]
    if pool == "integer":
        limits = [(1 << width) - offset for width in (7, 15, 31, 32, 63) for offset in (0, 1)]
        return [0, 1, 2**64 - 1, *limits]
    width, precision = PRECISIONS[pool]
    unit, infinity = 1 << precision, (1 << width - 1) - (1 << precision)
    one = infinity // 2 // unit * unit
    sizes = [0, 1, unit - 1, unit, one - 1, one, infinity - 1, infinity, infinity + unit // 2 + 1]
    return sizes + [size | 1 << width - 1 for size in (0, unit // 2, one + unit // 2, infinity)]


def random_value(pool: str, generator: random.Random) -> int:
    if pool == "count":
        return generator.randrange(70)
    width, precision = PRECISIONS.get(pool, (64, 0))
    value, style = generator.getrandbits(width), generator.randrange(4)
    if pool == "integer":
        return [value, value >> generator.randrange(64), -(value >> generator.randrange(64)) % 2**64][style % 3]
    largest = (1 << width - precision - 1) - 1
    if style < 2:  # a size at which conversions round, and sums cancel
        exponent = min(largest, max(0, largest // 2 + generator.randrange(-26, 66 if style else 4)))
        value = value & ~(largest << precision) | exponent << precision
    run = (1 << generator.randrange(precision + 1)) - 1  # long runs of ones or zeros are the hard cases of rounding
    return generator.choice([value, value, value | run, value & ~run, value & ~run | generator.randrange(4)])


def make_inputs(threads: int) -> dict[str, list[list[int]]]:
    """By pool, thread and source. The first threads get every pair of edge values."""
    generator = random.Random(1)
    inputs = {}
    for pool in POOLS:
        edges = edge_values(pool)
        rows = [[a, b, generator.choice(edges), generator.choice(edges)] for a in edges for b in edges]
        rows += [[random_value(pool, generator) for _ in SOURCES] for _ in range(threads - len(rows))]
        if pool in ("f16", "bf16"):
            rows = [[low | high << 16 for low, high in zip(row, reversed(row), strict=True)] for row in rows]
        inputs[pool] = rows[:threads]
    return inputs


def register_type(kind: str) -> str:
    return "pred" if kind == "pred" else f"b{max(bits_of(kind), 16)}"


def kernel_text(name: str, operation: Operation, threads: int) -> str:
    lines = [
        f".visible .entry {name}(.param .u64 inputs, .param .u64 outputs, .param .u64 zero) {{",
        ".reg .b32 %thread, %o<8>, %t<24>; .reg .b16 %h<2>; .reg .pred %p;",
        ".reg .b64 %x, %w<24>, %own, %zero, %inputs, %global, %shared, %local;",
        f".shared .align 32 .b8 common[{WARP * OUTPUT_BYTES}]; .local .align 16 .b8 private[{OUTPUT_BYTES}];",
        f"mov.u32 %t0, %tid.x; mov.u32 %t1, %ctaid.x; mad.lo.u32 %thread, %t1, {WARP}, %t0;",
        f"mul.wide.u32 %own, %t0, {OUTPUT_BYTES}; mov.u64 %shared, common; add.s64 %shared, %shared, %own;",
        "mov.u64 %local, private; ld.param.u64 %zero, [zero];",
        *(
            f"ld.param.u64 %x, [{parameter}]; cvta.to.global.u64 %x, %x; "
            f"mad.wide.u32 %{to}, %thread, {OUTPUT_BYTES}, %x;"
            for parameter, to in [("inputs", "inputs"), ("outputs", "global")]
        ),
        *(f"mov.b32 %o{i}, 0;" for i in range(8)),
    ]
    for index, (source, kind) in enumerate(zip(SOURCES, operation.sources, strict=False)):
        place = f"[%inputs+{POOLS.index(pool_of(kind)) * threads * OUTPUT_BYTES + 8 * index}]"
        lines.append(f".reg .{register_type(kind)} %{source};")
        if kind == "pred":
            lines.append(f"ld.global.b32 %t0, {place}; and.b32 %t0, %t0, 1; setp.ne.b32 %{source}, %t0, 0;")
        else:
            lines.append(f"ld.global.{register_type(kind)} %{source}, {place};")
    result = register_type(operation.result) if operation.result else ""
    lines += [f".reg .{result} %d;" if result else "", operation.body]
    # With cvt.u32.u16 after set.f16, ptxas leaves the high half unset.
    copies = {"pred": "selp.b32 %o0, 1, 0, %d;", "b16": "mov.b32 %o0, {%d, 0};", "b32": "mov.b32 %o0, %d;"}
    lines.append("mov.b64 {%o0, %o1}, %d;" if result == "b64" else copies.get(result, ""))
    lines.append(
        "st.global.v4.b32 [%global], {%o0, %o1, %o2, %o3}; st.global.v4.b32 [%global+16], {%o4, %o5, %o6, %o7};"
    )
    return "\n".join([*lines, "ret;", "}"])


def without_payloads(output: bytes, kind: str) -> bytes:
    """Makes all NaNs among the results equal."""
    if pool_of(kind) not in PRECISIONS:
        return output
    width, precision = PRECISIONS[pool_of(kind)]
    layout = f"<{8 * len(output) // width}{dict(zip((16, 32, 64), 'HIQ', strict=True))[width]}"
    size, infinity = (1 << width - 1) - 1, (1 << width - 1) - (1 << precision)
    return struct.pack(layout, *(size if value & size > infinity else value for value in struct.unpack(layout, output)))


def describe(operation: Operation, inputs: dict[str, list[list[int]]], expected: bytes, actual: bytes) -> str:
    rows = [
        (expected[at : at + OUTPUT_BYTES], actual[at : at + OUTPUT_BYTES]) for at in range(0, len(actual), OUTPUT_BYTES)
    ]
    wrong = [thread for thread, (left, right) in enumerate(rows) if left != right]
    examples = []
    for thread in wrong[:: len(wrong) // 3 + 1]:
        values = [inputs[pool_of(kind)][thread][i] % (1 << bits_of(kind)) for i, kind in enumerate(operation.sources)]
        wanted, got = (int.from_bytes(row, "little") for row in rows[thread])
        examples.append(f"{' '.join(f'{value:x}' for value in values)} gives {got:x}, not {wanted:x}")
    only_nans = without_payloads(expected, operation.result) == without_payloads(actual, operation.result)
    return f"{operation.name or operation.body} {len(wrong)} wrong{', all NaN' * only_nans}: {'; '.join(examples)}"


def run_kernels(arguments: list[str], count: int, stem: Path, threads: int) -> list[bytes | str]:
    """Gives each kernel's output, or what stopped it. A failure before the first output ends the list."""
    size, record = threads * OUTPUT_BYTES, stem.with_suffix(".out")
    command = ["brisk-run", *arguments, f"--grid={threads // WARP}", f"--block={WARP}", f"--record={record}"]
    command += [f"--in=u64:{len(POOLS) * size // 8}:@{stem.parent / 'inputs'}", f"--out=u8:{size}", "--arg=u64:0"]
    outputs: list[bytes | str] = []
    while len(outputs) < count:
        kernels = [f"--kernel=k{i}" for i in range(len(outputs), count)]
        run = subprocess.run([*command, "--seconds=10", *kernels], capture_output=True, text=True, check=False)
        recorded = record.read_bytes()
        outputs += [recorded[at : at + size] for at in range(0, len(recorded), size)]
        if run.returncode:
            outputs.append(f"status {run.returncode}: {run.stderr[:2000].strip()}")
        if run.returncode and len(outputs) == 1:
            break
    record.unlink()
    return outputs


def check(
    batch: list[Operation], stem: Path, inputs: dict[str, list[list[int]]], options: argparse.Namespace
) -> list[str]:
    source = stem.with_suffix(".ptx")
    kernels = (kernel_text(f"k{i}", operation, options.threads) for i, operation in enumerate(batch))
    source.write_text("\n".join([".version 8.3", ".target sm_90", ".address_size 64", *kernels]))
    cubin, device = str(stem.with_suffix(".cubin")), ["--gpu"] * options.gpu
    if options.gpu or options.emulators:
        subprocess.run(["ptxas", "-arch=sm_90", source, "-o", cubin], check=True)
    reference = [cubin, *device] if options.gpu or options.emulators else [str(source)]
    backend = ["--backend=native"] if options.gpu or options.backend else []
    subject = [str(source)] if options.emulators else [str(source), "--verify-ir", *backend, *device]
    outputs = [run_kernels(arguments, len(batch), stem, options.threads) for arguments in (reference, subject)]
    failures = []
    for operation, expected, actual in zip(batch, *outputs, strict=False):
        if isinstance(expected, str) or isinstance(actual, str):
            problem = f"the reference stops with {expected}" if isinstance(expected, str) else f"stops with {actual!s}"
            failures.append(f"{operation.name or operation.body} {problem}")
            continue
        if expected != actual and not options.is_exact:
            expected, actual = (without_payloads(output, operation.result) for output in (expected, actual))
        if expected != actual:
            failures.append(describe(operation, inputs, expected, actual))
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), help="its brisk-run is used if PATH has none")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--emulators", action="store_true")
    parser.add_argument("--backend", choices=["native"])
    parser.add_argument("--threads", type=int, help="values for each operation, a multiple of 32")
    parser.add_argument("--only", default="", help="a pattern that picks operations")
    parser.add_argument("--keep", type=Path, help="a folder to leave the files in")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    os.environ["PATH"] += f":{options.build.resolve()}/tools"
    options.is_exact = options.gpu and not options.emulators
    options.threads = options.threads or (1 << 14 if options.is_exact else 256)
    chosen = [
        op
        for op in operations()
        if (options.is_exact or not op.needs_gpu) and re.search(options.only, op.name or op.body)
    ]
    inputs = make_inputs(options.threads)
    batch = 400 if options.gpu else 100  # a process takes long to open the GPU
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(options.jobs) as workers:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        values = [value for pool in POOLS for row in inputs[pool] for value in row]
        (folder / "inputs").write_bytes(struct.pack(f"<{len(values)}Q", *values))
        reports = workers.map(
            lambda at: check(chosen[at : at + batch], folder / f"from{at}", inputs, options),
            range(0, len(chosen), batch),
        )
        failures = 0
        for done, report in enumerate(reports, 1):
            print(*(f"{failure}\n" for failure in report), sep="", end="", flush=True)
            failures += len(report)
            if options.gpu:
                print(f"{min(done * batch, len(chosen))} of {len(chosen)} checked", file=sys.stderr)
    print(f"{len(chosen)} operations on {options.threads} values each, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
