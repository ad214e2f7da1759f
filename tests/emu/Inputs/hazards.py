"""Writes a file of short kernels, encoded by hand, for the hazard checker: each `bad` one has a `good` twin."""

import struct
import sys

RZ, PT, NONE = 255, 7, 7


def word(
    opcode: int,
    d: int = 0,
    a: int = 0,
    b: int = 0,
    c: int = 0,
    *,
    bits: int = 0,
    stall: int = 1,
    write: int = NONE,
    read: int = NONE,
    wait: int = 0,
    guard: int = PT,
) -> int:
    control = stall | write << 5 | read << 8 | wait << 11
    return opcode | guard << 12 | d << 16 | a << 24 | b << 32 | c << 64 | bits | control << 105


def add(d: int, a: int, **more: int) -> int:
    return word(0x210, d, a, RZ, RZ, bits=0x3FFF << 77, **more)


def fma(d: int, a: int, **more: int) -> int:
    return word(0x223, d, a, RZ, RZ, **more)


def compare(**more: int) -> int:  # into P0
    return word(0x20C, 0, RZ, RZ, bits=0x3F << 84, **more)


def load(opcode: int, d: int, a: int, size: int = 4, **more: int) -> int:
    return word(opcode, d, a, bits=size << 73 | PT << 81, **more)


def jump(opcode: int, distance: int, **more: int) -> int:
    return word(opcode, bits=PT << 87 | distance * 4 % 256 << 16 | (distance * 4 >> 8) % 2**48 << 34, stall=5, **more)


LDG, LDS, STS, BRA, CALL, RET = 0x381, 0x984, 0x388, 0x947, 0x944, 0x950
EXIT, NOP = word(0x94D, bits=PT << 87), word(0x918, stall=2)


def kernels(good: int) -> dict[str, list[int]]:
    """`good` is 1 or 0: a cycle more, or a wait for scoreboard 0."""
    return {
        "same_pipe": [add(2, RZ, stall=3 + good), add(3, 2)],
        "across_pipes": [add(2, RZ, stall=4 + good), fma(3, 2)],
        "guard": [compare(stall=12 + good), add(2, RZ, guard=0)],
        "load": [load(LDG, 2, 4, write=0, stall=2), add(3, 2, wait=good)],
        "early_wait": [load(LDG, 2, 4, write=0, stall=1 + good), add(3, 2, wait=1)],
        "wide_load": [load(LDG, 8, 4, size=6, write=0, stall=2), add(11, RZ, wait=good)],
        "store_source": [word(STS, 0, 4, 5, read=0, stall=2), add(5, RZ, wait=good)],
        "overtaking": [
            load(LDS if good else LDG, 2, 4),
            load(LDS if good else LDG, 3, 4, write=0, stall=2),
            add(6, 2, wait=1),
        ],
        "one_path": [load(LDG, 2, 4, write=0, stall=2), jump(BRA, 1, guard=0), NOP | 1 << 116, add(3, 2, wait=good)],
        "loop": [add(3, 2, wait=good), load(LDG, 2, 4, write=0, stall=2), jump(BRA, -3, guard=0)],
        "callee": [jump(CALL, 2), add(3, 2, wait=good), EXIT, load(LDG, 2, 4, write=0, stall=2), jump(RET, 0, a=20)],
        "reuse": [fma(2, 2, stall=4) | (1 - good) << 122, fma(3, 2)],
    }


def main() -> None:
    texts = {
        f".text.{kind}_{name}": code
        for good, kind in enumerate(["bad", "good"])
        for name, code in kernels(good).items()
    }
    names = "\0".join([*texts, ""]).encode().ljust(1024, b"\0")
    body, headers = names, struct.pack("<IIQQQQIIQQ", 0, 3, 0, 0, 64, len(names), 0, 0, 1, 0)
    for name, code in texts.items():
        text = b"".join(inst.to_bytes(16, "little") for inst in [*code, EXIT])
        headers += struct.pack(
            "<IIQQQQIIQQ", names.index(name.encode()), 1, 6, 0, 64 + len(body), len(text), 0, 0, 16, 0
        )
        body += text
    header = struct.pack(
        "<16sHHIQQQIHHHHHH", b"\x7fELF", 2, 190, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, 1 + len(texts), 0
    )
    sys.stdout.buffer.write(header + body + headers)


main()
