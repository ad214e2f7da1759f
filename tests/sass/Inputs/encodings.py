"""Compares each instruction that the back end encodes with nvdisasm's reading of its word.

    encodings.py [FILE.ptx...]

It encodes every operation in the catalogue of tests/ptx, and the files with registers to spare and with few.
nvdisasm has other names for some uses of an instruction, and leaves out what is usual, so both texts are brought to one
form first.
"""

import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "ptx"))
from operations import kernel_text, operations

ALIASES = re.compile(r"(?<=IMAD)\.(MOV|SHL|IADD)")
LINKED = ("CALL.REL", "BRX")  # their targets are not in the listing


def number(mnemonic: str, text: str) -> str:
    """The bits of an immediate, which nvdisasm shows as a float where the instruction takes one."""
    if "0x" in text:
        return hex(int(text, 16) & 0xFFFFFFFF)
    if "NAN" in text:
        return "nan"
    if re.match(r"D(ADD|MUL|FMA|SETP)", mnemonic):
        return hex(struct.unpack("<Q", struct.pack("<d", float(text)))[0] >> 32)
    return hex(struct.unpack("<I", struct.pack("<f", float(text)))[0])


def is_nan(mnemonic: str, bits: int) -> bool:
    return bits & 0x7FFFFFFF > (0x7FF00000 if mnemonic[0] == "D" else 0x7F800000)


def normal_form(text: str) -> tuple[str | None, list[str], list[str]]:
    guard, mnemonic, rest = re.fullmatch(r"(@\S+ )?(\S+) ?(.*)", text).groups()
    mnemonic = ALIASES.sub("", mnemonic)
    if re.fullmatch(r"IMAD(\.U32)?(\.X)?", mnemonic):  # the low word has no sign
        mnemonic = mnemonic.replace(".U32", "")
    operands = []
    for operand in re.split(r"[, ]+", rest.replace("[RZ+", "[").replace("[RZ]", "[0x0]").replace("SRZ", "SR_?")):
        if re.fullmatch(r"[-+]?(0x[0-9a-f]+|[0-9.]+(e[-+]\d+)?|INF|[QS]NAN)", operand):
            operand = number(mnemonic, operand)
            if operand != "nan" and re.match(r"[FD](ADD|MUL|FMA|SETP|MNMX)|MUFU|F2|FRND", mnemonic):
                operand = "nan" if is_nan(mnemonic, int(operand, 16)) else operand
        operands.append(operand)
    if mnemonic.startswith(LINKED):
        operands.pop()
    if mnemonic.startswith(("BAR", "VOTE", "B2R", "DEPBAR")):
        operands = [operand for operand in operands if operand not in ("RZ", "0x0")]
    keeps_truth = re.match(r"F?SEL|VIMNMX|[FH]MNMX|PLOP3", mnemonic)
    unused = ("", "PT") if keeps_truth else ("", "PT", "!PT")
    return guard, sorted(mnemonic.split(".")), [operand for operand in operands if operand not in unused]


def encode(ptx: str, option: str) -> dict[int, tuple[int, str]]:
    """Each distinct word, with the distance of its target and its meaning."""
    command = ["brisk-sass", "-listing", "-no-verify", option]
    listing = subprocess.run(command, input=ptx, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = re.findall(r"^([0-9A-F]{32}) (-?\d+) (.*)", listing, re.M)
    return {int(word, 16): (int(distance), text) for word, distance, text in rows}


def main() -> int:
    kernels = [kernel_text(f"k{i}", operation, 32) for i, operation in enumerate(operations())]
    rows = encode("\n".join([".version 8.3", ".target sm_90", ".address_size 64", *kernels]), "-O3")
    for path in sys.argv[1:]:
        for option in ("-O3", "-maxrregcount=24"):
            rows |= encode(Path(path).read_text(), option)
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"".join(word.to_bytes(16, "little") for word in rows))
        file.flush()
        output = subprocess.run(
            ["nvdisasm", "-b", "SM90", "-ndf", file.name], stdout=subprocess.PIPE, text=True, check=True
        )
    read = {
        int(address, 16): text.strip() for address, text in re.findall(r"/\*([0-9a-f]+)\*/\s+(.*?);", output.stdout)
    }
    differences = {}
    for index, (distance, text) in enumerate(rows.values()):
        meant = re.sub(r"block\d*", hex(16 * index + 16 + distance), text)
        if normal_form(meant) != normal_form(read.get(16 * index, "nothing")):
            differences[re.sub(r"\b([RP])\d+|0x\w+", r"\1", meant)] = f"{meant}  reads as  {read.get(16 * index)}"
    print(*differences.values(), f"{len(rows)} distinct words, {len(differences)} kinds differ", sep="\n")
    return 1 if differences or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
