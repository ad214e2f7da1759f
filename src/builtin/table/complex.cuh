// GNU's `_Complex T`, which libstdc++'s std::complex holds, is this class under another name.

template <class T> struct __gnu_complex {
    T __real_part, __imaginary_part;
    __gnu_complex() = default;
    constexpr __gnu_complex(T real, T imaginary = 0) : __real_part(real), __imaginary_part(imaginary) {}
    template <class U> constexpr __gnu_complex(__gnu_complex<U> z) : __gnu_complex(z.__real_part, z.__imaginary_part) {}
    constexpr __gnu_complex operator+() const { return *this; }
    constexpr __gnu_complex operator-() const { return {-__real_part, -__imaginary_part}; }
    constexpr __gnu_complex operator~() const { return {__real_part, -__imaginary_part}; }
    constexpr __gnu_complex &operator+=(__gnu_complex z) {
        return *this = {__real_part + z.__real_part, __imaginary_part + z.__imaginary_part};
    }
    constexpr __gnu_complex &operator-=(__gnu_complex z) { return *this += -z; }
    constexpr __gnu_complex &operator*=(T x) { return *this = {__real_part * x, __imaginary_part * x}; }
    constexpr __gnu_complex &operator/=(T x) { return *this = {__real_part / x, __imaginary_part / x}; }
    constexpr __gnu_complex &operator*=(__gnu_complex z) {
        return *this = {__real_part * z.__real_part - __imaginary_part * z.__imaginary_part,
                        __real_part * z.__imaginary_part + __imaginary_part * z.__real_part};
    }
    constexpr __gnu_complex &operator/=(__gnu_complex z) {
        T scale = (z.__real_part < 0 ? -z.__real_part : z.__real_part) +
                  (z.__imaginary_part < 0 ? -z.__imaginary_part : z.__imaginary_part);
        z /= scale;
        return ((*this /= scale) *= ~z) /= (z * ~z).__real_part;
    }
    friend constexpr __gnu_complex operator+(__gnu_complex a, __gnu_complex b) { return a += b; }
    friend constexpr __gnu_complex operator-(__gnu_complex a, __gnu_complex b) { return a -= b; }
    friend constexpr __gnu_complex operator*(__gnu_complex a, __gnu_complex b) { return a *= b; }
    friend constexpr __gnu_complex operator/(__gnu_complex a, __gnu_complex b) { return a /= b; }
    friend constexpr bool operator!=(__gnu_complex a, __gnu_complex b) { return !(a == b); }
    friend constexpr bool operator==(__gnu_complex a, __gnu_complex b) {
        return a.__real_part == b.__real_part && a.__imaginary_part == b.__imaginary_part;
    }
};
