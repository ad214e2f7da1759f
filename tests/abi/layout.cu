// The host compiler agrees with every assertion here.
// RUN: g++ -std=c++20 -w -fsyntax-only -x c++ %s
// RUN: briskcc -std=c++20 -ptx %s -o %t.ptx
#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment)
#define AT(T, member, offset) static_assert(__builtin_offsetof(T, member) == offset)

struct Empty {};
struct Plain { int a; char b; };
struct Built { Built(); int a; char b; };
struct AfterPlain : Plain { char c; };
struct AfterBuilt : Built { char c; };
AT(AfterPlain, c, 8);
AT(AfterBuilt, c, 5);

struct Clash : Empty { Empty first; char c; };
AT(Clash, first, 1);
struct Overlap { [[no_unique_address]] Empty a, b; int c; [[no_unique_address]] Built d; char e; };
AT(Overlap, b, 1);
AT(Overlap, c, 0);
AT(Overlap, e, 9);

struct __attribute__((packed)) Packed { char a; int b; short c : 9, d : 9; };
LAYOUT(Packed, 8, 1);
#pragma pack(push, 2)
struct Pragma { char a; double b; int c : 20, d : 20; };
#pragma pack(pop)
LAYOUT(Pragma, 16, 2);
struct alignas(64) Aligned {};
LAYOUT(Aligned, 64, 64);
struct Unnamed { char a; int : 0; char b; long long : 3; };
LAYOUT(Unnamed, 6, 1);
union Either { char a[5]; int b : 3; };
LAYOUT(Either, 8, 4);
struct Flexible { short count; double items[]; };
LAYOUT(Flexible, 8, 8);

LAYOUT(int Plain::*, 8, 8);
using Method = void (Plain::*)();
LAYOUT(Method, 16, 8);
LAYOUT(__int128, 16, 16);
LAYOUT(Plain[3][2], 48, 4);
