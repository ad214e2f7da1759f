"""Prints a kernel that jumps at random among blocks which shuffle a few registers, until its fuel runs out."""

import random
import sys

REGISTERS = 6


def statement(generator: random.Random) -> str:
    a, b, c = (f"%v{generator.randrange(REGISTERS)}" for _ in range(3))
    return generator.choice(
        [
            f"mov.b32 {a}, {b};",
            f"mov.b32 %t, {a}; mov.b32 {a}, {b}; mov.b32 {b}, %t;",
            f"add.s32 {a}, {a}, {generator.randrange(99)};",
            f"mad.lo.s32 {a}, {b}, 77, {c};",
            f"@%q xor.b32 {a}, {b}, {c};",
            f"setp.lt.s32 %q, {a}, {b};",
            f"@!%q st.global.b32 [%out+{4 * REGISTERS}], {a};",
        ]
    )


def function(name: str, generator: random.Random) -> str:
    count = generator.randrange(2, 9)
    lines = [f".visible .entry {name}(.param .u64 out) {{ .reg .b32 %v<{REGISTERS}>, %t, %fuel; .reg .pred %p, %q;"]
    lines += [".reg .b64 %out; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mad.wide.u32 %out, %t, 32, %out;"]
    lines += [f"mad.lo.s32 %v{i}, %t, {2 * i + 3}, {i};" for i in range(REGISTERS)]
    lines += ["add.s32 %fuel, %t, 20; setp.lt.u32 %q, %t, 3;"]
    for block in range(count):
        lines += [f"B{block}:", *(statement(generator) for _ in range(generator.randrange(4)))]
        later = [f"B{generator.randrange(block + 1, count + 1)}" for _ in range(4)]
        tested, style = f"%v{generator.randrange(REGISTERS)}", generator.randrange(4)
        if style == 0:
            lines += [f"and.b32 %t, {tested}, 3; T{block}: .branchtargets {', '.join(later)}; brx.idx %t, T{block};"]
        elif style == 1:
            lines += [f"and.b32 %t, {tested}, 2; setp.eq.b32 %p, %t, 0; @%p bra {later[0]};"]
        else:
            lines += [f"sub.s32 %fuel, %fuel, 1; and.b32 %t, {tested}, 3; setp.gt.s32 %p, %t, 0;"]
            lines += [f"setp.gt.and.s32 %p, %fuel, 0, %p; @%p bra B{generator.randrange(block + 1)};"]
    lines += [f"B{count}:", *(f"st.global.b32 [%out+{4 * i}], %v{i};" for i in range(REGISTERS)), "ret; }"]
    return "\n".join(lines)


def main() -> None:
    kernels, what = int(sys.argv[1]), sys.argv[2]
    generator = random.Random(1)
    if what == "options":
        print(*(f"--kernel=k{i}" for i in range(kernels)), "--block=8 --out=u32:64")
    else:
        print(
            ".version 8.0 .target sm_90 .address_size 64",
            *(function(f"k{i}", generator) for i in range(kernels)),
            sep="\n",
        )


if __name__ == "__main__":
    main()
