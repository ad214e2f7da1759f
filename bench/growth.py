#!/usr/bin/env python3
"""Shows how a compile's cost grows with its input: each shape of program is compiled at one size and at ten times that.

Costs are those that `briskcc --time` reports; an empty kernel's steps and time are taken off. Steps of counted work and
memory are the same on every run, so `--check` fails when either grows more than twelvefold. Time is only shown.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_GROWTH = 12
VALUES = 16


def kernel(body: str, name: str = "k", values: int = VALUES) -> str:
    loads = "".join(f"unsigned v{i} = in[threadIdx.x + {32 * i}];\n" for i in range(values))
    folds = "".join(f"hash = hash * 31 + v{i};\n" for i in range(values))
    return (
        f'extern "C" __global__ void {name}(unsigned *out, const unsigned *in, int n) {{\n'
        f"{loads}{body}unsigned hash = 0;\n{folds}out[threadIdx.x] = hash;\n}}\n"
    )


def statement(i: int, values: int = VALUES) -> str:
    return f"v{i % values} = v{(i * 7 + 1) % values} * {2 * i + 3}u + v{i % values};\n"


def straight_line(size: int) -> str:
    return kernel("".join(map(statement, range(size))))


def branches(size: int) -> str:
    arms = (f"if (v{i % VALUES} & {i % 255 + 1}) {{ out[{i}] = 1; {statement(i + 1)}}}\n" for i in range(size // 3))
    return kernel("".join(arms))


def else_if_chain(size: int) -> str:
    arms = (f"if (v0 == {i}) {{ out[{i}] = v1; {statement(i)}}} else " for i in range(size // 3))
    return kernel("".join(arms) + "v2++;\n")


def early_exits(size: int) -> str:
    return kernel("".join(f"{statement(i)}if (v{i % VALUES} == {i}) return;\n" for i in range(size // 2)))


def live_values(size: int) -> str:
    """Far more than there are registers at either size, since spilling has a cost of its own."""
    values = size
    body = "".join(statement(i, values) for i in range(values))
    return kernel(f"#pragma unroll 1\nfor (int i = 0; i < n; i++) {{\n{body}}}\n", values=values)


def nested_branches(size: int) -> str:
    depth = size // 100
    levels = (f"if (v{i % VALUES} > {i}) {{ out[{i}] = 1;\n" + statement(i) * 30 for i in range(depth))
    return kernel("".join(levels) + "".join("}\n" + statement(i) * 30 for i in range(depth)))


def nested_loops(size: int) -> str:
    depth = size // 100
    levels = (f"for (int i{i} = 0; i{i} < n; i{i}++) {{\n" + statement(i) * 60 for i in range(depth))
    return kernel("".join(levels) + "}\n" * depth)


def loops(size: int) -> str:
    each = (
        f"for (int i = 0; i < n; i++) v{i % VALUES} += in[i * {i + 1} + v{(i + 1) % VALUES}];\n"
        for i in range(size // 10)
    )
    return kernel("".join(each))


def tangled_loops(size: int) -> str:
    """Each has two entries."""
    each = (
        f"if (v{i % VALUES} & 1) goto b{i};\na{i}: {statement(i)}b{i}: {statement(i + 3)}"
        f"if (v{(i + 3) % VALUES} & 2) goto a{i};\n"
        for i in range(size // 5)
    )
    return kernel("".join(each))


def switch(size: int) -> str:
    cases = "".join(f"case {3 * i}: {statement(i)}{statement(i + 5)}break;\n" for i in range(size // 4))
    return kernel(f"for (int i = 0; i < n; i++) switch (in[i]) {{\n{cases}}}\n")


def memory_accesses(size: int) -> str:
    return kernel("".join(f"out[v{i % VALUES} + {i}] += in[{i}];\n" for i in range(size // 2)))


def local_arrays(size: int) -> str:
    blocks = (
        f"{{ unsigned a[4]; for (int i = 0; i < 4; i++) a[i] = v{i % VALUES} * i; "
        f"v{(i + 1) % VALUES} += a[v0 & 3]; }}\n"
        for i in range(size // 10)
    )
    return kernel("".join(blocks))


def call_graph(size: int) -> str:
    """Each function calls two earlier ones, so inlining all of it would take exponential space."""
    count = size // 5
    functions = ["__device__ unsigned f0(unsigned x) { return x * x + 1; }\n"] + [
        f"__device__ unsigned f{i}(unsigned x) {{ return f{i - 1}(x + {i}) ^ f{i // 2}(x * 3); }}\n"
        for i in range(1, count)
    ]
    return "".join(functions) + kernel(f"v0 = f{count - 1}(v1);\n")


def call_chain(size: int) -> str:
    count = size // 5
    functions = ["__device__ unsigned f0(unsigned x) { return x; }\n"] + [
        f"__device__ __forceinline__ unsigned f{i}(unsigned x) {{ return f{i - 1}(x * {2 * i + 1} + 1) ^ x; }}\n"
        for i in range(1, count)
    ]
    return "".join(functions) + kernel(f"v0 = f{count - 1}(v1);\n")


def many_kernels(size: int) -> str:
    return "".join(kernel(statement(i) * 8, f"k{i}") for i in range(size // 50))


SHAPES: list[Callable[[int], str]] = [
    straight_line,
    branches,
    else_if_chain,
    early_exits,
    live_values,
    nested_branches,
    nested_loops,
    loops,
    tangled_loops,
    switch,
    memory_accesses,
    local_arrays,
    call_graph,
    call_chain,
    many_kernels,
]


@dataclass
class Cost:
    steps: float
    megabytes: float
    milliseconds: float

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.steps - other.steps, self.megabytes, self.milliseconds - other.milliseconds)


def measure(options: argparse.Namespace, source: str, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shape.cu"
        path.write_text(source)
        command = [
            options.build / "briskcc",
            "-arch=sm_90",
            f"-{options.output}",
            "--time",
            *flags,
            path,
            "-o",
            f"{path}.out",
        ]
        logs = [
            subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr for _ in range(options.runs)
        ]
    totals = [re.findall(r"total +(\S+) ms +(\S+) MB\s+work +(\d+)", log)[0] for log in logs]
    return Cost(float(totals[0][2]), float(totals[0][1]), min(float(total[0]) for total in totals))


def compare(name: str, small: Cost, large: Cost) -> bool:
    steps, memory = large.steps / small.steps, large.megabytes / small.megabytes
    time = large.milliseconds / max(small.milliseconds, 1)
    print(
        f"{name:18}{steps:8.1f}x{memory:8.1f}x{time:8.1f}x{large.milliseconds:10.0f} ms{large.megabytes:7.0f} MB",
        flush=True,
    )
    return max(steps, memory) <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--size", type=int, default=10000, help="about how many statements the smaller programs have")
    parser.add_argument("--output", choices=["ptx", "cubin"], default="cubin")
    parser.add_argument("--only", default="", help="a pattern that the names of shapes must hold")
    parser.add_argument("--runs", type=int, default=3, help="the time is the least of this many")
    parser.add_argument("--cases", action="store_true", help="grow tests/cases/huge by SCALE, with no budget, instead")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    empty = measure(options, kernel("", values=0))
    print(f"{'':18}{'steps':>9}{'memory':>9}{'time':>9}{'the larger':>23}")
    failed = []
    for shape in sorted((ROOT / "tests/cases/huge").glob("*.cu")) if options.cases else SHAPES:
        name = shape.stem if isinstance(shape, Path) else shape.__name__
        if not re.search(options.only, name):
            continue
        if isinstance(shape, Path):
            source = shape.read_text().partition("#ifndef __CUDACC_RTC__")[0]
            costs = [measure(options, source, f"-DSCALE={n}", "-Xopencc=-OPT:Olimit=0") for n in (1, 10)]
        else:
            costs = [measure(options, shape(options.size * n)) for n in (1, 10)]
        if not compare(name, costs[0] - empty, costs[1] - empty):
            failed.append(name)
    if options.check and failed:
        print(f"more than {MOST_GROWTH} times the cost: {', '.join(failed)}")
    return bool(options.check and failed)


if __name__ == "__main__":
    sys.exit(main())
