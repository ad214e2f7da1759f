// What selection and combining make of several operations gives the values that the operations give.
// DEFINE: %{kernels} = joined_doubles nested_guards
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
