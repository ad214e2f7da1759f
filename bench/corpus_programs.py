"""Finds the CUDA programs in a folder, with the sources, options and arguments of each.

A folder's Makefile is asked first: `make -n` shows the commands, and each link among them is a program. Next come
the executables and options that stand plainly in CMakeLists.txt. Otherwise a program is a source with a main function,
with the sources beside it that have none and that nothing includes. Targets are left out: the caller names its own.
"""

import contextlib
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = (".cu", ".cpp", ".cc", ".cxx", ".c")
NAMES = ("*.cu", "[Mm]akefile", "CMakeLists.txt")
MAIN = re.compile(r"\bmain\s*\(\s*(?:\)|int\b|void\b|const\b)")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)
COMPILER = re.compile(r"(.*/)?(nvcc|gcc|g\+\+|cc|c\+\+)")
TAKES_VALUE = re.compile(r"-(o|I|D|L|l|x|X\w+|arch|code|gencode|ccbin|maxrregcount)|--\w+-(options|stream)")
KEPT = re.compile(
    r"-[IDLlOx].|-Xcompiler|--compiler-options|--?(std|use_fast_math|expt-|extended-|rdc|relocatable|default-stream|"
    r"maxrregcount|fmad|ftz|prec-)"
)
CMAKE_OPTIONS = {
    r"CUDA_SEPARABLE_COMPILATION ON": "-rdc=true",
    r"(--extended-lambda|--expt-[\w-]+|--use_fast_math)": r"\1",
    r"CUDA::cuda_driver": "-lcuda",
    r"CUDA::(?!cuda)(\w+)": r"-l\1",
    r"CUDA_CUBLAS_LIBRARIES": "-lcublas",
    r"OpenMP::": "-Xcompiler=-fopenmp",
    r"(?:_std_|_STANDARD )(17|20)": r"-std=c++\1",
}


@dataclass
class Program:
    name: str
    folder: Path  # where it is built and run
    sources: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def ask_make(folder: Path, *targets: str) -> list[list[str]]:
    """The commands that make would run."""
    command = ["make", "--dry-run", "--always-make", "--keep-going", "--no-print-directory", *targets]
    shown = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False).stdout
    commands = []
    for line in shown.replace("\\\n", " ").splitlines():
        with contextlib.suppress(ValueError):
            commands.append(shlex.split(line, comments=True))
    return [words for words in commands if words]


def join_values(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        if joined and TAKES_VALUE.fullmatch(joined[-1]):
            joined[-1] += word if joined[-1] in ("-o", "-I", "-D", "-L", "-l") else f"={word}"
        else:
            joined.append(word)
    return joined


def run_arguments(folder: Path) -> list[str]:
    """Those of the first run in the Makefile's `run` rule."""
    words = next((words for words in ask_make(folder, "run") if words[0].startswith("./")), [""])
    return words[1 : next((i for i, word in enumerate(words) if word[:1] in tuple("<>|;&")), None)]


def programs_from_make(folder: Path) -> list[Program]:
    made: dict[str, Program] = {}
    programs = []
    for words in ask_make(folder):
        if not COMPILER.fullmatch(words[0]):
            continue
        words = join_values(words[1:])
        output = next((word[2:] for word in words if word.startswith("-o")), "")
        program = Program(Path(output).stem, folder, flags=[word for word in words if KEPT.match(word)])
        program.flags += ["-rdc=true"] * ("-dc" in words) + ["-Xcompiler=-fopenmp"] * ("-fopenmp" in words)
        for word in words:
            if part := made.get(os.path.normpath(word)):
                program.sources += part.sources
                program.flags += part.flags
            elif word.endswith(SOURCES) and (folder / word).is_file():
                program.sources.append(word)
        if program.sources and ("-c" in words or "-dc" in words):
            made[os.path.normpath(output or Path(program.sources[0]).stem + ".o")] = program
        elif program.sources:
            programs.append(program)
    return programs


def programs_from_cmake(folder: Path) -> list[Program]:
    text = re.sub(r"#.*", "", read(folder / "CMakeLists.txt"))
    text = re.sub(r"\$\{(CMAKE_CURRENT|PROJECT)_SOURCE_DIR\}", ".", text)
    for path, variable in re.findall(r"aux_source_directory\((\S+) (\w+)", text):
        text = text.replace(f"${{{variable}}}", " ".join(f"{path}/{name}" for name in os.listdir(folder / path)))
    flags = [found.expand(flag) for pattern, flag in CMAKE_OPTIONS.items() for found in re.finditer(pattern, text)]
    for paths in re.findall(r"include_directories\(([^)]*)", text):
        flags += [f"-I{path}" for path in paths.split() if (folder / path).is_dir()]
    return [
        Program(name, folder, [word for word in words.split() if word.endswith(SOURCES)], flags)
        for name, words in re.findall(r"add_executable\(\s*(\S+)([^)]*)", text)
    ]


def programs_from_sources(folder: Path) -> list[Program]:
    texts = {path.name: read(path) for path in sorted(folder.iterdir()) if path.suffix in (*SOURCES, ".h", ".cuh")}
    included = {Path(name).name for text in texts.values() for name in INCLUDE.findall(text)}
    sources = [path for path in texts if path.endswith(SOURCES) and path not in included]
    mains = [path for path in sources if MAIN.search(texts[path])]
    helpers = [path for path in sources if path not in mains]
    return [Program(Path(main).stem, folder, [main, *helpers], ["-I."]) for main in mains]


def without_repeats(flags: list[str]) -> list[str]:
    """nvcc takes one dialect and one level."""
    last = {re.sub(r"^(-O|--?std).*", r"\1", flag): flag for flag in flags}
    return list(last.values())


def find_programs(root: Path) -> list[Program]:
    programs: list[Program] = []
    used: set[Path] = set()
    for folder in sorted({path.parent for pattern in NAMES for path in root.rglob(pattern)}):
        found = programs_from_make(folder)
        arguments = run_arguments(folder) if found else []
        found = found or programs_from_cmake(folder)
        found = found or [p for p in programs_from_sources(folder) if (folder / p.sources[0]).resolve() not in used]
        for program in found:
            program.name = str((folder / program.name if len(found) > 1 else folder).relative_to(root.parent))
            program.sources = list(dict.fromkeys(program.sources))
            program.flags, program.arguments = without_repeats(program.flags), arguments
            used.update((folder / source).resolve() for source in program.sources)
            if "-x=cu" in program.flags or any(source.endswith(".cu") for source in program.sources):
                programs.append(program)
    return programs
