// What selection and combining make of several operations gives the values that the operations give.
// DEFINE: %{kernels} = joined_doubles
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
