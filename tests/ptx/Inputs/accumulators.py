"""accumulators.py COUNT: prints a kernel that calls COUNT random functions, in which assembly updates variables."""

import random
import sys

NAMES = "abcd"
# A declaration makes the compiler pass the statement through whole.
WHOLE = 'asm("{{.local .b8 unused; xor.b32 %0, %0, 5; mad.lo.u32 %0, %0, 3, %1;}}" : "+r"({0}) : "r"({1}));'
PAIR = 'asm("{{.local .b8 unused; add.u32 %0, %0, 1; sub.u32 %1, %1, %0;}}" : "+r"({0}), "+r"({1}));'
STATEMENTS = [WHOLE, WHOLE, WHOLE, PAIR, 'asm volatile("" : "+r"({0}));']
STATEMENTS += ["{0} = {1};", "{0} = 7;", "{0} >>= 1;", "{0} += {1} * 9;", "swap({0}, {1});"]


def block(chance: random.Random, depth: int, in_loop: bool) -> str:
    return "".join(statement(chance, depth, in_loop) for _ in range(chance.randint(1, 3)))


def statement(chance: random.Random, depth: int, in_loop: bool) -> str:
    kind, condition = chance.random() if depth else 1, f"(n * 2654435761u >> {chance.randrange(32)} & 1)"
    if kind < 0.25:
        return f"for (int i = n++ % 4; i--;) {{{block(chance, depth - 1, True)}}}\n"
    if kind < 0.45:
        return f"if {condition} {{{block(chance, depth - 1, in_loop)}}} else {{{block(chance, depth - 1, in_loop)}}}\n"
    if kind < 0.55 and in_loop:
        return f"if {condition} {chance.choice(['break', 'continue'])};\n"
    return chance.choice(STATEMENTS).format(*chance.sample(NAMES, 2)) + "\n"


count = int(sys.argv[1])
print("__device__ void swap(unsigned &x, unsigned &y) { unsigned old = x; x = y; y = old; }")
for seed in range(count):
    print(f"__device__ __noinline__ unsigned f{seed}(unsigned n) {{ unsigned a = 0, b = 1, c = n, d = n / 3;")
    print(block(random.Random(seed), 3, False), "return a + 3 * b + 5 * c + 7 * d; }")
print('extern "C" __global__ void test(unsigned *out) {')
print(*(f"out[{seed} * 32 + threadIdx.x] = f{seed}(threadIdx.x);" for seed in range(count)), "}", sep="\n")
