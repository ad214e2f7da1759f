// The alignment of a typedef, as gcc and nvcc apply it.
// RUN: brisk-front -w %s

typedef int __attribute__((aligned(16))) Raised;
typedef int __attribute__((aligned(1))) Lowered;
using Alias __attribute__((aligned(8))) = short;
typedef Raised Again;
static_assert(alignof(Raised) == 16 && alignof(Again) == 16 && alignof(Alias) == 8 && sizeof(Raised) == 4);

template <class T, int N> struct Storage {
    typedef T __attribute__((aligned(N))) Type;
    char tag;
    Type own;
};
template <class S> struct Holder {
    using Held = typename S::Type;
    char tag;
    Held held;
};
struct WithAgain { char tag; Again value; };
struct WithLowered { char tag; Lowered values[2]; };
struct __attribute__((packed)) Packed { char tag; Raised value; };
struct WithPointer { char tag; Raised *value; };
static_assert(sizeof(WithAgain) == 32 && sizeof(WithLowered) == 9 && sizeof(Packed) == 5 && sizeof(WithPointer) == 16);
static_assert(sizeof(Storage<int, 16>) == 32 && sizeof(Holder<Storage<char, 8>>) == 16);

template <int N> struct Tagged { enum alignas(N) Kind : char {}; };
static_assert(alignof(Tagged<8>::Kind) == 8);
