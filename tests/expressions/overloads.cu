// Overload resolution: conversions and their ranking, operators, argument-dependent lookup.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

#define PICK(n, ...) __device__ constexpr int __VA_ARGS__ { return n; }
struct A {}; struct B : A {}; struct C : B {};
enum Fixed : short { FIXED };
PICK(1, promote(int)) PICK(2, promote(long)) PICK(3, promote(double))
PICK(1, fixed(short)) PICK(2, fixed(int))
PICK(1, base(A *)) PICK(2, base(B *)) PICK(3, base(void *)) PICK(4, base(bool))
PICK(1, refer(int &)) PICK(2, refer(const int &)) PICK(3, refer(int &&))
PICK(1, qualify(int *)) PICK(2, qualify(const int *)) PICK(3, qualify(const volatile int *))
PICK(1, last(...)) PICK(2, last(A))
template <class T> PICK(1, generic(T)) template <class T> PICK(2, generic(T *)) PICK(3, generic(int))
template <class T> PICK(4, generic(const T *))
template <class T> PICK(1, forward(T &&)) template <class T> PICK(2, forward(T &))
template <class... T> PICK(1, variadic(T...)) template <class T, class... U> PICK(2, variadic(T, U...))
template <class T> PICK(3, variadic(T))
struct Member { PICK(1, get() &) PICK(2, get() const &) PICK(3, get() &&) static PICK(4, get(int)) };
struct Number { int n; __device__ operator int() const { return n; } };
struct Many { __device__ operator int() const { return 1; } __device__ operator float() const { return 2; } };
struct Anything { template <class T> __device__ operator T() const { return T(sizeof(T)); } };
struct Truth { __device__ explicit operator bool() const { return true; } };
struct Cell { int n; __device__ operator int &() { return n; } };
struct Pointer { int *p; __device__ operator int *() const { return p; } };
struct Arrow { Number number; __device__ Number *operator->() { return &number; } };
struct Outer { __device__ Arrow operator->() { return {{6}}; } };
__device__ int triple(int n) { return 3 * n; }
__device__ float triple(float n) { return 3.5f * n; }
struct Surrogate { using F = int(int); __device__ operator F *() const { return triple; } };
namespace space {
struct V {
    int n;
    __device__ V(int n) : n(n) {}
    friend __device__ V operator+(V a, V b) { return a.n + b.n; }
    __device__ V operator++(int) { return n++; }
    __device__ V &operator++() { return n += 10, *this; }
    __device__ int operator()(int a, int b = 5) const { return n + a + b; }
    __device__ int operator[](V i) const { return n * i.n; }
};
enum Flag { X = 1, Y = 2 };
__device__ int operator|(Flag, Flag) { return 42; }
__device__ int found(V) { return 8; }
} // namespace space
struct Hidden { PICK(1, f(int)) PICK(2, f(double)) };
struct Shown : private Hidden { using Hidden::f; PICK(3, f(int)) };
struct Point { __device__ Point(float, float = 0) {} };
struct Line { int n; __device__ explicit Line(const Point &, int) : n(1) {} __device__ explicit Line(const Point &) : n(2) {} };
template <class Head, class... Tail> struct Row {};
template <class Head, class... Tail> PICK(1, row(const Row<Head, Tail...> &)) template <class Head> PICK(2, row(const Row<Head> &))
struct Left { template <class R> PICK(1, operator*(R &)) };
template <class L, class R> PICK(2, operator*(L &, R &))
template <auto> struct Key {};
template <class Owner, class T, T Owner::*Field> __device__ T field(Key<Field>, Owner owner) { return owner.*Field; }
template <class T> __device__ bool is_null(T *pointer) { return pointer == T(0) && pointer == '\0'; }

// An implicit move calls what overload resolution finds in each part, which may be a template.
struct Greedy { int how; Greedy() = default; Greedy(const Greedy &) = default; template <class T> __device__ Greedy(T &&) : how(9) {} };
struct HoldsGreedy { Greedy part; };

extern "C" __global__ void test() {
    int i = 0; const int k = 0; C c; Member m; const Member n;
    EXPECT(promote('a') == 1 && promote(1l) == 2 && promote(1.f) == 3 && fixed(FIXED) == 1);
    EXPECT(base(&c) == 2 && base(&i) == 3 && base(&k) == 4 && last(c) == 2 && last(1) == 1);
    EXPECT(refer(i) == 1 && refer(k) == 2 && refer(1) == 3 && refer(1.0) == 3 && qualify(&i) == 1 && qualify(&k) == 2);
    EXPECT(generic(1.0) == 1 && generic(&i) == 2 && generic(1) == 3 && generic(&k) == 4 && generic<>(1) == 1);
    EXPECT(forward(i) == 2 && forward(1) == 1 && variadic() == 1 && variadic(1, 2) == 2 && variadic(1) == 3);
    EXPECT(m.get() == 1 && n.get() == 2 && Member().get() == 3 && m.get(0) == 4 && Shown().f(1) == 3 && Shown().f(1.0) == 2);
    Number number{4}; Cell cell{1}; int array[] = {5, 6}; Pointer pointer{array};
    EXPECT(number + 1.5 == 5.5 && -number == -4 && (number << 1) == 8 && (true ? number : 0) == 4 && array[Number{1}] == 6);
    cell += 2, ++cell;
    EXPECT(cell.n == 4 && pointer[1] == 6 && *pointer == 5 && pointer + 1 == array + 1 && pointer != nullptr);
    int whole = Many(); float real = Many(); short small = Anything();
    EXPECT(whole == 1 && real == 2 && small == 2 && Truth() && !!Truth() && Outer()->n == 6 && Surrogate()(2) == 6);
    switch (number) { case 4: break; default: EXPECT(false); }
    space::V v = 1;
    EXPECT((v + 2).n == 3 && (2 + v).n == 3 && v++.n == 1 && (++v).n == 12 && v(1) == 18 && v[2] == 24 && found(v) == 8);
    EXPECT((space::X | space::Y) == 42 && (space::X | 2) == 3);
    float (*chosen)(float) = triple;
    EXPECT(chosen(2) == 7 && static_cast<int (*)(int)>(&triple)(2) == 6);
    int (&unbounded)[] = array;
    EXPECT(Line({1, 1}).n == 2 && row(Row<int>()) == 2 && row(Row<int, int>()) == 1 && unbounded[1] == 6);
    Left left;
    EXPECT(left * c == 1 && c * left == 2 && field(Key<&Number::n>(), number) == 4 && is_null<char>(nullptr));
    const float scale = 2.5f;
    static_assert(sizeof(char[(int)(scale * 2)]) == 5);
    { HoldsGreedy source{}, copy = source, target = moved(source); EXPECT(copy.part.how == 0 && target.part.how == 9); }
    FINISH();
}

static_assert(__is_convertible(int *(*)[], const int *const (*)[]), "qualifiers go through an array of unknown length");

// As with nvcc, an rvalue reference wins even between different classes. `half2 x; x = {};` relies on it.
namespace unrelated {
struct Raw { int bits; };
struct Made { __device__ constexpr Made() {} __device__ constexpr Made(int) {} };
struct Other { __device__ constexpr Other(int) {} };
PICK(1, from_nothing(const Made &&)) PICK(2, from_nothing(const Made &)) PICK(3, from_nothing(const Raw &))
template <class = void> PICK(1, from_one(Made &&))
PICK(2, from_one(const Other &))
static_assert(from_nothing({}) == 1 && from_one(1) == 1);
}
