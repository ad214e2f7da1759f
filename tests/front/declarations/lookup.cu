// RUN: brisk-front %s
#include "../Inputs/same.h"

namespace outer {
constexpr int depth = 1;
inline namespace v2 {
template <class> struct Box { static constexpr int version = 2; };
}
namespace inner::most { constexpr int depth = 3; }
template <> struct Box<char> { static constexpr int version = 5; };
}
namespace shorter = outer::inner::most;
static_assert(shorter::depth == 3 && outer::Box<int>::version == 2 && outer::v2::Box<char>::version == 5);

// The members that a directive nominates appear in the nearest namespace that holds both.
namespace a { constexpr int x = 1; }
namespace b {
constexpr int x = 2;
namespace c {
using namespace a;
static_assert(x == 2);
}
}
namespace { constexpr int hidden = 4; }
static_assert(hidden == 4 && ::hidden == 4);

struct stat { int size; };
__device__ int stat(struct stat *);
static_assert(sizeof(struct stat) == 4 && same<decltype(stat(nullptr)), int>);

// A body that is parsed late sees only what came before it, and what its arguments bring.
__device__ constexpr int pick(long) { return 1; }
template <class T> __device__ constexpr int early(T value) { return pick(value); }
__device__ constexpr int pick(int) { return 2; }
namespace n {
struct Tag {};
__device__ constexpr int pick(Tag) { return 3; }
struct Shy { friend __device__ constexpr int pick(Shy) { return 4; } };
template <class T> struct Wrap { friend __device__ constexpr int pick(Wrap) { return sizeof(T); } };
template <int N> __device__ constexpr int get(Tag) { return N; }
}
static_assert(early(0) == 1 && pick(0) == 2 && early(n::Tag{}) == 3 && early(n::Shy{}) == 4);
static_assert(early(n::Wrap<double>{}) == 8);

struct Left { static constexpr int id = 1; __device__ static constexpr int f(int) { return 1; } };
struct Right { __device__ static constexpr int f(char) { return 2; } };
struct Both : Left, Right {
    using Left::f;
    using Right::f;
    __device__ static constexpr int f(long) { return later; }
    static constexpr int later = 3;
};
static_assert(Both::f(0) == 1 && Both::f('c') == 2 && Both::f(0L) == 3 && Both::id == 1);

enum Plain { first, second = first + 5, third };
enum class Scoped : char { first = 'a', next };
enum Wide { small = -1, big = 0x80000000 };
enum __attribute__((packed)) Tiny { one = 200 };
static_assert(third == 6 && (char)Scoped::next == 'b' && sizeof(Wide) == 8 && sizeof(Tiny) == 1);
static_assert(same<__underlying_type(Plain), unsigned>);

// A friend that a class template only declares is found through its arguments, and may be defined later.
template <class T = int> struct Befriending {
    friend __device__ char operator%(const Befriending<> &, void *);
    friend __device__ constexpr int weight(Befriending);
};
static_assert(sizeof(Befriending<>() % nullptr) == 1 && sizeof(weight(Befriending<char>())) == 4);
__device__ constexpr int weight(Befriending<char>) { return 3; }
__device__ constexpr int weight(Befriending<long>) { return 4; }
static_assert(weight(Befriending<char>()) == 3 && weight(Befriending<long>()) == 4);
