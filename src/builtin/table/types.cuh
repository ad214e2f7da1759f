// Vector types, and the variables that place a thread in its grid.

// Two and four elements are aligned to their size, up to 16 bytes.
#for N, T, A, B in char, signed char, 2, 4; uchar, unsigned char, 2, 4; short, short, 4, 8; ushort, unsigned short, 4, 8;
    int, int, 8, 16; uint, unsigned, 8, 16; float, float, 8, 16; long, long, 16, 16; ulong, unsigned long, 16, 16;
    longlong, long long, 16, 16; ulonglong, unsigned long long, 16, 16; double, double, 16, 16
struct $N1 { $T x; };
struct __attribute__((aligned($A))) $N2 { $T x, y; };
struct $N3 { $T x, y, z; };
struct __attribute__((aligned($B))) $N4 { $T x, y, z, w; };
$N1 make_$N1($T) asm("@construct");
$N2 make_$N2($T, $T) asm("@construct");
$N3 make_$N3($T, $T, $T) asm("@construct");
$N4 make_$N4($T, $T, $T, $T) asm("@construct");
#end

#for N, T in long, long; ulong, unsigned long; longlong, long long; ulonglong, unsigned long long; double, double
#for A in 16; 32
struct __attribute__((aligned($A))) $N4_$Aa { $T x, y, z, w; };
$N4_$Aa make_$N4_$Aa($T, $T, $T, $T) asm("@construct");
#end
#end

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return uint3{x, y, z}; }
};

extern const uint3 threadIdx asm("%tid");
extern const uint3 blockIdx asm("%ctaid");
extern const dim3 blockDim asm("%ntid");
extern const dim3 gridDim asm("%nctaid");
extern const int warpSize asm("WARP_SZ");

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;
typedef char *__builtin_va_list;
