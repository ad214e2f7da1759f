"""Checks that the sums in the JSON report of particles.cu agree, and that its figures are those of -Xptxas -v."""

import json
import re
import sys
from pathlib import Path

report = json.load(sys.stdin)
functions = {function["symbol"]: function for function in report["functions"]}
for function in report["kernels"] + report["functions"]:
    tree, size = function["tree"], function["instructions"]
    assert tree[0]["instructions"] == size
    for index, node in enumerate(tree):
        assert sum(child["instructions"] for child in tree if child.get("parent") == index) <= node["instructions"]
    assert all(line["own_instructions"] <= line["instructions"] <= size for line in function["lines"])
    sizes = [growth["instructions"] for growth in function["growth"]]
    assert sizes == sorted(sizes, reverse=True) and all(each <= size for each in sizes)

forces, small = report["kernels"]
assert sum(line["own_instructions"] for line in forces["lines"]) == forces["instructions"]
called = sum(functions[symbol]["instructions"] for symbol in forces["calls"])
assert called and forces["total_instructions"] == forces["instructions"] + called
assert [(each["kind"], each["line"], each["count"]) for each in forces["growth"][:2]] == [
    ("loop", 26, 48),
    ("call", 26, 48),
]
(nearest,) = [finding for finding in forces["findings"] if finding.get("name") == "nearest"]
assert (nearest["bytes"], nearest["line"], nearest["cause"]["line"]) == (160, 21, 28)
assert forces["live_registers"] > 48 > small["live_registers"] > 0
assert forces["pressure_is_measured"] == any(finding["kind"] == "spill" for finding in forces["findings"])
assert {"parse", "optimize"} <= {phase["name"] for phase in report["phases"]}

usage = Path(sys.argv[1]).read_text()
for kernel in report["kernels"]:
    used = re.search(rf"entry function '{kernel['symbol']}'.*?Used (\d+) registers(.*?)\n", usage, re.DOTALL)
    assert kernel["registers"] == int(used[1])
    assert kernel["local_bytes"] == sum(map(int, re.findall(r"(\d+) bytes cumulative stack", used[2])))
    assert kernel["shared_bytes"] == sum(map(int, re.findall(r"(\d+) bytes smem", used[2])))
