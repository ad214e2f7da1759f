// What selection and combining make of several operations gives the values that the operations give.
// DEFINE: %{kernels} = joined_doubles nested_guards long_sums carry_chain indexed_updates bounds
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

// So many selections that some become guarded moves, in the other pipe.
extern "C" __global__ void indexed_updates(unsigned *out) {
    unsigned t = threadIdx.x, cells[8] = {};
    volatile unsigned *places = out;
    places[64 + t] = t * t;
#pragma unroll 1
    for (unsigned i = 0; i < 9; i++) cells[(t ^ i) % 8] = places[64 + t] + i;
    for (unsigned cell : cells) out[t] = out[t] * 31 + cell;
}

// Three-input minima and maxima, of sums too, with constants in each place.
extern "C" __global__ void bounds(unsigned *out) {
    unsigned t = threadIdx.x, x = t * 0x9e3779b9, y = x * x ^ t << 29, z = y * 0x85ebca6b + x, hash = 0;
    int a = x, b = y, c = z;
    unsigned results[] = {(unsigned)max(max(a, b), c),
                          (unsigned)min(c, min(b, -7)),
                          max(max(x, z), 1u << 31),
                          min(min(y, z), x),
                          (unsigned)max(min(a, c), b),
                          (unsigned)max(int(x + y), c),
                          min(x + 0xc0000000, z),
                          (unsigned)min(int(y + z), 1000),
                          (unsigned)max(int(x - z), b),
                          (unsigned)max(min(b, c), 0),
                          (unsigned)max(max(int(x + z), b), 0),
                          (unsigned)min(max(a, c ^ 1), 0),
                          max(min(x, z ^ 1), 0u),
                          (unsigned)max((int)min(x, y ^ 1), 0),
                          __viaddmax_s16x2_relu(x, y, z),
                          __viaddmin_u16x2(x, z, y),
                          __vimin3_s16x2(x, y, z),
                          __vimax3_u16x2(x, y, 0x80001234),
                          __vmaxs2(y + z * 3, x),
                          (unsigned)max((int)__vadd2(y, z), a),
                          (y >> 7 & 0x01010101) * 0xff,
                          (z >> 15 & 0x10001) * 0xffff};
    for (unsigned result : results) hash = hash * 0x01000193 + result;
    out[t] = hash;
}
