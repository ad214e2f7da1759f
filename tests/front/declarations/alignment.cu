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

// It changes neither the size of a class that it defines, nor what the class's own name stands for.
typedef struct { float x, y, z; } Triple __attribute__((aligned(16)));
typedef struct Quad { float x, y, z, w; } AlignedQuad __attribute__((aligned(16)));
static_assert(sizeof(Triple) == 12 && alignof(Triple) == 16 && alignof(Quad) == 4 && alignof(AlignedQuad) == 16);

// In double brackets, GNU's attributes need their scope.
struct [[packed, other::aligned(32)]] Unscoped { char c; int i; };
struct [[gnu::packed]] Scoped { char c; int i; };
struct [[using __gnu__: packed]] Prefixed { char c; int i; };
static_assert(sizeof(Unscoped) == 8 && sizeof(Scoped) == 5 && sizeof(Prefixed) == 5);

// A specialization has only its own attributes.
template <class T> struct __attribute__((packed)) Tight { char c; T t; };
template <> struct Tight<long> { char c; long t; };
static_assert(sizeof(Tight<int>) == 5 && sizeof(Tight<long>) == 16);
