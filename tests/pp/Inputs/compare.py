"""compare.py CXX FILE [OPTION...]: checks that brisk-pp and the host compiler give the same tokens for a file.

Both get the host compiler's macros and search path, and the same answers to feature tests.
"""

import re
import subprocess
import sys
import tempfile

TOKEN = re.compile(
    r"""(?:u8|[uUL])?R"([^(\s]*)\((?s:.*?)\)\1"|(?:u8|[uUL])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')\w*"""
    r"""|\.?\d(?:[eEpP][-+]|'\w|[\w.])*|[\w$]+|\.\.\.|->\*?|<<=?|>>=?|\+\+|--|&&|\|\||::|##|[-+*/%&|^<>=!]=|\S"""
)
FEATURE_TESTS = "".join(
    f"#undef __has_{what}\n#define __has_{what}(name) 1\n" for what in ("builtin", "attribute", "cpp_attribute")
)


def output(*command: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done


def tokens(text: str) -> list[str]:
    return [match.group() for match in TOKEN.finditer(text)]


compiler, source, *options = sys.argv[1:]
host = [compiler, "-x", "c++", "-std=gnu++20", "-w", "-E"]
probe = output(*host, "-dM", "-v", "/dev/null")
folders = probe.stderr.split("<...> search starts here:\n")[1].split("End of search list")[0].split()
with tempfile.NamedTemporaryFile("w", suffix=".h") as macros:
    macros.write("#pragma GCC system_header\n" + probe.stdout + FEATURE_TESTS)
    macros.flush()
    options += ["-D__CUDACC__", "-D__NVCC__", "-D__CUDA_ARCH__=900", "-include", macros.name, "-P", source]
    own = output("brisk-pp", "-std=20", "-arch=90", *options, *(word for at in folders for word in ("-isystem", at)))
    defined = ["-D__CUDA_ARCH_LIST__=900", "-DCUDA_DOUBLE_MATH_FUNCTIONS", "-D__NVCC_DIAG_PRAGMA_SUPPORT__"]
    defined += ["-D__CUDACC_DEVICE_ATOMIC_BUILTINS__", "-D__CUDACC_VER_BUILD__=0"]
    defined += [f"-D__CUDA{part}_VER_{name}" for part in ("CC", "_API") for name in ("MAJOR__=13", "MINOR__=0")]
    ours, theirs = tokens(own.stdout), tokens(output(*host, *defined, *options).stdout)

for index, (got, wanted) in enumerate(zip([*ours, "<end>"], [*theirs, "<end>"])):
    if got != wanted:
        around = slice(max(index - 20, 0), index + 10)
        sys.exit(f"token {index} differs\nbrisk: {' '.join(ours[around])}\nhost:  {' '.join(theirs[around])}")
print(len(ours), "tokens are equal")
