"""Turns `briskcc --help` into other forms: option_docs.py markdown|man|bash BRISKCC OUTPUT.

For markdown, OUTPUT exists, and only what follows its marker is replaced.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

MARKER = "<!-- `make docs` writes the rest from briskcc --help. -->\n"


@dataclass
class Option:
    usage: str
    help: str

    @property
    def names(self) -> list[str]:
        return re.findall(r"(?:^|, )(-[\w-]+)", self.usage)

    @property
    def choices(self) -> list[str]:
        value = re.search(r"[ =]([\w+-]+(?:\|[\w+-]+)+)\]?$", self.usage)
        return value[1].split("|") if value else []


Sections = dict[str, list[Option]]


def read_sections(briskcc: str) -> Sections:
    text = subprocess.check_output([briskcc, "--help"], text=True)
    return {
        title: [Option(*row) for row in re.findall(r"^  (-.*)\n(?:      (.*)\n)?", body, re.MULTILINE)]
        for title, body in re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    }


def write_markdown(sections: Sections, output: Path) -> str:
    lines = [output.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER.rstrip()]
    for title, options in sections.items():
        lines += ["", f"## {title}", ""]
        if any(option.help for option in options):
            lines += ["| option | meaning |", "|---|---|"]
            lines += ["| `{}` | {} |".format(option.usage.replace("|", "\\|"), option.help) for option in options]
        else:
            lines += [f"- `{option.usage}`" for option in options]
    return "\n".join(lines) + "\n"


def write_man(sections: Sections) -> str:
    lines = [".TH BRISKCC 1", ".SH NAME", "briskcc \\- compile CUDA C++ programs"]
    lines += [".SH SYNOPSIS", ".B briskcc", ".RI [ options ] \\ files ...", ".SH DESCRIPTION"]
    lines += ["Brisk is an optimizing CUDA C++ compiler. briskcc takes the place of nvcc, and has its options."]
    for title, options in sections.items():
        lines.append(f".SH {title.upper()}")
        for option in options:
            lines += [
                ".TP",
                "\\fB{}\\fR".format(option.usage.replace("-", "\\-")),
                "\\&" + option.help.replace("-", "\\-"),
            ]
    lines += [
        ".SH ENVIRONMENT",
        ".TP",
        ".B CUDA_HOME",
        "The CUDA toolkit.",
        ".TP",
        ".B NVCC_CCBIN",
        "The host compiler.",
    ]
    lines += [".TP", ".BR NVCC_PREPEND_FLAGS , \\ NVCC_APPEND_FLAGS", "Options before and after the command line's."]
    return "\n".join(lines) + "\n"


def write_bash(sections: Sections) -> str:
    usable = [option for title, rows in sections.items() if not re.search("Refused|library", title) for option in rows]
    names = " ".join(sorted({name for option in usable for name in option.names}))
    cases = [
        f'    {"|".join(option.names)}) words="{" ".join(option.choices)}" ;;' for option in usable if option.choices
    ]
    return "\n".join(
        [
            "# Completion for briskcc.",
            "_briskcc() {",
            "    local word=$2 option=$3 words=",
            "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}",
            "    case $option in",
            '    -arch|--gpu-architecture) words="native all all-major $("$1" -code-ls) $("$1" -arch-ls)" ;;',
            *cases,
            "    esac",
            f'    [[ $word == -* ]] && words="{names}"',
            '    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")',
            "}",
            "complete -o default -F _briskcc briskcc\n",
        ]
    )


def main() -> None:
    form, briskcc, output = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    sections = read_sections(briskcc)
    text = (
        write_markdown(sections, output)
        if form == "markdown"
        else {"man": write_man, "bash": write_bash}[form](sections)
    )
    output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
