// The C library's functions and GNU's built-ins.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include "../lower/Inputs/expect.h"

static_assert(__builtin_strlen("four") == 4 && __builtin_popcount(0xf0) == 4 && __builtin_bswap32(0x01020304) == 0x04030201, "");
static_assert(sizeof(__builtin_sqrt(16)) == 8 && sizeof(__builtin_sin(1.0f)) == 8 && sizeof(sin(1.0f)) == 4, "");
static_assert(__builtin_isnan(__builtin_nanf("")) && __builtin_isinf(-__builtin_huge_val()) && __builtin_ffs(8) == 4, "");

__device__ int sum_on_stack(int count) {
    int *rows[3], sum = 0;
    for (int i = 0; i < 3; i++) *(rows[i] = (int *)alloca(4)) = i;
    int *squares = (int *)alloca(count * sizeof(int));
    for (int i = 0; i < count; i++) squares[i] = i * i;
    for (int i = 0; i < count; i++) sum += squares[i] + *rows[i % 3];
    return sum;
}

__global__ void test() {
    EXPECT(sum_on_stack(unknown(6)) == 61);
    void *aligned = operator new(unknown(100), std::align_val_t(4096));
    EXPECT(aligned && (unsigned long)aligned % 4096 == 0);
    operator delete(aligned, std::align_val_t(4096));
    EXPECT(double2int(unknown(-2.5)) == -2 && double2int(unknown(-2.5), unknown(cudaRoundMinInf)) == -3);
    EXPECT(dadd(unknown(1.0), 0x1p-80, cudaRoundPosInf) > 1 && fma(unknown(1.0), 1.0, -0x1p-80, cudaRoundZero) < 1);

    char text[12];
    memset(text, 'x', sizeof text);
    memcpy(text + unknown(1), "abcdef", unknown(5));
    __builtin_memmove(text + 2, text + 1, 3);
    text[8] = 0;
    EXPECT(__builtin_strcmp(text, "xaabcexx") == 0 && __builtin_memcmp(text, "xb", 2) < 0 && __builtin_strlen(text) == 8);
    float real = unknown(1.0f);
    unsigned bits;
    memcpy(&bits, &real, sizeof bits);
    EXPECT(bits == 0x3f800000 && __builtin_clz(bits) == 2 && __builtin_ctzll(bits) == 23 && __builtin_parity(bits));

    int sum;
    unsigned long product;
    EXPECT(__builtin_add_overflow(unknown(0x7fffffff), 1, &sum) && sum < 0 && !__builtin_sub_overflow(unknown(1u), 2, &sum) && sum == -1);
    EXPECT(__builtin_mul_overflow(unknown(~0ul), ~0ul, &product) && !__builtin_umull_overflow(unknown(~0u), ~0u, &product));
    if (__builtin_expect(sum > 0, 0)) __builtin_unreachable();
    EXPECT(__builtin_signbit(unknown(-0.0)) && !__builtin_isnormal(unknown(1e-40f)) && isfinite(real) && isnan(nanf("")));

    float (*root)(float) = sqrtf, (*exponential)(float) = exp2f;
    EXPECT(unknown(root)(9) == 3 && unknown(exponential)(3) == 8);
    __builtin_prefetch(text + sum++);
    assert(sum == 0);
    finish();
    // CHECK: c -2 ab 2.50 1099511627776 -7
    printf("%c %hd %.2s %.2f %ld %d\n", 'c', (short)-2, "abc", 2.5f, 1L << 40, -7);
}
