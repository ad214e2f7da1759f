// The order in which objects are made, copied and destroyed.
// RUN: brisk-run  %s | FileCheck %s
// CHECK: {{^}}0 failures
#include "Inputs/expect.h"

struct Base : Traced { __device__ Base() : Traced('b') {} };
struct Whole : Base { Traced first{'f'}, second; __device__ Whole() : second('s') {} __device__ Whole(int) : Whole() { event('!'); } };
struct Holder { const Traced &held; };
struct Row { Traced cells[2]; };
struct Heir : Traced { using Traced::Traced; int extra = 4; };
struct Root { Traced mark{'r'}; __device__ virtual int which() { return 0; } __device__ virtual ~Root() {} };
struct One : virtual Root { __device__ int which() override { return 1; } };
struct Two : virtual Root { Traced mark{'t'}; };
struct Diamond : One, Two {};
__device__ Traced make(char name) { return Traced(name); }
__device__ Traced pass(Traced value) { return value; }
__device__ char look(const Traced &value, const Traced &other = 'd') { return value.name; }

struct Defaulted { char first = make('d').name; int second = (event('.'), 0); };
struct Flexible { Traced head{'h'}, tail[]; };
struct Unnamed { struct { Traced inner{'i'}; }; __device__ ~Unnamed() {} };

extern "C" __global__ void test() {
    { Traced a('a'), b = make('b'); } EXPECT(happened("abBA"));
    look(make('a')), event('.'); EXPECT(happened("ad.DA"));
    { const Traced &a = make('a'); const char &b = make('b').name; Holder c{make('c')}; event('.'); } EXPECT(happened("abc.CBA"));
    { Traced a = pass('a'); event('.'); } EXPECT(happened("a>A.A"));
    { Whole w(1); } EXPECT(happened("bfs!SFB"));
    { Row a{'a'}; Row b = a; b = moved(a); } EXPECT(happened("az++<<ZAZA"));
    { Heir h('h'); EXPECT(h.extra == 4); } EXPECT(happened("hH"));
    for (int i = 0; i < 3; i++) { Traced a('a' + i); if (i == 0) continue; if (i == 1) break; } EXPECT(happened("aAbB"));
    int turns = 0;
again: { Traced a('a'); if (++turns < 2) goto again; } EXPECT(happened("aAaA"));
    (turns == 2 ? make('y') : make('n')), turns == 9 && look('x'); EXPECT(happened("yY"));
    { Root *root = new Diamond; EXPECT(root->which() == 1); delete root; } EXPECT(happened("rtTR"));
    { Traced *many = new Traced[turns + 1]{'a'}; delete[] many; } EXPECT(happened("azzZZA"));
    { alignas(Traced) char room[sizeof(Traced)]; (new (room) Traced('p'))->~Traced(); } EXPECT(happened("pP"));
    { int *zero = new int[turns](); EXPECT(zero[1] == 0); delete[] zero; delete (Traced *)nullptr; }
    { Defaulted d{}; } EXPECT(happened("d.D"));
    { Unnamed u; } EXPECT(happened("iI"));
    { Flexible a, b = a; b = a; } EXPECT(happened("h+=HH"));
    FINISH();
}
