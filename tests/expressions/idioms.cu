// Idioms of real programs that lean on the finer rules, and on what nvcc lets pass.
// RUN: brisk-run -w %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

// A parameter from which nothing is deduced takes any conversion.
struct Range { using Item = int; };
template <class T> struct Wrapped { __device__ Wrapped(T) {} };
template <class T> __device__ int optional_output(T, typename T::Item *output) { return !output; }
template <class T> __device__ int wrapped(T, const Wrapped<typename T::Item> &) { return 2; }

template <class T, class Allocator = void> struct Vector {};
template <template <class> class Container, class T> __device__ int item_size(Container<T>) { return sizeof(T); }

// An inherited member is not the class's own.
template <class T, T> struct Exactly;
template <class T> __device__ char declares(Exactly<int (T::*)() const, &T::size> *);
template <class T> __device__ long declares(...);
struct Sized {
    int count;
    __device__ int size() const { return count; }
    __device__ auto twice() const -> decltype(this->size() + this->count) { return 2 * size(); }
};
struct Inheritor : Sized {};
static_assert(sizeof(declares<Sized>(0)) == 1 && sizeof(declares<Inheritor>(0)) == 8);

template <class T, class = decltype(T{})> __device__ char makes(int);
template <class T> __device__ long makes(...);
struct Abstract { virtual void run() = 0; };
struct Immortal { ~Immortal() = delete; };
static_assert(sizeof(makes<Sized>(0)) == 1 && sizeof(makes<Abstract>(0)) == 8 && sizeof(makes<Immortal>(0)) == 8);

struct Throwing { Throwing(); Throwing(const Throwing &) noexcept; void operator=(const Throwing &); };
static_assert(!__has_nothrow_constructor(Throwing) && __has_nothrow_copy(Throwing) && !__has_nothrow_assign(Throwing));

// Narrowing is only a warning in a constant's initializer.
constexpr unsigned masks[] = {-1, 0};
template <bool Value> constexpr bool truth = Value;
static_assert(masks[0] == ~0u && truth<4>);

struct Color { int alpha; union { float red; struct { short low, high; }; }; };
template <short Color::*Field> __device__ int read(Color color) { return color.*Field; }

struct Converter {
    __device__ operator int() const { return 1; }
    template <class T> __device__ operator T() const { return 2; }
};

struct Root { int mark = 7; __device__ virtual Root *self() { return this; } };
struct Padding { long space; __device__ virtual void pad() {} };
struct Leaf : Padding, virtual Root { __device__ Leaf *self() override { return space ? this : nullptr; } };

template <int N> struct Index { __device__ constexpr operator int() const { return N; } };

struct Overloaded { __device__ int get() { return 3; } __device__ void get(int) {} };
template <class T> __device__ int call(int (T::*getter)()) { return (T().*getter)(); }

// Where a type is known, a member template needs no keyword.
struct Cell { int value; template <int Shift> __device__ int shifted() const { return value << Shift; } };
__device__ Cell make_cell(long value) { return {(int)value}; }
template <int N> __device__ int cells(const Cell (&row)[2]) {
    int sum = make_cell(N + sizeof(row)).shifted<1>() + (N ? row[0] : row[1]).shifted<2>();
    for (auto &cell : row) sum += cell.shifted<3>();
    return sum;
}

struct __attribute__((packed)) Packed { char tag; long value; };
__device__ __noinline__ long by_reference(const long &value) { return value; }

__device__ unsigned long balance;
struct Counted {
    int value;
    __device__ static void *operator new[](size_t size) { return balance += size, malloc(size); }
    __device__ static void operator delete[](void *block, size_t size) { balance -= size, free(block); }
};

// Each instance has its own static constants.
template <class> struct TypeTag {
    static constexpr char tag = 0;
    static const int number;
    static __device__ const void *member() { return &tag; }
    static __device__ const void *local() { static constexpr char own = 0; return &own; }
    static __device__ int get();
};
template <class T> const int TypeTag<T>::number = 1;
template <class T> __device__ int TypeTag<T>::get() { return number; }
template <> const int TypeTag<char>::number = 2;

extern "C" __global__ void test() {
    EXPECT(optional_output(Range(), nullptr) == 1 && wrapped(Range(), 5) == 2 && item_size(Vector<short>()) == 2);
    EXPECT(Sized{4}.twice() == 8 && Converter().operator int() == 1 && Converter().operator long() == 2);
    Color color = {1};
    color.*&Color::high = 9;
    EXPECT(color.high == 9 && read<&Color::high>(color) == 9);
    Leaf leaf;
    Root *volatile root = &leaf;
    leaf.space = 1;
    EXPECT(root->self()->mark == 7);
    leaf.space = 0;
    EXPECT(!root->self());
    EXPECT([](auto i) { return [](auto j) { return Index<i + j>(); }(Index<2>()); }(Index<1>()) == 3);
    delete[] new Counted[3];
    alignas(8) Packed packed = {1, 5};
    EXPECT(call(&Overloaded::get) == 3 && cells<1>({{1}, {2}}) == 46 && by_reference(packed.value) == 5 && !balance);
    EXPECT(TypeTag<int>::member() == &TypeTag<int>::tag && TypeTag<int>::member() != TypeTag<char>::member());
    EXPECT(TypeTag<int>::local() != TypeTag<char>::local() && TypeTag<int>::get() == 1 && TypeTag<char>::get() == 2);
    FINISH();
}
