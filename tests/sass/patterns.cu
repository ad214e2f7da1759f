// What selection and combining make of several operations gives the values that the operations give.
// DEFINE: %{kernels} = joined_doubles nested_guards long_sums carry_chain
// RUN: %python %S/Inputs/agree.py %s %{kernels}
// RUN: %if gpu %{ %python %S/Inputs/agree.py --gpu %s %{kernels} %}

// The two words of each double are made apart, and the comparison is joined with another.
extern "C" __global__ void joined_doubles(unsigned *out) {
    unsigned t = threadIdx.x, low = t * 0x9e3779b9, other = low ^ t << 9, high = 0x40000000 + (t % 7 << 20);
    bool is_third = t % 3 == 0;
    out[64 + t] = is_third;
    bool is_less = __hiloint2double(high, low) < __hiloint2double(0x40300000 | t, other);
    out[t] = is_third & is_less ? t : 100;
}

// Guarded loads that keep each other's results.
extern "C" __global__ void nested_guards(unsigned *out) {
    unsigned t = threadIdx.x, x = 5;
    volatile unsigned *places = out;
    places[64 + t] = t * 3;
    places[128 + t] = t * 7;
    unsigned y = 6;
    if (t % 3) {
        if (t & 4) x = places[64 + t];
    } else {
        x = places[128 + t];
    }
    if (t % 5 == 0) {
        y = places[64 + t];
    } else if (t & 8) {
        y = places[128 + t];
    }
    out[t] = x * 1000 + y;
}

// Carries from comparisons, sums of three terms, and both halves of a product, near where they overflow.
extern "C" __global__ void long_sums(unsigned *out) {
    typedef unsigned long long Wide;
    unsigned t = threadIdx.x, word = -(t % 5), other = t & 8 ? word * 0x9e3779b9 : t % 4;
    Wide a = t & 1 ? -Wide(t % 3) : t * 0x9e3779b97f4a7c15, b = t & 2 ? ~a + t % 3 : a * a + word;
    Wide sum = a + b, carried = sum + (word + other < word), three = a + (b ^ t) + other + (sum >= b);
    Wide limb = Wide(word) * other + word + t;
    unsigned __int128 product = (unsigned __int128)a * b + three;
    out[t] = carried * 3 + (carried >> 32) + (carried < sum) + 2 * (a > sum);
    out[64 + t] = three * 3 + (three >> 32) + limb * 5 + (limb >> 32);
    out[128 + t] = product * 3 + (product >> 32);
    out[192 + t] = (product >> 64) * 3 + (product >> 96);
}

extern "C" __global__ void carry_chain(unsigned *out) {
    unsigned t = threadIdx.x, x = -(t % 3), y = t & 4 ? -t : t * 0x9e3779b9, a = ~t, b = -(t & 3), c = x, d = y, e = 0;
    asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;" : "+r"(a), "+r"(b) : "r"(x), "r"(y));
    asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;" : "+r"(c), "+r"(d) : "r"(y), "r"(~t));
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(e));
    out[t] = a;
    out[64 + t] = b;
    out[128 + t] = c;
    out[192 + t] = d * 2 + e;
}
