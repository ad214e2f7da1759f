"""classes.py SEED COUNT: prints a kernel that prints the layout of random classes, and what their virtual calls reach.

The same file is a host program, so that the host compiler's answers can be compared.
"""

import random
import sys

random.seed(int(sys.argv[1]))
WIDTHS = {"char": 8, "short": 16, "int": 32, "unsigned": 32, "long long": 64}
# For each: how often it holds each class as a base that is not virtual, its virtual bases, and its functions.
classes: list[tuple[dict[int, int], set[int], set[str]]] = []
checks: list[str] = []


def make_field(index: int, number: int) -> str:
    name, roll = f"m{index}_{number}", random.random()
    kind = random.choice(list(WIDTHS))
    if roll < 0.3:
        width = random.randint(0, WIDTHS[kind])
        if width and random.random() < 0.9:
            checks.append(f"BITS(C{index}, {name});")
            return f"{kind} {name} : {width};"
        return f"{kind} : {width};"
    checks.append(f"FIELD(C{index}, {name});")
    if roll < 0.55 and index:
        kind = f"C{random.randrange(max(index - 8, 0), index)}"
    return random.choice(["", "", "", "alignas(32) "]) + f"{kind} {name}{random.choice(['', '', '[3]'])};"


def subobjects(plain: dict[int, int], virtual: set[int]) -> dict[int, int]:
    counts = dict(plain)
    for base in virtual:
        for inner, count in classes[base][0].items():
            counts[inner] = counts.get(inner, 0) + count
    return counts


def make_class(index: int) -> str:
    first = index - index % 8  # families of eight stay small
    bases = [
        (base, random.random() < 0.3)
        for base in random.sample(range(first, index), min(index - first, random.randint(0, 3)))
    ]
    plain, virtual, functions = {index: 1}, set[int](), set[str]()
    for base, is_virtual in bases:
        virtual |= classes[base][1] | ({base} if is_virtual else set())
        functions |= classes[base][2]
        for inner, count in {} if is_virtual else classes[base][0].items():
            plain[inner] = plain.get(inner, 0) + count
    own = set(functions) if len(bases) > 1 else {name for name in functions if random.random() < 0.5}
    own |= {random.choice("fgh")} if random.random() < 0.3 else set()
    classes.append((plain, virtual, functions | own))
    members = [make_field(index, number) for number in range(random.choice([0, 0, 1, 2, 4]))]
    members += [
        f"DEVICE virtual long {name}(void *at) {{ return {index} * 10000L + ((char *)this - (char *)at); }}"
        for name in sorted(own)
    ]
    if random.random() < 0.3:
        members.append(f"DEVICE C{index}() {{}}")
    checks.append(f'printf("C{index} %d %d\\n", (int)sizeof(C{index}), (int)alignof(C{index}));')
    for base, count in sorted(subobjects(plain, virtual).items()):
        if count == 1:
            checks.append(f"BASE(C{index}, C{base});")
            checks.extend(f"CALL(C{index}, C{base}, {name});" for name in sorted(classes[base][2]))
    heading = ", ".join(f"{'virtual ' if is_virtual else ''}C{base}" for base, is_virtual in bases)
    return f"struct C{index} {':' if bases else ''} {heading} {{ {' '.join(members)} }};"


print(r"""#ifdef __CUDACC__
#define DEVICE __device__
#define MAIN extern "C" __global__ void test
#else
#include <stdio.h>
#define DEVICE
#define MAIN int main
#endif

#define OFFSET(C, pointer) (int)((char *)(pointer) - (char *)&c)
#define FIELD(C, m) { C c; printf(#m " %d\n", OFFSET(C, &c.m)); }
#define BASE(C, B) { C c; printf(#C " " #B " %d\n", OFFSET(C, (B *)&c)); }
#define CALL(C, B, f) { C c; B *volatile b = &c; printf(#C " " #B " " #f " %ld\n", b->f(&c)); }
#define BITS(C, m) { C c; c.m = 0; int at = 0; volatile unsigned char *bytes = (unsigned char *)&c, before[sizeof c]; \
    for (int i = 0; i < (int)sizeof c; i++) before[i] = bytes[i]; \
    c.m = 1; while (before[at] == bytes[at]) at++; printf(#m " %d %d\n", at, before[at] ^ bytes[at]); }""")
print("\n".join(make_class(index) for index in range(int(sys.argv[2]))))
print("MAIN() {\n" + "\n".join(checks) + "\n}")
