// The host compiler agrees with every assertion here.
// RUN: g++ -std=c++17 -w -fsyntax-only -x c++ %s
// RUN: briskcc -std=c++17 -w -ptx %s -o %t.ptx

// Arithmetic.
static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -7 >> 1 == -4 && 0u - 1 == 4294967295u && (char)300 == 44);
static_assert(1 << 31 < 0 && ~0ull / 3 == 0x5555555555555555 && (-1 < 0u) == false);
static_assert(((unsigned __int128)-1 >> 100) == (1 << 28) - 1 && (__int128)1 << 100 > 0);
static_assert(0.1f + 0.2f == 0.3f && 0.1 + 0.2 != 0.3 && (int)-2.9 == -2 && (float)16777217 == 16777216.0f);
static_assert(__builtin_nan("") != __builtin_nan("") && __builtin_huge_valf() > 1e38f && __builtin_fabs(-2.0) == 2);
static_assert(__builtin_clz(1) == 31 && __builtin_ctzll(1ull << 40) == 40 && __builtin_popcount(255) == 8);
static_assert(__builtin_bit_cast(unsigned, 1.0f) == 0x3f800000 && __builtin_strlen("four") == 4);
static_assert(__builtin_bit_cast(unsigned, __builtin_nansf("")) == 0x7fa00000);

// Calls and statements.
constexpr long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static_assert(fibonacci(15) == 610);
constexpr int divisor(int a, int b) { return b ? divisor(b, a % b) : a; }
static_assert(divisor(84, 36) == 12);
constexpr int jumps(int n) {
    int sum = 0;
    for (int i = 0;; i++) {
        switch (i % 4) {
        case 0: sum += 1;
        default: sum += 10; break;
        case 2: continue;
            if (sum < 0) {
            case 3: sum += 100;
            }
        }
        if (i >= n) break;
    }
    do sum *= 2; while (sum < 1000);
    return sum;
}
static_assert(jumps(5) == 1136);
constexpr int apply(int (*function)(int, int), int a) { return function(a, 6); }
static_assert(apply(divisor, 9) == 3);
constexpr int with_lambdas(int n) {
    int count = 0;
    auto add = [&count, n](auto k) { count += k * n; };
    add(1), add(2L);
    return count;
}
static_assert(with_lambdas(5) == 15);

// Objects.
template <class T, int N> struct List {
    T items[N];
    constexpr T *begin() { return items; }
    constexpr T *end() { return items + N; }
};
constexpr List<int, 5> sorted(List<int, 5> list) {
    for (int &a : list)
        for (int *b = &a; b != list.end(); ++b)
            if (*b < a) {
                int moved = a;
                a = *b;
                *b = moved;
            }
    return list;
}
constexpr auto list = sorted({{4, 1, 3}});
static_assert(list.items[1] == 0 && list.items[2] == 1 && list.items[4] == 4 && &list.items[4] - list.items == 4);

struct Left { int left = 1; };
struct Right {
    int right;
    constexpr Right(int value) : right(value) {}
    constexpr int twice() const { return 2 * right; }
};
struct Both : Left, Right {
    const int &same = right;
    int bits : 3;
    unsigned more : 10;
    constexpr Both() : Right(left + 6), bits(5), more(1025) { more += 2; }
};
constexpr Both both;
static_assert(both.twice() == 14 && both.same == 7 && both.bits == -3 && both.more == 3);
static_assert(&static_cast<const Both &>(static_cast<const Right &>(both)) == &both);
constexpr int Both::*field = &Right::right;
constexpr int (Both::*method)() const = &Right::twice;
static_assert(both.*field == 7 && (both.*method)() == 14);
struct Nulls { int Left::*members[2]; const char *text; };
static_assert(Nulls{}.members[1] == nullptr && !Nulls{}.text);
struct Defaults { int a, b = a + 1; char text[4] = "hi"; };
static_assert(Defaults{4}.b == 5 && Defaults{}.text[1] == 'i' && Defaults{}.text[3] == 0);
union Either { int number; float real; };
static_assert(Either{3}.number == 3);
constexpr const int &extended = 40 + 2;
static_assert(extended == 42);
constexpr int bound() {
    auto [a, b] = List<int, 2>{{3, 4}}.items;
    return a * b;
}
static_assert(bound() == 12);

// What is not constant is a substitution failure.
template <int N, int = 10 / N> constexpr bool divides(int) { return true; }
template <int N> constexpr bool divides(long) { return false; }
static_assert(divides<2>(0) && !divides<0>(0));
