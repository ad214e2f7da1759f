// Inline PTX.
// RUN: brisk-run -O0 %s | FileCheck %s
// RUN: brisk-run %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "Inputs/expect.h"

template <int Amount> __device__ int shifted(int value) {
    asm("shl.b32 %0, %0, %1;" : "+r"(value) : "n"(Amount));
    return value;
}

__device__ int skip_to_own_label(int value) {
    asm volatile("bra skip%=; mov.u32 %0, 5; skip%=: add.u32 %0, %0, 1;" : "+r"(value));
    return value;
}

#define PTX_CONSTANT(text) ({ long value; asm("mov.b64 %0, " text ";" : "=l"(value)); value; })

__global__ void test() {
    unsigned low = unknown(~0u), high = 1, lane;
    asm("add.cc.u32 %0, %0, 1;\n\taddc.u32 %1, %1, 0;" : "+r"(low), "+r"(high));
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    EXPECT(low == 0 && high == 2 && lane == 0 && shifted<4>(unknown(3)) == 48);

    struct {
        short half;
        double real;
    } results;
    asm("cvt.rzi.s16.f32 %0, %2; cvt.f64.f32 %1, %2;" : "=h"(results.half), "=d"(results.real) : "f"(unknown(-2.5f)));
    EXPECT(results.half == -2 && results.real == -2.5);

    int stored = 0;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p st.u32 [%0], %1; }" ::"l"(&stored), "r"(unknown(5)) : "memory");
    EXPECT(stored == 5);

    __int128 source = (__int128)unknown(3) << 64 | 4, copy;
    asm("mov.b128 %0, %1;" : "=q"(copy) : "q"(source));
    EXPECT(copy == source);

    long spelled;
    asm("mov.b64 %[to], %[from];" : [to] "=l"(spelled) : [from] "n"(0xffffffffu));
    EXPECT(spelled == -1 && skip_to_own_label(skip_to_own_label(unknown(1))) == 3);

    int inner, outer;
    asm volatile("{ .reg .b32 kept; mov.b32 kept, 1;");
    asm volatile("{ .reg .b32 kept; mov.b32 kept, 2;");
    asm volatile("mov.b32 %0, kept; }" : "=r"(inner));
    asm volatile("mov.b32 %0, kept; }" : "=r"(outer));
    EXPECT(inner == 2 && outer == 1);

    // The values are ptxas's.
    EXPECT(PTX_CONSTANT("~0 >> 60") == 15 && PTX_CONSTANT("-1U >> 60") == 15 && PTX_CONSTANT("-1 >> 60U") == -1);
    EXPECT(PTX_CONSTANT("0x8000000000000000 >> 60") == 8 && PTX_CONSTANT("(5 %% 8 - 6) >> 60") == 15);
    EXPECT(PTX_CONSTANT("(-1 < 1U)") == 0 && PTX_CONSTANT("-8 / 2U") == 0x7ffffffffffffffc);
    EXPECT(PTX_CONSTANT("(.u64)-1 >> 60") == 15 && PTX_CONSTANT("(.s64)~0 >> 60") == -1);
    finish();
}
