// The operations on 128-bit integers that lowering does not spell out.

int __wide_leading_zeros(unsigned __int128 bits) { return bits >> 64 ? __clzll(bits >> 64) : 64 + __clzll(bits); }

// Long division, a bit at a time from the first place where the divisor fits.
__attribute__((noinline)) unsigned __int128 __unsigned_quotient(unsigned __int128 dividend, unsigned __int128 divisor) {
    if (!((dividend | divisor) >> 64)) return (unsigned long)dividend / (unsigned long)divisor;
    unsigned __int128 quotient = 0;
    for (int shift = __wide_leading_zeros(divisor) - __wide_leading_zeros(dividend); shift >= 0; shift--) {
        bool fits = dividend >= divisor << shift;
        if (fits) dividend -= divisor << shift;
        quotient = quotient << 1 | fits;
    }
    return quotient;
}
unsigned __int128 __signed_quotient(unsigned __int128 a, unsigned __int128 b) {
    unsigned __int128 quotient = __unsigned_quotient(a >> 127 ? -a : a, b >> 127 ? -b : b);
    return (a ^ b) >> 127 ? -quotient : quotient;
}
#for S in signed; unsigned
unsigned __int128 __$S_remainder(unsigned __int128 a, unsigned __int128 b) { return a - __$S_quotient(a, b) * b; }
#end

// The top 64 bits are converted, with the lowest set if any bit was dropped, so that rounding happens once.
#for T in float; double
$T __wide_to_$T(unsigned __int128 bits, bool is_signed) {
    bool is_negative = is_signed && bits >> 127;
    if (is_negative) bits = -bits;
    int shift = 64 - __clzll(bits >> 64);
    unsigned long top = (unsigned long)(bits >> shift) | (bits >> shift << shift != bits);
    $T size = ($T)top * ($T)__longlong_as_double((1023L + shift) << 52);
    return is_negative ? -size : size;
}
#end

unsigned __int128 __double_to_wide(double value) {
    double size = fabs(value);
    unsigned long high = size * 0x1p-64;
    unsigned __int128 bits = (unsigned __int128)high << 64 | (unsigned long)(size - high * 0x1p64);
    return value < 0 ? -bits : bits;
}
