// Literals, the built-in operators and casts.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

enum Small { ONE = 1, TWO };
enum Large { BIG = 0x80000000u };
enum class Scoped : char { A = 3 };
struct Bits { unsigned low : 3; int high : 5; };
struct Left { int l; };
struct Right { int r; __device__ int twice() const { return 2 * r; } };
struct Both : Left, Right { int b; };
__device__ constexpr unsigned long long operator""_k(unsigned long long n) { return n * 1000; }
template <char... C> __device__ constexpr int operator""_digits() { return sizeof...(C); }
__device__ constexpr int operator""_length(const char *, size_t n) { return n; }

HAS_TYPE(2147483648, long); HAS_TYPE(0x80000000, unsigned); HAS_TYPE(1ull, unsigned long long); HAS_TYPE('a', char);
HAS_TYPE(1l + 1u, long); HAS_TYPE(1ll + 1ul, unsigned long long); HAS_TYPE(1.f * 2ll, float); HAS_TYPE(+'a', int);
HAS_TYPE(+ONE, int); HAS_TYPE(+BIG, unsigned); HAS_TYPE((short)1 << 1l, int); HAS_TYPE("ab", const char (&)[3]);
HAS_TYPE(u"ab", const char16_t (&)[3]); HAS_TYPE(true ? 1 : 2.0, double); HAS_TYPE(true ? (int *)0 : (const void *)0, const void *);
HAS_TYPE(Bits().low + 0, int); HAS_TYPE((Left().l), int &&); HAS_TYPE(&Both::r, int Right::*);
static_assert(__builtin_offsetof(Both, b) == 8, "");

extern "C" __global__ void test() {
    int a = 7, b = -2, array[4] = {1, 2, 3, 4}, *p = array;
    EXPECT(a / b == -3 && a % b == 1 && (b >> 1) == -1 && (unsigned)b >> 31 == 1 && !(b < 1u));
    unsigned char c = 250;
    EXPECT((c += 10) == 4 && c++ == 4 && --c == 4 && (c *= 1.6) == 6);
    EXPECT(2[array] == 3 && *++p == 2 && (p += 2) - array == 3 && p > array && p != nullptr);
    (a > 0 ? a : b) = 9;
    EXPECT(a == 9 && (b++, b) == -1 && (a ?: 5) == 9 && ({ int t = a; t * 2; }) == 18);
    Bits bits = {7, -3};
    EXPECT(++bits.low == 0 && bits.high == -3 && (bits.high = 17) == -15 && bits.low - 1 < 0);
    EXPECT(3_k == 3000 && 1234_digits == 4 && "abc"_length == 3 && sizeof "a" "bc" == 4);
    EXPECT(static_cast<int>(Scoped::A) == 3 && Scoped(3) == Scoped::A && Scoped{3} == Scoped::A && ONE + TWO == 3);

    Both both = {{1}, {2}, 3};
    Right *right = &both;
    EXPECT(right->r == 2 && static_cast<Both *>(right) == &both && (Both *)(Right *)nullptr == nullptr && right == &both);
    int Both::*field = &Right::r;
    int (Both::*method)() const = &Right::twice;
    EXPECT(both.*field == 2 && ((&both)->*method)() == 4 && field != nullptr);
    float one = 1;
    EXPECT(reinterpret_cast<unsigned &>(one) == 0x3f800000 && __builtin_bit_cast(unsigned, one) == 0x3f800000);
    const int &view = a;
    const_cast<int &>(view) = 1;
    EXPECT(a == 1 && (__int128)a << 100 >> 99 == 2);
    FINISH();
}
