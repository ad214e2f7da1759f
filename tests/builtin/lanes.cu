// The intrinsics on bytes and halves, against their definitions, over the values at the edges of a lane. Each target
// has instructions for different ones.
// RUN: brisk-run --block=64 -arch=compute_20 %s | FileCheck %s
// RUN: brisk-run --block=64 -arch=sm_75 %s | FileCheck %s
// RUN: brisk-run --block=64 -arch=sm_90 %s | FileCheck %s
// RUN: brisk-run --block=64 -arch=sm_90 --backend=native %s | FileCheck %s
// RUN: %if gpu %{ brisk-run --block=64 -arch=sm_90 --backend=native --gpu %s | FileCheck %s %}
// CHECK-NOT: differs
// CHECK: checked

template <class Lane, class Definition>
__device__ void check(const char *name, unsigned a, unsigned b, unsigned result, Definition definition) {
    const int width = 8 * sizeof(Lane), mask = (1 << width) - 1;
    for (int shift = 0; shift < 32; shift += width)
        if ((definition((Lane)(a >> shift), (Lane)(b >> shift), mask >> 1) ^ result >> shift) & mask)
            printf("%s differs for %x and %x\n", name, a, b);
}

// The lanes are x and y, and the largest signed one is `top`.
#define ONE(Lane, call, value) check<Lane>(#call, a, b, call, [](int x, int y, int top) { return (int)(value); });
#define BOTH(sign, name, value, ...) \
    ONE(sign short, name##2(__VA_ARGS__), value) ONE(sign char, name##4(__VA_ARGS__), value)
#define SIGNED(name, value) BOTH(signed, name, value, a, b)
#define UNSIGNED(name, value) BOTH(unsigned, name, value, a, b)
#define EITHER(name, value) SIGNED(name##s, value) UNSIGNED(name##u, value)
#define ORDER(name, test) EITHER(__vset##name, test) EITHER(__vcmp##name, -(test))

__device__ __noinline__ void check_all(unsigned a, unsigned b) {
    UNSIGNED(__vadd, x + y) UNSIGNED(__vsub, x - y) UNSIGNED(__vhaddu, (x + y) >> 1)
    UNSIGNED(__vaddus, min(x + y, 2 * top + 1)) UNSIGNED(__vsubus, max(x - y, 0))
    SIGNED(__vaddss, max(min(x + y, top), ~top)) SIGNED(__vsubss, max(min(x - y, top), ~top))
    EITHER(__vavg, (x + y + (x + y >= 0)) >> 1) EITHER(__vabsdiff, abs(x - y))
    EITHER(__vmax, max(x, y)) EITHER(__vmin, min(x, y))
    ORDER(lt, x < y) ORDER(le, x <= y) ORDER(gt, x > y) ORDER(ge, x >= y)
    UNSIGNED(__vseteq, x == y) UNSIGNED(__vsetne, x != y) UNSIGNED(__vcmpeq, -(x == y)) UNSIGNED(__vcmpne, -(x != y))
    BOTH(signed, __vneg, -x, a) BOTH(signed, __vnegss, min(-x, top), a)
    BOTH(signed, __vabs, abs(x), a) BOTH(signed, __vabsss, min(abs(x), top), a)
    if (__vsads4(a, b) != __vsadu4(__vabsdiffs4(a, b), 0) || __vsadu2(a, b) != __vsadu2(__vabsdiffu2(a, b), 0))
        printf("a sum differs for %x and %x\n", a, b);
}

__device__ unsigned edge(unsigned index, unsigned width) {
    unsigned half = 1u << (width - 1);
    return (index % 4 - 2 + index / 4 % 2 * half) & (2 * half - 1);
}

extern "C" __global__ void test() {
    unsigned i = threadIdx.x % 8, j = threadIdx.x / 8;
    for (unsigned width = 8; width <= 16; width *= 2) {
        for (unsigned step = 0; step < 8; step++) {
            unsigned a = 0, b = 0;
            for (unsigned lane = 0; lane < 32 / width; lane++) {
                a |= edge(i + lane * step, width) << lane * width;
                b |= edge(j + lane * 3, width) << lane * width;
            }
            check_all(a, b);
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) printf("checked\n");
}
