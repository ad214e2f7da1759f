"""Writes a program that calls each overload of each plain function in the generated table of built-ins."""

import re
import sys
from pathlib import Path

# These need constants, or a particular caller or target.
SPECIAL = re.compile(
    r"^new$|^delete$|mma_|atomic_|va_start|alloca|__prof_trigger|^_*(shfl(_up|_down|_xor)?|any|all|ballot)$"
)
FUNCTION = re.compile(r"(?:^|[;}] )(?:__attribute__\(\(\w+\)\) )?[\w ]+[ *](\w+)\(([^()]*)\) *(?:asm|noexcept|\{)")
PREAMBLE = """
template <class> struct Parameter;
template <class T> struct Parameter<void(T)> { static __device__ T from(char *p) { return *(T *)p; } };
template <class T> struct Parameter<void(T &)> { static __device__ T &from(char *p) { return *(T *)p; } };
struct Keep { char *p; };
template <class T> __device__ void operator,(T result, Keep keep) { *(T *)keep.p = result; }
"""

strings = re.findall(r'^"(.*)\\0"$', Path(sys.argv[1]).read_text(), re.MULTILINE)
calls = set()
for text in strings:
    for name, parameters in FUNCTION.findall(re.sub(r'\\".*?\\"', "", text)):
        if SPECIAL.search(name) or text.startswith(("struct", "template")):
            continue
        types = [part.split("=")[0] for part in parameters.split(",") if part.strip(" .")]
        arguments = ", ".join(f"Parameter<void({part})>::from(p + {32 * i})" for i, part in enumerate(types))
        calls.add(f"{name}({arguments}), Keep{{p}};")
print(PREAMBLE)
for index, call in enumerate(sorted(calls)):
    print(f"__global__ void call_{index}(char *p) {{ {call} }}")
