#!/usr/bin/env python3
"""Plots compile time against kernel time, from the figures that `bench/cases.py --json` saved on a machine with a GPU.

bench/plot.py figures.json docs/performance.svg
"""

import argparse
import json
import statistics
from pathlib import Path

import matplotlib.pyplot as plt

# Each mode's column in the table of compile times, and in that of kernel times.
MODES = {
    "Brisk": ("Brisk", "Brisk"),
    "NVRTC": ("NVRTC", "nvcc"),
    "NVRTC -Ofc=min": ("-Ofc=min", "-Ofc=min"),
    "NVRTC -Ofc=max": ("-Ofc=max", "-Ofc=max"),
}
SETS = ("everyday", "huge")
Table = dict[str, dict[str, dict[str, float] | None]]


def relative_time(table: Table, column: str, reference: str) -> float:
    pairs = [(row.get(column), row.get(reference)) for row in table.values()]
    return statistics.geometric_mean(a["milliseconds"] / b["milliseconds"] for a, b in pairs if a and b)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("output")
    options = parser.parse_args()
    tables = json.loads(options.figures.read_text())
    if missing := [name for name in SETS if f"{name}: kernel time" not in tables]:
        parser.error(f"{options.figures} has no kernel times for {' and '.join(missing)}; they take a GPU")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "brisk"})
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    for panel, name in zip(panels, SETS, strict=True):
        for (label, (compiler, kernel)), marker in zip(MODES.items(), "os^v", strict=True):
            compile_time = relative_time(tables[f"{name}: to cubin in process"], compiler, "NVRTC")
            kernel_time = relative_time(tables[f"{name}: kernel time"], kernel, "nvcc")
            panel.loglog(compile_time, kernel_time, marker, markersize=9, label=label)
        panel.set(title=f"{name} kernels", xlabel="compile time to cubin, NVRTC = 1", xlim=(0.0005, 2), ylim=(0.4, 30))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("kernel time, NVRTC = 1")
    panels[0].legend(loc="upper left")
    figure.savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
