// Aggregates, lists, strings, unions, structured bindings and class template argument deduction.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

struct Point { int x, y = x + 1; };
struct Shape { Point corners[2]; char name[4]; float weight; };
struct Variant { int tag; union { int whole; float real = 1.5f; }; __device__ Variant() : tag(0) {} __device__ Variant(int n) : tag(1), whole(n) {} };
struct List {
    int sum = 0;
    __device__ List() : sum(-1) {}
    __device__ List(int a, int b) : sum(a * b) {}
    __device__ List(std::initializer_list<int> items) { for (int item : items) sum += item; }
};
struct Zeroed { int n; Traced t; };
template <class A, class B> struct Pair { A a; B b; __device__ Pair(A a, const B &b) : a(a), b(b) {} };
template <class T> struct Box { T value; template <class U> __device__ Box(T value, U, int = 0) : value(value) {} };
template <class T, int N> struct Row { T items[N]; };
template <class T, class... U> __device__ Row(T, U...) -> Row<T, 1 + sizeof...(U)>;
struct Tuple { int n; template <int I> __device__ int get() const { return n + I; } };
namespace std {
template <class> struct tuple_size;
template <size_t, class> struct tuple_element;
template <> struct tuple_size<Tuple> { static constexpr int value = 2; };
template <size_t I> struct tuple_element<I, Tuple> { using type = int; };
} // namespace std
template <class T, int N> __device__ int length(const T (&)[N]) { return N; }
__device__ int area(Point p) { return p.x * p.y; }
__device__ decltype(auto) first(Point &p) { return (p.x); }

extern "C" __global__ void test() {
    Shape elided = {1, 2, 3, 4, "ab", 5}, partial = {{{7}}}, named = {.name = "c", .weight = 2};
    EXPECT(elided.corners[1].y == 4 && elided.name[1] == 'b' && elided.name[3] == 0 && elided.weight == 5);
    EXPECT(partial.corners[0].y == 8 && partial.corners[1].y == 1 && named.name[0] == 'c' && named.weight == 2);
    int grid[][2] = {1, 2, 3};
    char text[] = "abc";
    EXPECT(sizeof grid == 16 && grid[1][1] == 0 && sizeof text == 4 && area({2, 3}) == 6 && length({1, 2, 3}) == 3);
    EXPECT(Variant().real == 1.5f && Variant(3).whole == 3 && Zeroed().n == 0);
    EXPECT(List{}.sum == -1 && List(2, 3).sum == 6 && List{2, 3}.sum == 5);
    auto list = {1, 2}; auto one{1}; const auto *pointer = &one;
    HAS_TYPE(list, std::initializer_list<int>); HAS_TYPE(one, int); HAS_TYPE(pointer, const int *);
    EXPECT(list.size() == 2 && list.begin()[1] == 2);

    Pair pair(1, 2.f); Pair copy = pair; Box box{'a', 1.0}; Row row{1, 2, 3};
    HAS_TYPE(copy, Pair<int, float>); HAS_TYPE(box, Box<char>); HAS_TYPE(row, Row<int, 3>);
    auto &[a, b] = pair; auto [c, d] = grid[0]; auto [e, f] = Tuple{5};
    a = 9, c = 9;
    HAS_TYPE(b, float); HAS_TYPE(e, int);
    EXPECT(pair.a == 9 && b == 2 && grid[0][0] == 1 && d == 2 && e == 5 && f == 6);
    int sum = 0;
    for (auto &[x, y] : elided.corners) sum += x * y;
    first(elided.corners[0]) = 4;
    EXPECT(sum == 14 && elided.corners[0].x == 4);
    FINISH();
}
